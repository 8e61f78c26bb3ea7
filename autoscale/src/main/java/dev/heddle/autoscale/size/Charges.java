package dev.heddle.autoscale.size;

import dev.heddle.scheduler.resource.Resources;

/** Rounds an estimate up, so that it changes seldom and many asks share one size. */
final class Charges {
    private static final int MEMORY_DIGITS = 7;
    private static final long LEAST_MIB = 32;
    private static final long CORE_STEP = 250;

    private Charges() {}

    static Resources round(Resources need) {
        return Resources.of(
                Histogram.roundUp(Math.max(LEAST_MIB, need.memoryMib()), MEMORY_DIGITS),
                Math.max(1, (need.milliCores() + CORE_STEP - 1) / CORE_STEP) * CORE_STEP);
    }
}
