package dev.heddle.agent.logs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ThrottleTest {
    private static final long SECOND = 1_000_000_000;

    @Test
    void callersQueueForTheRateAndIdleTimeIsNotSaved() {
        Throttle throttle = new Throttle(1000);
        long now = System.nanoTime() + 3600 * SECOND;

        assertThat(throttle.book(2000, now)).isZero();
        assertThat(throttle.book(500, now)).isEqualTo(2 * SECOND);
        assertThat(throttle.book(500, now + SECOND)).isEqualTo(3 * SECOND / 2);
        assertThat(throttle.book(1000, now + 60 * SECOND)).isZero();
        assertThat(throttle.book(1, now + 60 * SECOND)).isEqualTo(SECOND);
    }
}
