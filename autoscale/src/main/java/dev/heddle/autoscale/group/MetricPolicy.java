package dev.heddle.autoscale.group;

import java.time.Duration;
import java.util.Locale;

/** Sizes a group for a service's own measure of its load. It grows at once, and shrinks to the peak of the last while. */
public final class MetricPolicy {
    private final double target;
    private final RecentPeak keep;
    private boolean isFirst = true;

    /** The target is how much of the metric one machine should carry. */
    public MetricPolicy(double target, Duration linger) {
        this.target = target;
        keep = new RecentPeak(linger);
    }

    public Goal goal(double total, int serving, long nowMillis) {
        int size = machinesFor(total, target);
        int kept = keep.with(isFirst ? Math.max(size, serving) : size, nowMillis);
        isFirst = false;
        return new Goal(size, kept, describe(total, serving, target));
    }

    static int machinesFor(double total, double target) {
        return (int) Math.ceil(total / target - 1e-9);
    }

    static String describe(double total, int machines, double target) {
        return String.format(
                Locale.ROOT,
                "The metric adds up to %.2f, and the target is %.2f a machine. Serving: %,d.",
                total,
                target,
                machines);
    }
}
