package dev.heddle.fleet.repository;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.UUID;

/** Replaces a file so that neither a reader nor a crash leaves half of it. */
public final class WholeFile {
    /** Fills a file that does not exist yet. */
    public interface Filler {
        void fill(Path draft) throws IOException;
    }

    private WholeFile() {}

    public static void write(Path file, String content) throws IOException {
        write(file, draft -> Files.writeString(draft, content));
    }

    /** For a secret, which only its owner can read from its first byte on. */
    public static void writePrivate(Path file, String content) throws IOException {
        write(
                file,
                draft -> Files.writeString(
                        Files.createFile(
                                draft,
                                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))),
                        content));
    }

    public static void write(Path file, Filler filler) throws IOException {
        Path folder = Files.createDirectories(
                Objects.requireNonNull(file.toAbsolutePath().getParent()));
        Path draft = folder.resolve(".draft-" + UUID.randomUUID());
        try {
            filler.fill(draft);
            try (FileChannel written = FileChannel.open(draft)) {
                written.force(true);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
