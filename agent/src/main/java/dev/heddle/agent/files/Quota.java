package dev.heddle.agent.files;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Counts what one download writes, and stops it at a limit or when its thread is interrupted. */
final class Quota {
    private static final FileAttribute<?> PRIVATE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private final long maxBytes;
    private final int maxEntries;
    private final byte[] buffer = new byte[128 << 10];
    private long bytes;
    private int entries;

    Quota(long maxBytes, int maxEntries) {
        this.maxBytes = maxBytes;
        this.maxEntries = maxEntries;
    }

    static Quota standard() {
        return new Quota(256L << 30, 2_000_000);
    }

    void countEntry() throws IOException {
        if (++entries > maxEntries) {
            throw new IOException("it has more than " + maxEntries + " entries, the limit for one resource");
        }
    }

    /** Copies a stream into a file that does not exist yet, and so is not a link. */
    void copy(InputStream in, Path file) throws IOException {
        try (OutputStream out = Channels.newOutputStream(
                Files.newByteChannel(file, Set.of(CREATE_NEW, StandardOpenOption.WRITE), PRIVATE))) {
            for (int count = read(in); count >= 0; count = read(in)) {
                bytes += count;
                if (bytes > maxBytes) {
                    throw new IOException("it takes more than " + maxBytes + " bytes, the limit for one resource");
                }
                out.write(buffer, 0, count);
            }
        }
    }

    private int read(InputStream in) throws IOException {
        int count = in.read(buffer);
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("the download was cancelled");
        }
        return count;
    }
}
