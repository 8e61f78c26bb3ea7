package dev.heddle.yarn.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes apart the text in which Hadoop hands out logs, over HTTP and from aggregated files alike. Each log comes as
 * some lines of header, its bytes, and some lines of trailer. The header's length says where the bytes end, so a log
 * may hold anything, including what looks like a header.
 */
final class LogFrames extends OutputStream {
    /**
     * What is said of one log.
     *
     * @param source the node, or the aggregated file
     * @param length of the whole log
     */
    record Header(LogFile file, String source, String modified, long length) {}

    /** Takes the runs of one log's bytes. */
    interface Body {
        void bytes(long position, byte[] bytes);
    }

    interface Listener {
        /** Nothing to pass the log over. */
        Optional<Body> open(Header header);
    }

    private static final int MAX_HEADER_LINE_BYTES = 4_096;
    private static final Pattern CONTAINER = Pattern.compile("Container: (\\S+) on (.*)");
    private static final Pattern NAME = Pattern.compile("LogType:(.*)", Pattern.DOTALL);
    private static final Pattern MODIFIED = Pattern.compile("LogLastModifiedTime:(.*)");
    private static final Pattern LENGTH = Pattern.compile("LogLength:(\\d{1,18})");

    private final long tailBytes;
    private final Listener listener;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private String container = "";
    private String source = "";
    private String name = "";
    private String modified = "";
    private long length;
    private long remaining;
    private Optional<Body> body = Optional.empty();

    /** {@code tailBytes} is how much of each file's end was asked for. */
    LogFrames(long tailBytes, Listener listener) {
        this.tailBytes = tailBytes;
        this.listener = listener;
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
                if (body.isPresent()) {
                    body.get().bytes(length - remaining, Arrays.copyOfRange(bytes, at, at + run));
                }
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
        field(CONTAINER, text).ifPresent(match -> {
            container = match.group(1);
            source = match.group(2);
        });
        field(NAME, text).ifPresent(match -> name = match.group(1));
        field(MODIFIED, text).ifPresent(match -> modified = match.group(1));
        field(LENGTH, text).ifPresent(match -> length = Long.parseLong(match.group(1)));
        if (text.equals("LogContents:")) {
            body = listener.open(new Header(new LogFile(container, name), source, modified, length));
            remaining = Math.min(length, tailBytes);
        }
    }

    private static Optional<Matcher> field(Pattern pattern, String text) {
        return Optional.of(pattern.matcher(text)).filter(Matcher::matches);
    }
}
