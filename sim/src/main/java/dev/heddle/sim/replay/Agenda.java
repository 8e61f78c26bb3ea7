package dev.heddle.sim.replay;

import dev.heddle.cluster.Time;
import java.util.PriorityQueue;

/** A clock that jumps from one event to the next. Clusters that deal with each other share one. */
final class Agenda {
    private record Event(long atMillis, long serial, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atMillis != other.atMillis
                    ? Long.compare(atMillis, other.atMillis)
                    : Long.compare(serial, other.serial);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private Time now = new Time(0, 0);
    private long serial;

    Time now() {
        return now;
    }

    void after(long millis, Runnable action) {
        events.add(new Event(now.steadyMillis() + millis, serial++, action));
    }

    /** Runs all that is due at the next moment. */
    void advance() {
        long next = events.element().atMillis();
        now = new Time(next, next);
        while (!events.isEmpty() && events.element().atMillis() == next) {
            events.remove().action().run();
        }
    }
}
