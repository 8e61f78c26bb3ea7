package dev.heddle.autoscale.size;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Counts readings in buckets that keep five binary digits, so its size does not grow with their number. */
final class Histogram {
    private static final int DIGITS = 5;

    private final NavigableMap<Long, Long> counts = new TreeMap<>();
    private long total;
    private long peak;

    /** The next number at or above {@code value} that has only this many significant binary digits. */
    static long roundUp(long value, int digits) {
        long step = Math.max(1, Long.highestOneBit(value) >> (digits - 1));
        return (value + step - 1) / step * step;
    }

    void add(long value) {
        counts.merge(roundUp(value, DIGITS), 1L, Long::sum);
        total++;
        notePeak(value);
    }

    /** For a peak between two readings. */
    void notePeak(long value) {
        peak = Math.max(peak, value);
    }

    long peak() {
        return peak;
    }

    Spread spread() {
        return total == 0 && peak == 0 ? Spread.UNKNOWN : new Spread(percentile(0.5), percentile(0.95), peak);
    }

    private long percentile(double fraction) {
        long seen = 0;
        for (Map.Entry<Long, Long> bucket : counts.entrySet()) {
            seen += bucket.getValue();
            if (seen >= fraction * total) {
                return Math.min(peak, bucket.getKey());
            }
        }
        return peak;
    }
}
