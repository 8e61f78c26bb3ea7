package dev.heddle.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The secret that makes an HTTP caller the manager's own user. The manager writes a new one at each start, to a file that only
 * its own user can read: whoever can read that file is an operator.
 */
public final class OperatorToken {
    private static final String FILE_NAME = "operator.token";
    private static final String SCHEME = "Bearer ";
    private static final int SECRET_BYTES = 32;

    private final String secret;

    private OperatorToken(String secret) {
        this.secret = secret;
    }

    /** Makes a token and writes it into the manager's data folder, which must exist. */
    public static OperatorToken issue(Path dataDir) throws IOException {
        byte[] random = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(random);
        String secret = HexFormat.of().formatHex(random);
        // Private from its first byte, and never seen half written.
        Path draft = Files.createTempFile(
                dataDir,
                FILE_NAME,
                null,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(draft, secret + "\n");
        Files.move(draft, dataDir.resolve(FILE_NAME), StandardCopyOption.ATOMIC_MOVE);
        return new OperatorToken(secret);
    }

    /** The token that the manager with this data folder issued, if this process can read it. */
    public static Optional<OperatorToken> find(Path dataDir) {
        try {
            return Optional.of(new OperatorToken(
                    Files.readString(dataDir.resolve(FILE_NAME)).strip()));
        } catch (IOException notAnOperator) {
            return Optional.empty();
        }
    }

    /** The value of the {@code Authorization} header that presents this token. */
    public String authorization() {
        return SCHEME + secret;
    }

    public boolean isPresentedBy(@Nullable String authorization) {
        return authorization != null
                && MessageDigest.isEqual(
                        authorization.getBytes(UTF_8), authorization().getBytes(UTF_8));
    }
}
