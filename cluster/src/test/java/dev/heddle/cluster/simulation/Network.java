package dev.heddle.cluster.simulation;

import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Virtual time, and messages between the manager and hosts that may be lost, repeated, late or out of order. */
final class Network {
    private record Event(long at, long serial, Runnable action) {}

    final SplittableRandom random;

    /** Hosts that the manager cannot hear or reach. */
    final Set<String> cutOff = new HashSet<>();

    boolean faulty = true;
    long now;

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::serial));
    private long serial;

    Network(long seed) {
        random = new SplittableRandom(seed);
    }

    boolean chance(double probability) {
        return faulty && random.nextDouble() < probability;
    }

    void after(long millis, Runnable action) {
        events.add(new Event(now + millis, serial++, action));
    }

    void every(long millis, BooleanSupplier goesOn, Runnable action) {
        after(millis, () -> {
            if (goesOn.getAsBoolean()) {
                action.run();
                every(millis, goesOn, action);
            }
        });
    }

    /** To or from the host. */
    void send(String host, Runnable delivery) {
        int copies = cutOff.contains(host) || chance(0.05) ? 0 : chance(0.05) ? 2 : 1;
        for (int copy = 0; copy < copies; copy++) {
            after(chance(0.05) ? random.nextInt(5000) : random.nextInt(20), delivery);
        }
    }

    void step() {
        Event next = events.remove();
        now = next.at();
        next.action().run();
    }
}
