package dev.heddle.agent.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import dev.heddle.agent.tools.KernelFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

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
        boolean hasItsOwnNetwork() {
            try {
                return !Files.readSymbolicLink(Path.of("/proc/" + pid + "/ns/net"))
                        .equals(Files.readSymbolicLink(Path.of("/proc/self/ns/net")));
            } catch (IOException gone) {
                return false;
            }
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

    public static final ProcessTable EMPTY = new ProcessTable(Map.of());

    private final Map<Long, Row> rows;
    private final Map<Long, List<Row>> children;
    private final Map<Long, List<Row>> sessions;

    private ProcessTable(Map<Long, Row> rows) {
        this.rows = rows;
        this.children = rows.values().stream().collect(groupingBy(Row::parent));
        this.sessions = rows.values().stream().collect(groupingBy(Row::session));
    }

    public static ProcessTable read() {
        return EMPTY.withNewcomers();
    }

    /** Reads only the processes that have started since, and keeps the old figures of the others. */
    public ProcessTable withNewcomers() {
        Map<Long, Row> now = new HashMap<>();
        for (String name : Objects.requireNonNull(new File("/proc").list(), "/proc cannot be read")) {
            if (Character.isDigit(name.charAt(0))) {
                long pid = Long.parseLong(name);
                Optional.ofNullable(rows.get(pid)).or(() -> row(pid)).ifPresent(row -> now.put(pid, row));
            }
        }
        return new ProcessTable(now);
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
        return treesOf(rows.values().stream().filter(isRoot));
    }

    /** The leader and its session, with all their descendants. */
    Set<Row> treesOfSession(long leader) {
        return treesOf(
                Stream.concat(Stream.ofNullable(rows.get(leader)), sessions.getOrDefault(leader, List.of()).stream()));
    }

    private Set<Row> treesOf(Stream<Row> roots) {
        Set<Row> found = new LinkedHashSet<>();
        Deque<Row> pending = new ArrayDeque<>(roots.toList());
        while (!pending.isEmpty()) {
            Row row = pending.pop();
            if (found.add(row)) {
                pending.addAll(children.getOrDefault(row.pid(), List.of()));
            }
        }
        return found;
    }

    static String proc(String path) {
        return KernelFile.read("/proc/" + path);
    }
}
