package dev.heddle.agent.logs;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.state.Fields;
import java.util.Map;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** One application's logs on this node: whose they are, and what an upload needs. */
public record LogBundle(
        ApplicationId application, Account owner, ByteString tokens, Map<String, String> acls, LogWishes wishes) {

    public Fields toFields() {
        Fields fields = new Fields()
                .with("application", application.toString())
                .with("owner", owner.name())
                .with("tokens", tokens);
        acls.forEach((access, acl) -> fields.with("acl." + access, acl));
        return wishes.addTo(fields);
    }

    public static LogBundle from(Fields fields) {
        return new LogBundle(
                ApplicationId.fromString(fields.text("application")),
                new Account(fields.text("owner")),
                fields.bytes("tokens"),
                fields.group("acl").texts(),
                LogWishes.from(fields));
    }
}
