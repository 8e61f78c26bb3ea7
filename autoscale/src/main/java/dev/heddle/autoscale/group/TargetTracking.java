package dev.heddle.autoscale.group;

/** Sizes a group so that a metric, summed over its machines, comes to a target for each. */
public final class TargetTracking {
    private final Rules rules;
    private int above;
    private int below;

    /**
     * When to act.
     *
     * @param target of the metric, on one machine
     * @param growAfter samples in a row whose mean is above the target
     * @param shrinkAfter samples in a row whose mean is below {@code shrinkBelow} times the target
     */
    public record Rules(double target, int growAfter, int shrinkAfter, double shrinkBelow) {}

    public TargetTracking(Rules rules) {
        this.rules = rules;
    }

    /**
     * Takes the next sample.
     *
     * @param total the sum of the metric
     * @param machines among how many it is shared
     */
    public Goal sample(double total, int machines) {
        double mean = machines > 0 ? total / machines : total > 0 ? Double.POSITIVE_INFINITY : 0;
        above = mean > rules.target() ? above + 1 : 0;
        below = mean < rules.shrinkBelow() * rules.target() ? below + 1 : 0;
        int size = MetricPolicy.machinesFor(total, rules.target());
        return new Goal(
                above >= rules.growAfter() ? size : 0,
                below >= rules.shrinkAfter() ? size : Integer.MAX_VALUE,
                MetricPolicy.describe(total, machines, rules.target()));
    }

    /** A sample is missing, so the count of those in a row starts again. */
    public void miss() {
        above = 0;
        below = 0;
    }
}
