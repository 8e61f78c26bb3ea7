package dev.heddle.agent.files;

import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * The tokens that the manager has got for applications that outlive their own. They are never stored: the manager sends them
 * again to an agent that registers. One thread replaces them, and any may read.
 */
public final class FreshTokens {
    private volatile Map<ApplicationId, ByteString> tokens = Map.of();

    /** The manager always sends all that it has. Those of an application that is still here outlast its memory of them. */
    public void replace(Map<ApplicationId, ByteString> sent, Predicate<ApplicationId> isHere) {
        Map<ApplicationId, ByteString> next = new HashMap<>(tokens);
        next.keySet().removeIf(isHere.negate());
        next.putAll(sent);
        tokens = next;
    }

    /** An application's own tokens, with a fresh one in place of each that is for the same service. */
    public ByteString over(ApplicationId application, ByteString own) throws IOException {
        ByteString sent = tokens.get(application);
        if (sent == null) {
            return own;
        }
        Credentials fresh = Secrets.read(sent);
        Credentials old = Secrets.read(own);
        Credentials all = new Credentials(fresh);
        old.getSecretKeyMap().forEach(all::addSecretKey);
        // Hadoop picks a token by its kind and service, whatever its alias.
        old.getTokenMap().forEach((alias, token) -> {
            if (fresh.getToken(alias) == null
                    && fresh.getAllTokens().stream()
                            .noneMatch(other -> other.getKind().equals(token.getKind())
                                    && other.getService().equals(token.getService()))) {
                all.addToken(alias, token);
            }
        });
        return Secrets.onWire(all);
    }
}
