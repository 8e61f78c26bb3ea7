package dev.heddle.fleet.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.repository.Document;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/** A document under a first line that proves who wrote it, and for which key of the repository. */
final class Seal {
    static final String SIGNATURE = "Ed25519";

    private Seal() {}

    static String close(String key, Record content, UnaryOperator<byte[]> prove) {
        String document = Document.write(content);
        return HexFormat.of().formatHex(prove.apply(message(key, document))) + "\n" + document;
    }

    /** The test is given the message and its proof. */
    static <T extends Record> T open(String key, String sealed, Class<T> type, BiPredicate<byte[], byte[]> isProved) {
        String[] parts = sealed.split("\n", 2);
        if (parts.length < 2
                || !parts[0].matches("[0-9a-f]{64}|[0-9a-f]{128}")
                || !isProved.test(message(key, parts[1]), HexFormat.of().parseHex(parts[0]))) {
            throw new FleetException(
                    "The repository's %s is not signed with this fleet's key. It was changed, or the key or ticket is another fleet's."
                            .formatted(key));
        }
        return Document.read(parts[1], type, "The repository's " + key);
    }

    static <T extends Record> T openSigned(String key, String sealed, Class<T> type, String publicKey) {
        return open(key, sealed, type, (message, proof) -> {
            try {
                Signature signature = Signature.getInstance(SIGNATURE);
                signature.initVerify(KeyFactory.getInstance(SIGNATURE)
                        .generatePublic(
                                new X509EncodedKeySpec(Base64.getDecoder().decode(publicKey))));
                signature.update(message);
                return signature.verify(proof);
            } catch (GeneralSecurityException | IllegalArgumentException e) {
                return false;
            }
        });
    }

    static byte[] mac(String secret, byte[] message) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, secret).hmac(message);
    }

    private static byte[] message(String key, String document) {
        return (key + "\n" + document).getBytes(UTF_8);
    }
}
