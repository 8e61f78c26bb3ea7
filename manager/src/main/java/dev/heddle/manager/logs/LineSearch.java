package dev.heddle.manager.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.LogLines;
import dev.heddle.yarn.logs.LogFile;
import dev.heddle.yarn.logs.LogSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Turns runs of lines into text, and passes on those that contain what is sought. The sink's failures are thrown as
 * {@link UncheckedIOException}, because Hadoop's readers would take a checked one for a damaged file and go on.
 */
final class LineSearch implements LogSink {
    private static final Duration BETWEEN_FLUSHES = Duration.ofSeconds(1);

    private final String sought;
    private final LogLines.Sink sink;

    /** The ends of pieces of long lines, for a match that runs over into the next piece. */
    private final Map<LogFile, String> cutEnds = new HashMap<>();

    private long flushedNanos = System.nanoTime();

    /** Empty text matches every line. */
    LineSearch(String text, LogLines.Sink sink) {
        this.sought = folded(text);
        this.sink = sink;
    }

    @Override
    public void accept(LogFile file, byte[] bytes) {
        String text = new String(bytes, UTF_8);
        List<String> found = new ArrayList<>();
        String carried = cutEnds.getOrDefault(file, "");
        cutEnds.remove(file);
        for (int start = 0; start < text.length(); carried = "") {
            int lineBreak = text.indexOf('\n', start);
            int end = lineBreak < 0 ? text.length() : lineBreak;
            String line = text.substring(start, lineBreak > start && text.charAt(end - 1) == '\r' ? end - 1 : end);
            if (sought.isEmpty() || folded(line).contains(sought)) {
                found.add(line);
            } else if (!carried.isEmpty() && folded(carried + line).contains(sought)) {
                found.add(carried + line);
            }
            if (lineBreak < 0 && sought.length() > 1) {
                cutEnds.put(file, line.substring(Math.max(0, line.length() - sought.length() + 1)));
            }
            start = end + 1;
        }
        if (!found.isEmpty()) {
            try {
                sink.accept(new LogLines(file.container(), file.name(), found));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        flushIfDue();
    }

    /** A search that finds nothing writes nothing, and would not learn that its reader has gone. */
    void flushIfDue() {
        if (System.nanoTime() - flushedNanos > BETWEEN_FLUSHES.toNanos()) {
            flush();
        }
    }

    void flush() {
        flushedNanos = System.nanoTime();
        try {
            sink.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String folded(String text) {
        return text.toUpperCase(Locale.ROOT);
    }
}
