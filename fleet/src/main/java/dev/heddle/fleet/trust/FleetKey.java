package dev.heddle.fleet.trust;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Target;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;

/** The operators' secret. It signs versions and orders, and every target's ticket derives from it. No host has it. */
public record FleetKey(String privateKey, String publicKey) {
    public FleetKey {
        requireNonNull(privateKey);
        requireNonNull(publicKey);
    }

    public static FleetKey generate() {
        try {
            KeyPair pair = KeyPairGenerator.getInstance(Seal.SIGNATURE).generateKeyPair();
            Base64.Encoder base64 = Base64.getEncoder();
            return new FleetKey(
                    base64.encodeToString(pair.getPrivate().getEncoded()),
                    base64.encodeToString(pair.getPublic().getEncoded()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The text to store under this key of the repository. */
    public String sign(String key, Record content) {
        return Seal.close(key, content, message -> {
            try {
                Signature signature = Signature.getInstance(Seal.SIGNATURE);
                signature.initSign(KeyFactory.getInstance(Seal.SIGNATURE)
                        .generatePrivate(
                                new PKCS8EncodedKeySpec(Base64.getDecoder().decode(privateKey))));
                signature.update(message);
                return signature.sign();
            } catch (GeneralSecurityException | IllegalArgumentException e) {
                throw new FleetException("The fleet's key is damaged. Restore the file that fleet.key names.", e);
            }
        });
    }

    public <T extends Record> T openSigned(String key, String sealed, Class<T> type) {
        return Seal.openSigned(key, sealed, type, publicKey);
    }

    public Ticket ticket(Target target, Map<String, String> settings) {
        String secret =
                HexFormat.of().formatHex(Seal.mac(privateKey, target.toString().getBytes(UTF_8)));
        return new Ticket(target, publicKey, secret, settings);
    }

    @Override
    public String toString() {
        return "FleetKey[" + publicKey + "]";
    }
}
