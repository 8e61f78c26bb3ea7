package dev.heddle.scheduler.queue;

/**
 * A queue's claim on one partition. Siblings below their guarantees are served first, the furthest below first; the
 * rest in order of use over weight.
 *
 * @param weight zero to be served only when no sibling wants anything, or {@link #AS_GUARANTEED}
 * @param mastersFraction how much of the queue's guarantee or fair share, whichever is larger, its masters may hold;
 *     negative for no limit. A queue may always run one master.
 */
public record Share(Amount guarantee, Governed<Amount> maximum, double weight, Governed<Double> mastersFraction) {
    /** The weight that divides spare room in proportion to the guarantees, as the Capacity scheduler does. */
    public static final double AS_GUARANTEED = -1;

    public static final Share EQUAL =
            new Share(Amount.NONE, new Governed<>(Amount.UNLIMITED, ""), 1, new Governed<>(-1.0, ""));

    public Share withGuarantee(Amount value) {
        return new Share(value, maximum, weight, mastersFraction);
    }

    public Share withMaximum(Governed<Amount> value) {
        return new Share(guarantee, value, weight, mastersFraction);
    }

    public Share withWeight(double value) {
        return new Share(guarantee, maximum, value, mastersFraction);
    }

    public Share withMastersFraction(Governed<Double> value) {
        return new Share(guarantee, maximum, weight, value);
    }
}
