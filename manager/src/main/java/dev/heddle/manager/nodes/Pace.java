package dev.heddle.manager.nodes;

import java.time.Duration;

/**
 * The heartbeat interval, which stretches while the manager is overloaded and shrinks again after. One thread adjusts it,
 * once a second; any reads it.
 */
public final class Pace {
    private static final double OVERLOADED = 0.9;
    private static final double RELAXED = 0.6;
    private static final int MAX_STRETCH = 10;
    private static final int MIN_HEARTBEATS_PER_EXPIRY = 10;
    private static final int MISSED_WHEN_SILENT = 3;

    private final long usualMillis;
    private final long longestMillis;
    private final long expiryMillis;
    private volatile long intervalMillis;

    public Pace(Duration usual, Duration expiry) {
        usualMillis = usual.toMillis();
        expiryMillis = expiry.toMillis();
        longestMillis =
                Math.max(usualMillis, Math.min(MAX_STRETCH * usualMillis, expiryMillis / MIN_HEARTBEATS_PER_EXPIRY));
        intervalMillis = usualMillis;
    }

    /** Takes the load of the last second, where 1 is all that the manager can do. */
    public void adjust(double load) {
        double factor = load > OVERLOADED ? 1.5 : load < RELAXED ? 0.8 : 1;
        intervalMillis = Math.max(usualMillis, Math.min(longestMillis, Math.round(intervalMillis * factor)));
    }

    public long intervalMillis() {
        return intervalMillis;
    }

    /** After this long a node counts as silent. */
    public long silenceMillis() {
        return Math.min(MISSED_WHEN_SILENT * intervalMillis, expiryMillis / 2);
    }
}
