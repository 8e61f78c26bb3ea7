package dev.heddle.sim.swarm;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** How long something took, each time. */
final class Timings {
    private static final double MICROS_PER_MILLI = 1000;

    private final Histogram micros = new Histogram(3);

    void record(long nanos) {
        micros.recordValue(TimeUnit.NANOSECONDS.toMicros(nanos));
    }

    void reset() {
        micros.reset();
    }

    long count() {
        return micros.getTotalCount();
    }

    Measurement.Millis summary() {
        return new Measurement.Millis(
                micros.getValueAtPercentile(50) / MICROS_PER_MILLI,
                micros.getValueAtPercentile(99) / MICROS_PER_MILLI,
                micros.getMaxValue() / MICROS_PER_MILLI);
    }
}
