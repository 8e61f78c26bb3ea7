package dev.heddle.bench.core;

import dev.heddle.manager.writer.AllCores;
import dev.heddle.scheduler.Workers;
import dev.heddle.sim.pack.CorePacker;
import dev.heddle.sim.pack.GpuNode;
import dev.heddle.sim.pack.PackingTrial;
import dev.heddle.sim.pack.Pod;
import java.io.IOException;
import java.nio.file.Path;

/** The GPU packing test with nodes scored on one thread and on all cores, in turn. */
public final class ParallelPlacement {
    private static final int ROUNDS = 4;

    private ParallelPlacement() {}

    /** Takes a node list and a pod list. */
    public static void main(String[] args) throws IOException {
        PackingTrial trial = new PackingTrial(GpuNode.read(Path.of(args[0])), Pod.read(Path.of(args[1])));
        System.out.println("one thread   all cores   speed-up");
        for (int seed = 1; seed <= ROUNDS; seed++) {
            long start = System.nanoTime();
            double alone = trial.run(seed, nodes -> new CorePacker(nodes, Workers.NONE));
            long middle = System.nanoTime();
            double together = trial.run(seed, nodes -> new CorePacker(nodes, AllCores.WORKERS));
            long end = System.nanoTime();
            if (alone != together) {
                throw new IllegalStateException(
                        "The threads changed the result from %s to %s".formatted(alone, together));
            }
            System.out.printf(
                    "%8.2f s %9.2f s %10.2f%n",
                    (middle - start) / 1e9, (end - middle) / 1e9, (double) (middle - start) / (end - middle));
        }
    }
}
