package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;

/** Judges whether a container leaves a machine balanced, so that no resource runs out while much of another is free. */
final class Balance {
    /** The gap between the most and the least free resource that never matters, as a fraction of the machine. */
    private static final double HARMLESS_GAP = 0.01;

    private Balance() {}

    /** True if the container leaves a gap that is small beside the room that remains, or narrows the gap there is. */
    static boolean suits(Resources size, Resources free, Resources capacity) {
        double before = excessGap(Resources.NONE, free, capacity);
        double after = excessGap(size, free, capacity);
        return after <= HARMLESS_GAP || after < before;
    }

    /** A machine with plenty left of its scarcest resource has time to even out, so half of that is forgiven. */
    private static double excessGap(Resources size, Resources free, Resources capacity) {
        double least = 1;
        double most = 0;
        for (int type = 0; type < capacity.length(); type++) {
            if (capacity.get(type) > 0) {
                double left = (double) (free.get(type) - size.get(type)) / capacity.get(type);
                least = Math.min(least, left);
                most = Math.max(most, left);
            }
        }
        return most - least - least / 2;
    }
}
