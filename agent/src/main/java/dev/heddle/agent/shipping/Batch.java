package dev.heddle.agent.shipping;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.logs.LocalLogs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.commons.lang3.ObjectUtils;

/**
 * The next lines to send of one log, and its cursor as it must be stored first.
 *
 * @param base the offset in the file from which the pieces count
 */
record Batch(Cursor cursor, long base, List<Piece> pieces) {
    private static final int MAX_BYTES = 512 << 10;
    private static final int CHECKED_BYTES = 256;

    /** A last line that lacks its line break is sent once the file has been still this long. */
    private static final Duration STILL = Duration.ofMinutes(5);

    /** A file's time is its user's to set, and each day makes an index. */
    private static final Duration OLDEST = Duration.ofDays(1);

    /**
     * Reads what is pending again, or else what is new.
     *
     * @param hasEnded whether the container had ended before the log was listed
     */
    static Batch read(LocalLogs local, Account owner, UserFiles.Entry log, Cursor before, boolean hasEnded, Instant now)
            throws IOException {
        long dropped = local.dropped(owner, log);
        Cursor cursor = before.from(dropped);
        long base = Math.max(0, cursor.delivered() - CHECKED_BYTES);
        long limit = cursor.isPending() ? cursor.end() : Math.min(log.bytes(), cursor.end() + MAX_BYTES);
        ByteArrayOutputStream read = new ByteArrayOutputStream();
        local.copy(owner, log, base, Math.max(0, limit - base), read);
        byte[] bytes = read.toByteArray();
        if (local.dropped(owner, log) != dropped) {
            return new Batch(before, base, List.of());
        }
        boolean checkable = dropped <= Math.max(0, cursor.end() - CHECKED_BYTES);
        if (base + bytes.length < cursor.end() || (checkable && check(bytes, cursor.end() - base) != cursor.check())) {
            // It has been truncated, or is another file. Its lines wait for the next round.
            return new Batch(Cursor.atStartOf(log), 0, List.of());
        }
        boolean complete = cursor.isPending()
                || (base + bytes.length == log.bytes()
                        && (hasEnded || log.modified().isBefore(now.minus(STILL))));
        List<Piece> pieces = Piece.cut(bytes, (int) (cursor.delivered() - base), complete);
        if (!cursor.isPending() && !pieces.isEmpty()) {
            int end = pieces.get(pieces.size() - 1).end();
            Instant time = ObjectUtils.max(now.minus(OLDEST), ObjectUtils.min(log.modified(), now));
            cursor = cursor.upTo(base + end, check(bytes, end), time.truncatedTo(ChronoUnit.MILLIS));
        }
        return new Batch(cursor.seen(log), base, pieces);
    }

    private static long check(byte[] bytes, long end) {
        int length = (int) Math.min(end, CHECKED_BYTES);
        CRC32 checksum = new CRC32();
        checksum.update(bytes, (int) end - length, length);
        return checksum.getValue();
    }

    long bytes() {
        return pieces.isEmpty() ? 0 : cursor.end() - cursor.delivered();
    }
}
