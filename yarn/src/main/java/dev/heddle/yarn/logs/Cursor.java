package dev.heddle.yarn.logs;

import java.util.Arrays;

/** How far one file has been read. It passes on each byte once, whichever source offers it and however often. */
final class Cursor {
    /** A tail starts at the next line, unless that is further away than this. */
    private static final int MAX_SKIPPED_BYTES = 4_096;

    private final LogFile file;
    private final LogSink sink;
    private long position;
    private int skippable;

    Cursor(LogFile file, LogSink sink) {
        this.file = file;
        this.sink = sink;
    }

    long position() {
        return position;
    }

    /** Goes on from the first line that starts at or after this place. */
    Cursor fromLineAt(long place) {
        if (place > position) {
            position = place - 1;
            skippable = MAX_SKIPPED_BYTES;
        }
        return this;
    }

    Cursor from(long place) {
        if (place > position) {
            position = place;
            skippable = 0;
        }
        return this;
    }

    /** Takes a run of the file's bytes. One that would leave a gap is ignored. */
    void offer(long start, byte[] bytes) {
        if (start > position || start + bytes.length <= position) {
            return;
        }
        int from = (int) (position - start);
        for (; skippable > 0 && from < bytes.length; from++) {
            skippable = bytes[from] == '\n' || bytes[from] == '\r' ? 0 : skippable - 1;
        }
        position = start + bytes.length;
        if (from < bytes.length) {
            sink.accept(file, Arrays.copyOfRange(bytes, from, bytes.length));
        }
    }
}
