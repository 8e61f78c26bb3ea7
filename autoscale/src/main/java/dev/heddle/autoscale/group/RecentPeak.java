package dev.heddle.autoscale.group;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** The largest of the values of the latest span of time. */
final class RecentPeak {
    private record Value(long atMillis, int value) {}

    private final long spanMillis;

    /** Each is later and smaller than the one before. */
    private final Deque<Value> values = new ArrayDeque<>();

    RecentPeak(Duration span) {
        spanMillis = span.toMillis();
    }

    int with(int value, long nowMillis) {
        while (!values.isEmpty() && values.getLast().value <= value) {
            values.removeLast();
        }
        values.addLast(new Value(nowMillis, value));
        while (nowMillis - values.getFirst().atMillis > spanMillis) {
            values.removeFirst();
        }
        return values.getFirst().value;
    }
}
