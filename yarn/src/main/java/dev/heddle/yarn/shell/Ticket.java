package dev.heddle.yarn.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.yarn.token.SigningKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/**
 * The manager's leave to open one shell. As text it is {@code VERSION.KEY.FIELDS.SIGNATURE}.
 *
 * @param node the agent's id
 * @param from where the user asked from, for the agent's log
 */
public record Ticket(UUID id, String container, String node, String user, String from, Instant issued) {
    public static final Duration LIFETIME = Duration.ofMinutes(1);

    private static final int VERSION = 1;
    private static final Pattern NUMBERED = Pattern.compile("(\\d{1,9})\\..*");
    private static final Pattern TEXT = Pattern.compile("(\\d+\\.(-?\\d{1,10})\\.([\\w-]+))\\.([\\w-]+)");

    /** The key is the one that signs container tokens, which every agent has. */
    public String signed(SigningKey key) {
        ByteArrayOutputStream fields = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(fields)) {
            for (String field : new String[] {id.toString(), container, node, user, from}) {
                out.writeUTF(field);
            }
            out.writeLong(issued.toEpochMilli());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String body = VERSION + "." + key.id() + "." + encoded(fields.toByteArray());
        return body + "." + signature(key.secret(), body);
    }

    /** Checks the signature alone. Whether the ticket is for this node, fresh and unused is for the agent to say. */
    public static Ticket verified(String text, IntFunction<Optional<ByteString>> keys) throws InvalidToken {
        Matcher numbered = NUMBERED.matcher(text);
        if (numbered.matches() && Integer.parseInt(numbered.group(1)) > VERSION) {
            throw new InvalidToken("The ticket is of version %s, and this agent knows only %d. Upgrade the agent."
                    .formatted(numbered.group(1), VERSION));
        }
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new InvalidToken("The request carries no ticket. Use heddle shell, or the console.");
        }
        boolean isSigned = keys.apply((int) Long.parseLong(parts.group(2)))
                .filter(secret -> MessageDigest.isEqual(
                        signature(secret, parts.group(1)).getBytes(UTF_8),
                        parts.group(4).getBytes(UTF_8)))
                .isPresent();
        if (!isSigned) {
            throw new InvalidToken("The ticket is not signed by this node's manager.");
        }
        try (DataInputStream in = new DataInputStream(
                new ByteArrayInputStream(Base64.getUrlDecoder().decode(parts.group(3))))) {
            return new Ticket(
                    UUID.fromString(in.readUTF()),
                    in.readUTF(),
                    in.readUTF(),
                    in.readUTF(),
                    in.readUTF(),
                    Instant.ofEpochMilli(in.readLong()));
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidToken("The ticket is malformed.");
        }
    }

    /** With a key derived for this use alone, so that no ticket can pass for a token, nor a token for a ticket. */
    private static String signature(ByteString secret, String body) {
        byte[] derived = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, secret.toByteArray()).hmac("heddle.shell");
        return encoded(new HmacUtils(HmacAlgorithms.HMAC_SHA_256, derived).hmac(body));
    }

    private static String encoded(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
