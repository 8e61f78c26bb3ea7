package dev.heddle.yarn.security;

import dev.heddle.yarn.token.SigningKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/** The manager's word that a user may view one application, which every agent takes for a few minutes. */
public record Pass(String application, String user, Instant issued) {
    /** A header of its own, which a stock NodeManager passes over. */
    public static final String HEADER = "Heddle-Pass";

    /** Between the passes that a manager gives for an application that borrows. An agent is shown one at a time. */
    public static final String SEPARATOR = ",";

    /** Either way, as Kerberos allows clocks to differ by this much. */
    public static final Duration LIFETIME = Duration.ofMinutes(5);

    private static final Seal SEAL = new Seal("pass", "heddle.pass", 1, "Use heddle logs, or the console.");

    public String signed(SigningKey key) {
        return SEAL.sign(key, issued, application, user);
    }

    /** Refuses one that is not the manager's, or is not fresh. */
    public static Pass verified(String text, IntFunction<Optional<ByteString>> keys, Instant now) throws InvalidToken {
        Pass pass =
                SEAL.open(text, keys, in -> new Pass(in.readUTF(), in.readUTF(), Instant.ofEpochMilli(in.readLong())));
        if (Duration.between(pass.issued, now).abs().compareTo(LIFETIME) > 0) {
            throw new InvalidToken("The pass has expired. If it was new, the clocks of manager and agent differ.");
        }
        return pass;
    }
}
