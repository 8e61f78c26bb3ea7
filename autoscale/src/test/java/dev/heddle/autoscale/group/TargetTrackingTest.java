package dev.heddle.autoscale.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class TargetTrackingTest {
    private final TargetTracking tracking = new TargetTracking(new TargetTracking.Rules(0.4, 3, 2, 0.9));

    @Test
    void growsFromTheThirdSampleInARowAboveTheTarget() {
        assertThat(DoubleStream.of(2, 2, 0.8, 2, 2, 2, 1)
                        .mapToInt(busy -> tracking.sample(busy, 2).atLeast()))
                .containsExactly(0, 0, 0, 0, 0, 5, 3);
    }

    @Test
    void shrinksOnlyWellBelowTheTargetAndNotAcrossAMissingSample() {
        assertThat(DoubleStream.of(3.7, 3.7, 1)
                        .mapToInt(busy -> tracking.sample(busy, 10).atMost()))
                .containsOnly(Integer.MAX_VALUE);
        tracking.miss();
        assertThat(tracking.sample(1, 10).atMost()).isEqualTo(Integer.MAX_VALUE);
        assertThat(tracking.sample(1, 10).atMost()).isEqualTo(3);
    }
}
