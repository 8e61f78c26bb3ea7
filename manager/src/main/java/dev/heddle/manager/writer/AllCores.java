package dev.heddle.manager.writer;

import dev.heddle.scheduler.Workers;
import java.util.stream.IntStream;

/** Lends the core one thread for each processor. The caller is one of them, so it never waits for a pool that is busy. */
public final class AllCores {
    public static final Workers WORKERS =
            (shards, work) -> IntStream.range(0, shards).parallel().forEach(work);

    private AllCores() {}
}
