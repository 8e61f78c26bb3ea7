package dev.heddle.agent.process;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.process.ProcessTable.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running container: it waits for, signals and kills whatever its {@link Members} are. */
final class ProcessTree implements ContainerProcess {
    private static final Logger LOG = LoggerFactory.getLogger(ProcessTree.class);
    private static final Duration POLL = Duration.ofMillis(5);

    /** A process stuck in the kernel, as on a dead disk, survives SIGKILL. */
    private static final Duration KILL_PATIENCE = Duration.ofSeconds(10);

    private final Members members;
    private final Gauge gauge;
    private final Duration grace;
    private final Executor killers;
    private final CompletableFuture<OptionalInt> exitCode;
    private final Set<Long> guestSessions = ConcurrentHashMap.newKeySet();
    private volatile boolean swept;

    ProcessTree(Members members, CompletableFuture<OptionalInt> leaderExit, Duration grace, Executor killers) {
        this.members = members;
        this.gauge = new Gauge(members);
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

    @Override
    public boolean isEnding() {
        return swept;
    }

    @Override
    public Guest admit(Start start, Optional<Path> terminal, String mark) throws IOException {
        Optional<String> ownMark =
                members instanceof Members.OfSession session ? Optional.of(session.mark()) : Optional.empty();

        long since = ProcessTable.row(ProcessHandle.current().pid())
                .map(Row::startTick)
                .orElse(0L);
        Process leader = Guest.spawn(start, terminal, ownMark);
        ProcessTree tree = new ProcessTree(
                new Members.OfSession(
                        Members.NO_PROCESS,
                        leader.pid(),
                        ProcessTable.row(leader.pid()).map(Row::startTick).orElse(since),
                        mark,
                        Optional.empty()),
                leader.onExit().thenApply(ended -> OptionalInt.of(ended.exitValue())),
                grace,
                killers);
        guestSessions.add(leader.pid());
        var unused = tree.exitCode().thenRun(() -> guestSessions.remove(leader.pid()));
        return new Guest(leader, tree);
    }

    /** Runs once, for a kill or else after a natural end. Whichever comes second waits for the first. */
    private synchronized void sweep() {
        if (swept) {
            return;
        }
        swept = true;
        Set<Row> left = members.toKill(Set.of());
        send(left, ProcessHandle::destroy);
        awaitDeath(left, grace);
        long deadline = System.nanoTime() + KILL_PATIENCE.toNanos();
        // Each round finds what was forked during the one before.
        while (!left.isEmpty()) {
            if (System.nanoTime() - deadline > 0) {
                LOG.warn(
                        "Processes {} survive SIGKILL",
                        left.stream().map(Row::pid).toList());
                return;
            }
            left = members.toKill(left);
            if (!left.isEmpty()) {
                members.cgroup().ifPresent(Cgroup::forbidForks);
            }
            send(left, ProcessHandle::destroyForcibly);
            awaitDeath(left, POLL.multipliedBy(20));
        }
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
        long group = members.group();
        if (group > 0 && !exitCode.isDone()) {
            new ProcessBuilder("/bin/bash", "-c", "kill -s \"$0\" -- \"-$1\"", signal.name(), Long.toString(group))
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        }
    }

    @Override
    public Usage measure(Supplier<ProcessTable> table) {
        return gauge.read(table, guestSessions);
    }

    @Override
    public Optional<Cgroup> cgroup() {
        return members.cgroup();
    }
}
