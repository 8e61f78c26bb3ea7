package dev.heddle.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dseeds=N} runs more seeds, and {@code -Dseed=N} one alone. */
class FaultSimulationTest {
    static LongStream seeds() {
        Long only = Long.getLong("seed");
        return only != null ? LongStream.of(only) : LongStream.rangeClosed(1, Long.getLong("seeds", 200));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void workFinishesWhateverBreaks(long seed) {
        run(seed, 1);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void amongClustersNothingRunsTwiceAndNothingBorrowedLeaks(long seed) {
        run(seed, 3);
    }

    @Test
    void theClustersDoBorrow() {
        assertThat(LongStream.rangeClosed(1, 10)
                        .map(seed -> run(seed, 3).borrowed)
                        .sum())
                .isGreaterThan(300);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aPlantedBugIsFound(Bug bug) {
        assertThatThrownBy(() ->
                        LongStream.rangeClosed(1, 200).forEach(seed -> new Simulation(seed, bug, bug.clusters).run()))
                .isInstanceOfAny(AssertionError.class, IllegalStateException.class);
    }

    private static Simulation run(long seed, int clusters) {
        Simulation simulation = new Simulation(seed, Bug.NONE, clusters);
        try {
            simulation.run();
            return simulation;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("seed %d, at %d ms: %s".formatted(seed, simulation.network.now, e), e);
        }
    }
}
