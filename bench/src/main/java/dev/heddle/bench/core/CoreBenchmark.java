package dev.heddle.bench.core;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Grant-and-release cycles a second, on one thread. The figure is the {@code cycles} counter: containers handed to masters. */
@State(Scope.Thread)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms3g", "-Xmx3g", "-XX:+UseParallelGC", "-XX:+AlwaysPreTouch", "-XX:+UseTransparentHugePages"
        })
@Warmup(iterations = 3, time = 3)
@Measurement(iterations = 5, time = 3)
public class CoreBenchmark {
    private static final double FULL = 0.9;

    /** Nodes, queues and applications. */
    @Param({"10000/400/2000", "1000/400/200", "1000/400/2000", "10000/40/2000", "10000/400/200"})
    public String scale = "";

    @Param({"16", "1"})
    public int exitsPerPoll;

    private @Nullable Churn churn;

    /** What JMH reports as a rate. */
    @State(Scope.Thread)
    @AuxCounters
    public static class Counted {
        public long cycles;

        @Setup(Level.Iteration)
        public void reset() {
            cycles = 0;
        }
    }

    @Setup
    public void fill() {
        int[] sizes = Stream.of(scale.split("/", 3)).mapToInt(Integer::parseInt).toArray();
        churn = new Churn(sizes[0], sizes[1], sizes[2]);
    }

    @Benchmark
    public void polls(Counted counted) {
        counted.cycles += Objects.requireNonNull(churn).step(exitsPerPoll);
    }

    @TearDown
    public void checkFull() {
        double leastFull = Objects.requireNonNull(churn).leastFull();
        if (leastFull < FULL) {
            throw new IllegalStateException(
                    "The cluster fell to %.1f%% full, so the figure is void.".formatted(100 * leastFull));
        }
        System.out.printf("never less than %.1f%% full%n", 100 * leastFull);
    }
}
