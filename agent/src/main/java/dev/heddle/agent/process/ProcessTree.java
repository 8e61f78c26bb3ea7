package dev.heddle.agent.process;

import static java.util.stream.Collectors.toSet;

import dev.heddle.agent.process.ProcessTable.Row;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A container's processes without a cgroup: those in its session or with its mark, and their descendants. */
final class ProcessTree implements ContainerProcess {
    static final long NO_PROCESS = -1;

    private static final Logger LOG = LoggerFactory.getLogger(ProcessTree.class);
    private static final Duration POLL = Duration.ofMillis(5);

    /** A process stuck in the kernel, as on a dead disk, survives SIGKILL. */
    private static final Duration KILL_PATIENCE = Duration.ofSeconds(10);

    /**
     * How to recognise the processes.
     *
     * @param mark a {@code NAME=value} in the environment of the container's processes and of its keeper
     */
    record Identity(long keeper, long leader, long sinceTick, String mark) {
        /** Reading a stranger's environment is slow, and can block, so those older than the keeper are passed over. */
        boolean marks(Row row) {
            return row.startTick() >= sinceTick && row.wasStartedWith(mark);
        }
    }

    private final Identity identity;
    private final Duration grace;
    private final Executor killers;
    private final CompletableFuture<OptionalInt> exitCode;
    private boolean swept;
    private Set<Long> measuredBefore = Set.of();

    ProcessTree(Identity identity, CompletableFuture<OptionalInt> leaderExit, Duration grace, Executor killers) {
        this.identity = identity;
        this.grace = grace;
        this.killers = killers;
        this.exitCode = leaderExit.whenCompleteAsync((code, failure) -> sweep(), killers);
    }

    @Override
    public CompletableFuture<OptionalInt> exitCode() {
        return exitCode;
    }

    @Override
    public void kill() {
        killers.execute(this::sweep);
    }

    /** Runs once, for a kill or else after a natural end. Whichever comes second waits for the first. */
    private synchronized void sweep() {
        if (swept) {
            return;
        }
        swept = true;
        Set<Row> members = members(Set.of());
        send(members, ProcessHandle::destroy);
        awaitDeath(members, grace);
        long deadline = System.nanoTime() + KILL_PATIENCE.toNanos();
        // Each round finds what was forked during the one before.
        while (!members.isEmpty()) {
            if (System.nanoTime() - deadline > 0) {
                LOG.warn(
                        "Processes {} survive SIGKILL",
                        members.stream().map(Row::pid).toList());
                return;
            }
            members = members(members);
            send(members, ProcessHandle::destroyForcibly);
            awaitDeath(members, POLL.multipliedBy(20));
        }
    }

    /**
     * The members now.
     *
     * @param known members found before, which may since have lost the parent that tied them to the container
     */
    private Set<Row> members(Set<Row> known) {
        Set<Long> survivors = known.stream().filter(Row::isAlive).map(Row::pid).collect(toSet());
        return ProcessTable.read()
                .treesOf(row -> row.pid() != identity.keeper()
                        && (isInSession(row) || survivors.contains(row.pid()) || identity.marks(row)));
    }

    private boolean isInSession(Row row) {
        return row.session() == identity.leader() || row.pid() == identity.leader();
    }

    private static void send(Set<Row> rows, Consumer<ProcessHandle> signal) {
        rows.forEach(row ->
                ProcessHandle.of(row.pid()).filter(handle -> row.isAlive()).ifPresent(signal));
    }

    private static void awaitDeath(Set<Row> rows, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (rows.stream().anyMatch(Row::isAlive) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    /** Java can send neither SIGQUIT nor a signal to a group, so bash's {@code kill} does. */
    @Override
    public void signal(Signal signal) throws IOException {
        if (identity.leader() != NO_PROCESS && !exitCode.isDone()) {
            new ProcessBuilder(
                            "/bin/bash",
                            "-c",
                            "kill -s \"$0\" -- \"-$1\"",
                            signal.name(),
                            Long.toString(identity.leader()))
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        }
    }

    @Override
    public Usage measure(ProcessTable table) {
        Set<Row> members = table.treesOf(this::isInSession);
        long resident = 0;
        long settled = 0;
        long largestBytes = 0;
        String largest = "";
        for (Row row : members) {
            long bytes = row.residentBytes();
            resident += bytes;
            settled += measuredBefore.contains(row.pid()) ? bytes : 0;
            if (bytes > largestBytes) {
                largestBytes = bytes;
                largest = row.name() + " (pid " + row.pid() + ")";
            }
        }
        measuredBefore = members.stream().map(Row::pid).collect(toSet());
        return new Usage(
                resident,
                settled,
                members.stream().mapToLong(Row::virtualBytes).sum(),
                members.stream().mapToLong(Row::cpuMillis).sum(),
                largest);
    }
}
