package dev.heddle.manager.nodes;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PaceTest {
    private static long after(Pace pace, double load) {
        IntStream.range(0, 50).forEach(second -> pace.adjust(load, 100));
        return pace.intervalMillis();
    }

    @Test
    void theIntervalStretchesUnderLoadAndShrinksAgain() {
        Pace pace = new Pace(ofSeconds(1), ofMinutes(10), 2);
        assertThat(after(pace, 0.8)).isEqualTo(1_000);
        assertThat(after(pace, 1)).isEqualTo(10_000);
        assertThat(after(pace, 0.1)).isEqualTo(1_000);
    }

    @Test
    void itStaysWellInsideTheExpiry() {
        Pace pace = new Pace(ofSeconds(1), ofSeconds(30), 2);
        assertThat(after(pace, 1)).isEqualTo(2_000);
        assertThat(pace.silenceMillis()).isLessThan(15_000);
    }

    @Test
    void manyNodesSetAFloorAndOneBadSecondChangesNothing() {
        Pace pace = new Pace(ofSeconds(1), ofMinutes(10), 2);
        pace.adjust(0.1, 36_000);
        pace.adjust(5, 36_000);
        assertThat(pace.intervalMillis()).isEqualTo(3_000);
    }
}
