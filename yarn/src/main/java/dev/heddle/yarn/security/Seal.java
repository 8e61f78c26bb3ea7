package dev.heddle.yarn.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.yarn.token.SigningKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/**
 * Signs what the manager tells an agent by way of a client, as {@code VERSION.KEY.FIELDS.SIGNATURE}. The key is the one that
 * signs container tokens, which every agent has.
 *
 * @param noun what messages call it
 * @param purpose gives it a derived key of its own, so that one kind can never pass for another, nor for a token
 * @param source says where to get one
 */
public record Seal(String noun, String purpose, int version, String source) {
    private static final Pattern NUMBERED = Pattern.compile("(\\d{1,9})\\..*");
    private static final Pattern TEXT = Pattern.compile("(\\d+\\.(-?\\d{1,10})\\.([\\w-]+))\\.([\\w-]+)");

    /** Reads the texts, and then the time as a long. */
    public interface Fields<T> {
        T read(DataInput in) throws IOException;
    }

    public String sign(SigningKey key, Instant issued, String... texts) {
        ByteArrayOutputStream fields = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(fields)) {
            for (String text : texts) {
                out.writeUTF(text);
            }
            out.writeLong(issued.toEpochMilli());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String body = version + "." + key.id() + "." + encoded(fields.toByteArray());
        return body + "." + signature(key.secret(), body);
    }

    /** Checks the signature alone. */
    public <T> T open(String text, IntFunction<Optional<ByteString>> keys, Fields<T> fields) throws InvalidToken {
        Matcher numbered = NUMBERED.matcher(text);
        if (numbered.matches() && Integer.parseInt(numbered.group(1)) > version) {
            throw new InvalidToken("The %s is of version %s, and this agent knows only %d. Upgrade the agent."
                    .formatted(noun, numbered.group(1), version));
        }
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new InvalidToken("The request carries no %s. %s".formatted(noun, source));
        }
        boolean isSigned = keys.apply((int) Long.parseLong(parts.group(2)))
                .filter(secret -> MessageDigest.isEqual(
                        signature(secret, parts.group(1)).getBytes(UTF_8),
                        parts.group(4).getBytes(UTF_8)))
                .isPresent();
        if (!isSigned) {
            throw new InvalidToken("The %s is not signed by this node's manager.".formatted(noun));
        }
        try {
            return fields.read(new DataInputStream(
                    new ByteArrayInputStream(Base64.getUrlDecoder().decode(parts.group(3)))));
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidToken("The %s is malformed.".formatted(noun));
        }
    }

    private String signature(ByteString secret, String body) {
        byte[] derived = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, secret.toByteArray()).hmac(purpose);
        return encoded(new HmacUtils(HmacAlgorithms.HMAC_SHA_256, derived).hmac(body));
    }

    private static String encoded(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
