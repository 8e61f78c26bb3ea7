package dev.heddle.agent.process;

import dev.heddle.agent.cgroups.Cgroup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A launched container: its first process and everything that this started. Any thread may call it. */
public interface ContainerProcess {
    enum Signal {
        QUIT,
        TERM,
        KILL
    }

    /**
     * What a container's processes use at one moment.
     *
     * @param settledBytes the resident bytes of processes that were there last time too; a child that has just been forked
     *     is counted with all of its parent's pages
     * @param peakBytes the most that it is known to have held, now or since its processes started
     * @param largest the name and id of the process with the most resident memory
     */
    record Usage(
            long residentBytes,
            long settledBytes,
            long peakBytes,
            long virtualBytes,
            long cpuMillis,
            Traffic disk,
            Traffic network,
            String largest) {}

    /** Bytes so far, or -1 where they are unknown. */
    record Traffic(long in, long out) {}

    /** Completes when the first process has ended and the rest are dead. It is empty if the exit code was lost. */
    CompletableFuture<OptionalInt> exitCode();

    /** Asks every process to end, and after a grace period makes it. Returns at once. */
    void kill();

    /** Whether its processes are being killed, or have been. */
    boolean isEnding();

    /**
     * Starts one more process in it, which is measured with it and dies with it.
     *
     * @param terminal the device that becomes its controlling terminal
     * @param mark a {@code NAME=value} that the command puts in the environment of all that it starts
     */
    Guest admit(Start start, Optional<Path> terminal, String mark) throws IOException;

    /** Signals the first process's group. */
    void signal(Signal signal) throws IOException;

    /** For one thread only. All containers share one reading of the table. */
    Usage measure(Supplier<ProcessTable> table);

    Optional<Cgroup> cgroup();
}
