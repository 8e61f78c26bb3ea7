package dev.heddle.cli.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes apart the text in which Hadoop hands out logs, over HTTP and from aggregated files alike. Each log comes as
 * some lines of header, its bytes, and some lines of trailer. The header's length says where the bytes end, so a log
 * may hold anything, including what looks like a header.
 */
final class LogFrames extends OutputStream {
    /** Takes a run of a file's bytes. */
    interface Listener {
        void bytes(LogFile file, long position, byte[] bytes);
    }

    private static final int MAX_HEADER_LINE_BYTES = 4_096;
    private static final Pattern CONTAINER = Pattern.compile("Container: (\\S+) on .*");
    private static final Pattern NAME = Pattern.compile("LogType:(.*)");
    private static final Pattern LENGTH = Pattern.compile("LogLength:(\\d{1,18})");

    private final long tailBytes;
    private final Listener listener;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final Set<String> containers = new HashSet<>();
    private String container = "";
    private String name = "";
    private long length;
    private long remaining;

    /** {@code tailBytes} is how much of each file's end was asked for. */
    LogFrames(long tailBytes, Listener listener) {
        this.tailBytes = tailBytes;
        this.listener = listener;
    }

    /** Those that had a log, even an empty one. */
    Set<String> containers() {
        return containers;
    }

    /** The whole length of the latest file. */
    long length() {
        return length;
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
        int at = offset;
        int end = offset + count;
        while (at < end) {
            if (remaining > 0) {
                int run = (int) Math.min(remaining, end - at);
                listener.bytes(
                        new LogFile(container, name), length - remaining, Arrays.copyOfRange(bytes, at, at + run));
                remaining -= run;
                at += run;
            } else {
                header(bytes[at++]);
            }
        }
    }

    private void header(byte b) {
        if (b != '\n') {
            if (line.size() < MAX_HEADER_LINE_BYTES) {
                line.write(b);
            }
            return;
        }
        String text = line.toString(UTF_8);
        line.reset();
        field(CONTAINER, text).ifPresent(value -> container = value);
        field(NAME, text).ifPresent(value -> name = value);
        field(LENGTH, text).ifPresent(value -> length = Long.parseLong(value));
        if (text.equals("LogContents:")) {
            containers.add(container);
            remaining = Math.min(length, tailBytes);
        }
    }

    private static Optional<String> field(Pattern pattern, String text) {
        return Optional.of(pattern.matcher(text)).filter(Matcher::matches).map(match -> match.group(1));
    }
}
