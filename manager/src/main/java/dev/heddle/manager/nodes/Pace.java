package dev.heddle.manager.nodes;

import java.time.Duration;

/**
 * The heartbeat interval, which stretches while the manager is overloaded and shrinks again after. One thread adjusts it,
 * once a second; any reads it.
 */
public final class Pace {
    private static final double OVERLOADED = 0.9;
    private static final double RELAXED = 0.6;
    /** Heartbeats a second for each processor. They then take about a quarter of it. */
    private static final int BUDGET = 6_000;

    private static final int MAX_STRETCH = 10;
    private static final int MIN_HEARTBEATS_PER_EXPIRY = 15;
    private static final int MISSED_WHEN_SILENT = 3;

    private final long usualMillis;
    private final long longestMillis;
    private final long expiryMillis;
    private final int processors;
    private volatile long intervalMillis;
    private double lastLoad;

    public Pace(Duration usual, Duration expiry, int processors) {
        this.processors = processors;
        usualMillis = usual.toMillis();
        expiryMillis = expiry.toMillis();
        longestMillis =
                Math.max(usualMillis, Math.min(MAX_STRETCH * usualMillis, expiryMillis / MIN_HEARTBEATS_PER_EXPIRY));
        intervalMillis = usualMillis;
    }

    /**
     * Takes the load of the last second, where 1 is all that the manager can do. One such second may be a pause or a burst, so it
     * takes two to stretch. The number of nodes sets a floor, or the interval would shrink until the manager was overloaded again.
     */
    public void adjust(double load, int nodes) {
        double factor = Math.min(load, lastLoad) > OVERLOADED ? 1.25 : load < RELAXED ? 0.9 : 1;
        lastLoad = load;
        long floor = Math.max(usualMillis, 1000L * nodes / ((long) BUDGET * processors));
        intervalMillis = Math.min(longestMillis, Math.max(floor, Math.round(intervalMillis * factor)));
    }

    public long intervalMillis() {
        return intervalMillis;
    }

    /** After this long a node counts as silent. */
    public long silenceMillis() {
        return Math.min(MISSED_WHEN_SILENT * intervalMillis, expiryMillis / 2);
    }
}
