package dev.heddle.agent.logs;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.state.Fields;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * One application's logs on this node: whose they are, and what an upload needs.
 *
 * @param include a pattern that the name of an uploaded file contains; empty for all
 * @param exclude a pattern that it does not contain; empty for none
 */
public record LogBundle(
        ApplicationId application,
        Account owner,
        ByteString tokens,
        Map<String, String> acls,
        String include,
        String exclude) {

    boolean uploads(String fileName) {
        return Pattern.compile(include).matcher(fileName).find()
                && (exclude.isEmpty()
                        || !Pattern.compile(exclude).matcher(fileName).find());
    }

    public Fields toFields() {
        Fields fields = new Fields()
                .with("application", application.toString())
                .with("owner", owner.name())
                .with("tokens", tokens)
                .with("include", include)
                .with("exclude", exclude);
        acls.forEach((access, acl) -> fields.with("acl." + access, acl));
        return fields;
    }

    public static LogBundle from(Fields fields) {
        return new LogBundle(
                ApplicationId.fromString(fields.text("application")),
                new Account(fields.text("owner")),
                fields.bytes("tokens"),
                fields.group("acl").texts(),
                fields.text("include"),
                fields.text("exclude"));
    }
}
