package dev.heddle.cluster.id;

import java.util.Locale;

/** An attempt's id. Attempts count from 1. */
public record AttemptKey(ApplicationKey application, int number) {
    @Override
    public String toString() {
        return String.format(
                Locale.ROOT, "appattempt_%d_%04d_%06d", application.clusterTimestamp(), application.number(), number);
    }
}
