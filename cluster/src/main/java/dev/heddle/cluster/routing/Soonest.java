package dev.heddle.cluster.routing;

import dev.heddle.scheduler.resource.Resources;
import java.util.Comparator;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Where an application would start soonest. */
public final class Soonest {
    private Soonest() {}

    /**
     * A queue's state.
     *
     * @param headroom what it could be granted now
     * @param backlog what it waits for
     * @param capacity what it works with, and so how fast its backlog goes. A type of which it has none is not counted.
     */
    public record Room(Resources headroom, Resources backlog, Resources capacity) {
        public static final Room NONE = new Room(Resources.NONE, Resources.NONE, Resources.NONE);

        /** With what has been sent there since it was seen. Without that, a burst would all go to one cluster. */
        public Room after(Resources sent) {
            return new Room(headroom, backlog.plus(sent), capacity);
        }

        /** How many times the queue must turn over before it has room for the need. Below zero, the part of it that is to spare. */
        public double lateness(Resources need) {
            Resources wanted = backlog.plus(need);
            return IntStream.range(0, capacity.length())
                    .filter(type -> capacity.get(type) > 0)
                    .mapToDouble(type -> (double) (wanted.get(type) - headroom.get(type)) / capacity.get(type))
                    .max()
                    .orElse(Double.POSITIVE_INFINITY);
        }
    }

    /** The best first. A sort by it keeps the site's order among equals. */
    public static <T> Comparator<T> order(Function<T, Room> room, Resources need) {
        return Comparator.comparingDouble(each -> room.apply(each).lateness(need));
    }
}
