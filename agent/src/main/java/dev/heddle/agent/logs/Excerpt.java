package dev.heddle.agent.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Picks, from all of a failed container's logs, the few lines that say why it failed. */
public final class Excerpt {
    private static final int MAX_FILES_READ = 20;
    private static final int TAIL_BYTES = 128 << 10;
    private static final int MAX_FILES_QUOTED = 3;
    private static final int MAX_LINES = 12;
    private static final int MAX_LINE_LENGTH = 300;
    private static final int FRAMES_KEPT = 2;

    private static final Pattern TROUBLE = Pattern.compile("\\w(Exception|Error)\\b|\\b(ERROR|FATAL|SEVERE)\\b"
            + "|^(Exception|Error|Traceback|panic:)|(?i:\\b(error|fatal):|fatal error|out of memory)"
            + "|command not found|No such file or directory|Permission denied");
    private static final Pattern HARMLESS = Pattern.compile("\\b(INFO|DEBUG|TRACE)\\b|-XX:");
    private static final Pattern FRAME = Pattern.compile("\\s+(at |\\.\\.\\. \\d+ )");
    private static final Pattern CONTINUATION = Pattern.compile("\\s|Caused by: |#|[\\w.$]+(Exception|Error)\\b");
    private static final Pattern NOISE = Pattern.compile("SLF4J|log4j:WARN|WARNING: |Picked up ");
    private static final Pattern CONTROL = Pattern.compile("\\e\\[[\\d;]*[A-Za-z]|[\\p{Cc}&&[^\\t]]");

    /** How likely a passage is to hold the cause, best first. */
    private enum Rank {
        TROUBLE_ON_STDERR,
        TROUBLE,
        END_OF_STDERR,
        END_OF_LOG
    }

    private record Passage(String file, Rank rank, List<String> lines) {}

    private Excerpt() {}

    /** Up to three short passages, each headed by its file's name; empty if nothing was logged. */
    public static String of(LocalLogs logs, Account owner, ContainerId container) throws IOException {
        List<UserFiles.Entry> latest = logs.of(owner, container).stream()
                .filter(log -> log.bytes() > 0)
                .sorted(comparing(UserFiles.Entry::modified).reversed())
                .limit(MAX_FILES_READ)
                .toList();
        List<Passage> passages = new ArrayList<>();
        for (UserFiles.Entry log : latest) {
            ByteArrayOutputStream tail = new ByteArrayOutputStream();
            logs.copy(owner, log, Math.max(0, log.bytes() - TAIL_BYTES), TAIL_BYTES, tail);
            passages.add(passage(log.name(), tail.toString(UTF_8)));
        }
        passages.removeIf(passage -> passage.lines().isEmpty());
        passages.sort(comparing(Passage::rank));

        StringBuilder text = new StringBuilder();
        for (Passage passage : passages.subList(0, Math.min(passages.size(), MAX_FILES_QUOTED))) {
            if (passage.rank() != Rank.END_OF_LOG || text.isEmpty()) {
                text.append("\nFrom ").append(printable(passage.file())).append(':');
                passage.lines().forEach(line -> text.append("\n  ").append(line));
            }
        }
        return text.toString();
    }

    private static Passage passage(String file, String text) {
        List<String> lines = text.lines()
                .map(Excerpt::printable)
                .filter(line -> !line.isBlank() && !NOISE.matcher(line).lookingAt())
                .toList();
        boolean isStderr = file.endsWith("err");
        int start = lines.size() - 1;
        while (start >= 0 && !isTrouble(lines.get(start))) {
            start--;
        }
        if (start < 0) {
            return new Passage(file, isStderr ? Rank.END_OF_STDERR : Rank.END_OF_LOG, last(MAX_LINES / 2, lines));
        }
        // Widen to the whole stack trace, with the line that introduces it.
        int end = start + 1;
        while (start > 0 && CONTINUATION.matcher(lines.get(start)).lookingAt()) {
            start--;
        }
        while (end < lines.size()
                && (isStderr || CONTINUATION.matcher(lines.get(end)).lookingAt())) {
            end++;
        }
        return new Passage(file, isStderr ? Rank.TROUBLE_ON_STDERR : Rank.TROUBLE, shorten(lines.subList(start, end)));
    }

    private static boolean isTrouble(String line) {
        return TROUBLE.matcher(line).find()
                && !HARMLESS.matcher(line).find()
                && !FRAME.matcher(line).lookingAt();
    }

    /** Drops all but the top frames of each exception, and then the middle: the root cause comes last. */
    private static List<String> shorten(List<String> trace) {
        List<String> kept = new ArrayList<>();
        int frames = 0;
        for (String line : trace) {
            frames = FRAME.matcher(line).lookingAt() ? frames + 1 : 0;
            if (frames <= FRAMES_KEPT) {
                kept.add(line);
            }
        }
        if (kept.size() <= MAX_LINES) {
            return kept;
        }
        return Stream.of(kept.subList(0, 4), List.of("..."), last(MAX_LINES - 5, kept))
                .flatMap(List::stream)
                .toList();
    }

    private static List<String> last(int count, List<String> lines) {
        return lines.subList(Math.max(0, lines.size() - count), lines.size());
    }

    /** Diagnostics end up on terminals, so they carry no control characters. */
    private static String printable(String line) {
        String cut = line.length() > MAX_LINE_LENGTH ? line.substring(0, MAX_LINE_LENGTH) + "..." : line;
        return CONTROL.matcher(cut).replaceAll("");
    }
}
