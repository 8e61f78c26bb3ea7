package dev.heddle.agent.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The machine's live processes at one moment, from {@code /proc}. Immutable. */
public final class ProcessTable {
    /** Linux gives times to programs in hundredths of a second, whatever its own tick. */
    private static final int MILLIS_PER_TICK = 10;

    /**
     * One process.
     *
     * @param cpuMillis with that of the children that it has waited for
     */
    record Row(long pid, String name, long parent, long session, long cpuMillis, long startTick, long virtualBytes) {
        /** From {@code status}, because {@code stat} counts in pages, whose size Java does not know. */
        long residentBytes() {
            return kibibytes(proc(pid + "/status"), "VmRSS:") << 10;
        }

        boolean wasStartedWith(String variable) {
            String bytes = new String(variable.getBytes(UTF_8), ISO_8859_1);
            return ("\0" + proc(pid + "/environ")).contains("\0" + bytes + "\0");
        }

        /** False once the process has ended, even if another has its id. */
        boolean isAlive() {
            return row(pid).filter(now -> now.startTick == startTick).isPresent();
        }
    }

    private final List<Row> rows;
    private final Map<Long, List<Row>> children;

    private ProcessTable(List<Row> rows) {
        this.rows = rows;
        this.children = rows.stream().collect(groupingBy(Row::parent));
    }

    public static ProcessTable read() {
        List<Row> rows = new ArrayList<>();
        for (String name : Objects.requireNonNull(new File("/proc").list(), "/proc cannot be read")) {
            if (Character.isDigit(name.charAt(0))) {
                row(Long.parseLong(name)).ifPresent(rows::add);
            }
        }
        return new ProcessTable(rows);
    }

    /** A process, unless it has ended. A zombie has: where nothing reaps orphans, it stays listed for ever. */
    static Optional<Row> row(long pid) {
        String stat = proc(pid + "/stat");
        int nameEnd = stat.lastIndexOf(')');
        if (nameEnd < 0) {
            return Optional.empty();
        }
        // Field N of proc(5) is at index N - 3.
        String[] fields = stat.substring(nameEnd + 2).split(" ", 23);
        boolean hasOtherThreads = Long.parseLong(fields[17]) > 1;
        if (fields[0].equals("X") || (fields[0].equals("Z") && !hasOtherThreads)) {
            return Optional.empty();
        }
        long ticks = 0;
        for (int i = 11; i <= 14; i++) {
            ticks += Long.parseLong(fields[i]);
        }
        return Optional.of(new Row(
                pid,
                stat.substring(stat.indexOf('(') + 1, nameEnd),
                Long.parseLong(fields[1]),
                Long.parseLong(fields[3]),
                ticks * MILLIS_PER_TICK,
                Long.parseLong(fields[19]),
                Long.parseLong(fields[20])));
    }

    /** The processes that match, with all their descendants. */
    Set<Row> treesOf(Predicate<Row> isRoot) {
        Set<Row> found = new LinkedHashSet<>();
        Deque<Row> pending = new ArrayDeque<>(rows.stream().filter(isRoot).toList());
        while (!pending.isEmpty()) {
            Row row = pending.pop();
            if (found.add(row)) {
                pending.addAll(children.getOrDefault(row.pid(), List.of()));
            }
        }
        return found;
    }

    /** The number on a line such as {@code MemTotal: 123 kB}, or 0 if there is no such line. */
    static long kibibytes(String text, String label) {
        int start = text.indexOf(label);
        if (start < 0) {
            return 0;
        }
        return Long.parseLong(text.substring(start + label.length(), text.indexOf("kB", start))
                .strip());
    }

    /** A file under {@code /proc}; empty if its process has gone or is not ours to read. */
    static String proc(String path) {
        try (FileInputStream in = new FileInputStream("/proc/" + path)) {
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException goneOrForeign) {
            return "";
        }
    }
}
