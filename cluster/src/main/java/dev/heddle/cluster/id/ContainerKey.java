package dev.heddle.cluster.id;

import java.util.Locale;

/** A container's id. Its number is the manager's epoch, above a counter that each attempt starts at 1. */
public record ContainerKey(AttemptKey attempt, long number) {
    public static final int EPOCH_SHIFT = 40;

    public ApplicationKey application() {
        return attempt.application();
    }

    @Override
    public String toString() {
        long epoch = number >>> EPOCH_SHIFT;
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
