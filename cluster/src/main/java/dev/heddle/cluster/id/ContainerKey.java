package dev.heddle.cluster.id;

import java.util.Comparator;
import java.util.Locale;

/** A container's id. Its number is the manager's epoch, above a counter that each attempt starts at 1. */
public record ContainerKey(AttemptKey attempt, long number) implements Comparable<ContainerKey> {
    public static final int EPOCH_SHIFT = 40;

    private static final Comparator<ContainerKey> ORDER = Comparator.comparing(ContainerKey::application)
            .thenComparingInt(key -> key.attempt.number())
            .thenComparingLong(ContainerKey::number);

    public ApplicationKey application() {
        return attempt.application();
    }

    public long epoch() {
        return number >>> EPOCH_SHIFT;
    }

    @Override
    public int compareTo(ContainerKey other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        long epoch = epoch();
        return String.format(
                Locale.ROOT,
                "container_%s%d_%04d_%02d_%06d",
                epoch == 0 ? "" : String.format(Locale.ROOT, "e%02d_", epoch),
                application().clusterTimestamp(),
                application().number(),
                attempt.number(),
                number & ((1L << EPOCH_SHIFT) - 1));
    }
}
