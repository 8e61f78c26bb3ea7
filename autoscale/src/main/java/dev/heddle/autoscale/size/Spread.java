package dev.heddle.autoscale.size;

/** Of all the readings of one figure. The percentiles are rounded up by at most a sixteenth. */
public record Spread(long median, long p95, long peak) {
    /** Without a single reading. */
    public static final Spread UNKNOWN = new Spread(-1, -1, -1);
}
