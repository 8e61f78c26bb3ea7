package dev.heddle.cli.logs;

import java.io.ByteArrayOutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Holds back each file's unfinished line, so that the lines of files which alternate stay whole. */
public final class LineSink implements LogSink {
    /** A longer line is passed on in pieces. */
    static final int MAX_HELD_BYTES = 256 * 1024;

    private final LogSink next;
    private final Map<LogFile, ByteArrayOutputStream> unfinished = new LinkedHashMap<>();

    public LineSink(LogSink next) {
        this.next = next;
    }

    @Override
    public void accept(LogFile file, byte[] bytes) {
        ByteArrayOutputStream held = unfinished.computeIfAbsent(file, unused -> new ByteArrayOutputStream());
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] != '\n') {
            end--;
        }
        if (end == 0 && held.size() + bytes.length > MAX_HELD_BYTES) {
            end = bytes.length;
        }
        if (end > 0) {
            held.write(bytes, 0, end);
            next.accept(file, held.toByteArray());
            held.reset();
        }
        held.write(bytes, end, bytes.length - end);
        if (held.size() == 0) {
            unfinished.remove(file);
        }
    }

    /** Ends and passes on the lines that never got their line break. */
    public void flush() {
        List.copyOf(unfinished.keySet()).forEach(file -> accept(file, new byte[] {'\n'}));
    }
}
