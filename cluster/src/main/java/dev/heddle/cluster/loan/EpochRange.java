package dev.heddle.cluster.loan;

/** The epochs that a cluster's container ids may carry. */
public record EpochRange(long first, long count) {
    public static final String SETTING = "yarn.resourcemanager.epoch";

    public boolean overlaps(EpochRange other) {
        return first < other.first + other.count && other.first < first + count;
    }

    @Override
    public String toString() {
        return first + " to " + (first + count - 1);
    }
}
