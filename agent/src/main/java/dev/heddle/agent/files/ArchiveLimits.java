package dev.heddle.agent.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Bounds the parts of an archive that its reader holds in memory whole, however large the archive says that they are. */
final class ArchiveLimits {
    private static final int MAX_ZIP_INDEX_BYTES = 64 << 20;
    private static final int MAX_TAR_HEADER_BYTES = 256 << 10;

    // The records at a zip's end, from sections 4.3.14 to 4.3.16 of PKWARE's APPNOTE.
    private static final int END = 0x06054b50;
    private static final int END_BYTES = 22;
    private static final int MAX_COMMENT_BYTES = 0xffff;
    private static final int LOCATOR = 0x07064b50;
    private static final int LOCATOR_BYTES = 20;
    private static final int END64 = 0x06064b50;
    private static final int END64_BYTES = 56;

    /** Java reads a zip's end in blocks, and so looks a little further back than a comment can reach. */
    private static final int SEARCH_SLACK_BYTES = 256;

    private static final int MIN_INDEX_ENTRY_BYTES = 46;

    private ArchiveLimits() {}

    /** Looks at every record that could pass for the end. An index larger than all before it is Java's to refuse. */
    static void checkZipIndex(Path archive) throws IOException {
        try (FileChannel file = FileChannel.open(archive)) {
            long from = Math.max(0, file.size() - END_BYTES - MAX_COMMENT_BYTES - SEARCH_SLACK_BYTES);
            ByteBuffer tail = read(file, from, (int) (file.size() - from));
            for (int at = 0; at + END_BYTES <= tail.limit(); at++) {
                if (tail.getInt(at) == END) {
                    long bytes = Integer.toUnsignedLong(tail.getInt(at + 12));
                    requireSmall(bytes <= from + at ? bytes : 0);
                    checkZip64(file, from + at - LOCATOR_BYTES);
                }
            }
        }
    }

    private static void checkZip64(FileChannel file, long locatorAt) throws IOException {
        if (locatorAt < 0) {
            return;
        }
        ByteBuffer locator = read(file, locatorAt, LOCATOR_BYTES);
        long endAt = locator.getLong(8);
        if (locator.getInt(0) == LOCATOR && endAt >= 0 && endAt <= file.size() - END64_BYTES) {
            ByteBuffer end = read(file, endAt, END64_BYTES);
            // A zip inside this one has a locator too, which leads to other bytes.
            if (end.getInt(0) == END64) {
                requireSmall(end.getLong(40));
                requireSmall(Math.min(end.getLong(32) & Long.MAX_VALUE, Integer.MAX_VALUE) * MIN_INDEX_ENTRY_BYTES);
            }
        }
    }

    private static void requireSmall(long indexBytes) throws IOException {
        if (Long.compareUnsigned(indexBytes, MAX_ZIP_INDEX_BYTES) > 0) {
            throw new IOException("its index takes more than %d bytes, the limit for a zip. Pack it with tar"
                    .formatted(MAX_ZIP_INDEX_BYTES));
        }
    }

    private static ByteBuffer read(FileChannel file, long from, int bytes) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        IOUtils.readFully(file.position(from), buffer);
        return buffer;
    }

    /** The bytes of a tar archive, counted while an entry's names and attributes are being read. */
    static final class TarHeaders extends ProxyInputStream {
        private boolean inHeader;
        private long bytes;

        TarHeaders(InputStream archive) {
            super(archive);
        }

        /** The next entry of a reader of this stream. */
        @Nullable
        TarArchiveEntry next(TarArchiveInputStream tar) throws IOException {
            inHeader = true;
            bytes = 0;
            TarArchiveEntry entry = tar.getNextEntry();
            if (entry != null) {
                // Global attributes add up from entry to entry.
                require(entry.getExtraPaxHeaders().entrySet().stream()
                        .mapToLong(header ->
                                header.getKey().length() + header.getValue().length())
                        .sum());
            }
            inHeader = false;
            return entry;
        }

        @Override
        protected void afterRead(int count) throws IOException {
            if (inHeader && count > 0) {
                bytes += count;
                require(bytes);
            }
        }

        private static void require(long headerBytes) throws IOException {
            if (headerBytes > MAX_TAR_HEADER_BYTES) {
                throw new IOException("an entry's name and attributes take more than %d bytes, which is the limit"
                        .formatted(MAX_TAR_HEADER_BYTES));
            }
        }
    }
}
