package dev.heddle.yarn.shell;

import dev.heddle.yarn.security.Seal;
import dev.heddle.yarn.token.SigningKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/**
 * The manager's leave to open one shell.
 *
 * @param node the agent's id
 * @param from where the user asked from, for the agent's log
 */
public record Ticket(UUID id, String container, String node, String user, String from, Instant issued) {
    public static final Duration LIFETIME = Duration.ofMinutes(1);

    private static final Seal SEAL = new Seal("ticket", "heddle.shell", 1, "Use heddle shell, or the console.");

    public String signed(SigningKey key) {
        return SEAL.sign(key, issued, id.toString(), container, node, user, from);
    }

    /** Checks the signature alone. Whether the ticket is for this node, fresh and unused is for the agent to say. */
    public static Ticket verified(String text, IntFunction<Optional<ByteString>> keys) throws InvalidToken {
        return SEAL.open(
                text,
                keys,
                in -> new Ticket(
                        UUID.fromString(in.readUTF()),
                        in.readUTF(),
                        in.readUTF(),
                        in.readUTF(),
                        in.readUTF(),
                        Instant.ofEpochMilli(in.readLong())));
    }
}
