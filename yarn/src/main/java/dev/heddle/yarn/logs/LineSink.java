package dev.heddle.yarn.logs;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds back each file's unfinished line, so that the lines of files which alternate stay whole. A run that it passes on
 * ends with a line break, unless its last line has been cut, which is never done inside a character of UTF-8.
 */
public final class LineSink implements LogSink {
    /** A longer line is passed on in pieces. */
    static final int MAX_LINE_BYTES = 256 * 1024;

    /** For all files together. Past it, the line that has waited longest is cut. */
    static final int MAX_HELD_BYTES = 4 << 20;

    private final LogSink next;
    private final Map<LogFile, byte[]> unfinished = new LinkedHashMap<>();
    private long heldBytes;

    public LineSink(LogSink next) {
        this.next = next;
    }

    @Override
    public void accept(LogFile file, byte[] bytes) {
        byte[] held = release(file);
        byte[] all = Arrays.copyOf(held, held.length + bytes.length);
        System.arraycopy(bytes, 0, all, held.length, bytes.length);
        int end = all.length;
        while (end > held.length && all[end - 1] != '\n') {
            end--;
        }
        end = end == held.length ? 0 : end;
        pass(file, all, all.length - end > MAX_LINE_BYTES ? endOfWholeCharacters(all) : end);
        while (heldBytes > MAX_HELD_BYTES) {
            LogFile oldest = unfinished.keySet().iterator().next();
            byte[] line = release(oldest);
            int whole = endOfWholeCharacters(line);
            pass(oldest, line, whole == 0 ? line.length : whole);
        }
    }

    private byte[] release(LogFile file) {
        byte[] held = unfinished.remove(file);
        heldBytes -= held == null ? 0 : held.length;
        return held == null ? new byte[0] : held;
    }

    private void pass(LogFile file, byte[] bytes, int end) {
        if (end < bytes.length) {
            unfinished.put(file, Arrays.copyOfRange(bytes, end, bytes.length));
            heldBytes += bytes.length - end;
        }
        if (end > 0) {
            next.accept(file, Arrays.copyOf(bytes, end));
        }
    }

    /** A character of several bytes starts with 11xxxxxx, and has up to three more. */
    private static int endOfWholeCharacters(byte[] bytes) {
        for (int at = bytes.length - 1; at >= Math.max(0, bytes.length - 3) && bytes[at] < 0; at--) {
            if ((bytes[at] & 0x40) != 0) {
                return at;
            }
        }
        return bytes.length;
    }

    /** Ends and passes on the lines that never got their line break. */
    public void flush() {
        List.copyOf(unfinished.keySet()).forEach(file -> accept(file, new byte[] {'\n'}));
    }
}
