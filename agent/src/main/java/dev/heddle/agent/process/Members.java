package dev.heddle.agent.process;

import static java.util.stream.Collectors.toSet;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.process.ProcessTable.Row;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** How a container's processes are told from all others. */
sealed interface Members {
    long NO_PROCESS = -1;

    Optional<Cgroup> cgroup();

    /** Those that are cheap to find. The table is read only if it is needed. */
    Set<Row> toMeasure(Supplier<ProcessTable> table);

    /** All of them. Those that were {@code known} may since have lost the parent that tied them to the container. */
    Set<Row> toKill(Set<Row> known);

    /** The process group of the container's command. */
    long group();

    private static Set<Row> rows(List<Long> pids) {
        return pids.stream().flatMap(pid -> ProcessTable.row(pid).stream()).collect(toSet());
    }

    /**
     * Those in its cgroup, in its session or with its mark, and their descendants.
     *
     * @param mark a {@code NAME=value} in the environment of the container's processes and of its keeper
     */
    record OfSession(long keeper, long group, long sinceTick, String mark, Optional<Cgroup> cgroup) implements Members {
        @Override
        public Set<Row> toMeasure(Supplier<ProcessTable> table) {
            return cgroup.map(own -> rows(own.processes()))
                    .orElseGet(() -> table.get().treesOfSession(group));
        }

        /** Reading a stranger's environment is slow, and can block, so those older than the keeper are passed over. */
        @Override
        public Set<Row> toKill(Set<Row> known) {
            Set<Long> certain =
                    known.stream().filter(Row::isAlive).map(Row::pid).collect(toSet());
            cgroup.ifPresent(own -> certain.addAll(own.processes()));
            return ProcessTable.read()
                    .treesOf(row -> row.pid() != keeper
                            && (row.session() == group
                                    || row.pid() == group
                                    || certain.contains(row.pid())
                                    || (row.startTick() >= sinceTick && row.wasStartedWith(mark))));
        }
    }

    /** Those beneath its cgroup. The engine's monitor is in the cgroup itself, and must live to report the end. */
    record OfImage(Cgroup own) implements Members {
        @Override
        public Optional<Cgroup> cgroup() {
            return Optional.of(own);
        }

        @Override
        public Set<Row> toMeasure(Supplier<ProcessTable> table) {
            return toKill(Set.of());
        }

        @Override
        public Set<Row> toKill(Set<Row> known) {
            return rows(own.processesBeneath());
        }

        @Override
        public long group() {
            return toKill(Set.of()).stream()
                    .min(Comparator.comparingLong(Row::startTick))
                    .map(Row::session)
                    .orElse(NO_PROCESS);
        }
    }
}
