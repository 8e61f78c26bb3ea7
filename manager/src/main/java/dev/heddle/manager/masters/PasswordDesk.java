package dev.heddle.manager.masters;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.published.Published;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.OneCall;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.token.MasterPasswordProtocol;
import dev.heddle.yarn.token.MasterTokens;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/** Gives the password of a master's token to its owner alone, whose own code holds that token already. Any thread may call it. */
public record PasswordDesk(Published published, MasterTokens tokens) {
    private static final Pattern REQUEST = Pattern.compile("(\\S+) (\\d{1,9}) (-?\\d{1,10})");

    public Port.Protocol protocol(Endpoint.Guard guard) {
        return new Port.Protocol(
                MasterPasswordProtocol.class,
                "security.applicationclient.protocol.acl",
                new Endpoint(new OneCall("MasterPassword", "password"), guard).now(BytesValue.class, this::answer));
    }

    private BytesValue answer(BytesValue request) throws InvalidToken {
        Matcher parts = REQUEST.matcher(request.getValue().toStringUtf8());
        ApplicationKey id = (parts.matches() ? ApplicationKey.parse(parts.group(1)) : Optional.<ApplicationKey>empty())
                .orElseThrow(() -> new InvalidToken("This does not name a master's token."));
        if (!published.require(id).user().equals(Gatekeeper.user())) {
            throw new RefusedException(
                    RefusedException.Code.DENIED, "Only the owner of %s may act as its master.".formatted(id));
        }
        AMRMTokenIdentifier token = new AMRMTokenIdentifier(
                ApplicationAttemptId.newInstance(
                        ApplicationId.newInstance(id.clusterTimestamp(), id.number()),
                        Integer.parseInt(parts.group(2))),
                (int) Long.parseLong(parts.group(3)));
        return BytesValue.of(ByteString.copyFrom(tokens.retrievePassword(token)));
    }
}
