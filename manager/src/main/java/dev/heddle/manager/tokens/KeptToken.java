package dev.heddle.manager.tokens;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/**
 * A token that has been put in the manager's care.
 *
 * @param user whose application it came with
 * @param settings how to reach its issuer, beyond what the site's files say
 * @param lastMillis past which no renewal can take it
 */
record KeptToken(Token<?> token, String user, Map<String, String> settings, long issuedMillis, long lastMillis) {
    /** Those that their issuers expect to be renewed. A token that names no renewer is its holder's own affair. */
    static List<KeptToken> among(Credentials credentials, String user, Map<String, String> settings) {
        List<KeptToken> tokens = new ArrayList<>();
        for (Token<?> token : credentials.getAllTokens()) {
            try {
                if (!token.isManaged()) {
                    continue;
                }
                if (!(token.decodeIdentifier() instanceof AbstractDelegationTokenIdentifier identifier)) {
                    tokens.add(new KeptToken(token, user, settings, 0, Long.MAX_VALUE));
                } else if (identifier.getRenewer().getLength() > 0) {
                    tokens.add(
                            new KeptToken(token, user, settings, identifier.getIssueDate(), identifier.getMaxDate()));
                }
            } catch (IOException | RuntimeException e) {
                throw new RefusedException(
                        RefusedException.Code.CONFLICT,
                        "The token of kind %s in the master's launch context cannot be read. Ask its issuer for a new one."
                                .formatted(Problem.quote(token.getKind().toString())));
            }
        }
        return tokens;
    }

    /** What makes two tokens one. A holder may write any service on its copy. */
    Object identity() {
        return onWire().toBuilder().setService("").build();
    }

    boolean isOfKind(String kind) {
        return token.getKind().toString().equals(kind);
    }

    String service() {
        return token.getService().toString();
    }

    TokenProto onWire() {
        return TokenProto.newBuilder()
                .setIdentifier(ByteString.copyFrom(token.getIdentifier()))
                .setPassword(ByteString.copyFrom(token.getPassword()))
                .setKind(token.getKind().toString())
                .setService(service())
                .build();
    }

    /** As it stands in a URL, password and all. */
    String encoded() {
        try {
            return token.encodeToUrlString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return "the %s of %s for %s"
                .formatted(Problem.quote(token.getKind().toString()), Problem.quote(user), Problem.quote(service()));
    }
}
