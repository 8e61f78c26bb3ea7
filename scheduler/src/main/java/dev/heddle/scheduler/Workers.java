package dev.heddle.scheduler;

import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The shell's threads, lent to the core for work that only reads. What the core decides never depends on them. */
@FunctionalInterface
public interface Workers {
    Workers NONE = (shards, work) -> IntStream.range(0, shards).forEach(work);

    /** Runs the work once for each shard, in any order or at once, and returns when all of it is done. */
    void run(int shards, IntConsumer work);
}
