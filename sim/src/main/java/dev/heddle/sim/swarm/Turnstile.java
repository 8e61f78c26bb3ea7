package dev.heddle.sim.swarm;

import java.util.ArrayDeque;
import java.util.Deque;

/** Lets a few begin at a time, so that thousands of newcomers do not overflow the manager's listen queue. */
final class Turnstile {
    private static final int AT_ONCE = 64;

    private final Deque<Runnable> queue = new ArrayDeque<>();
    private int inside;

    void enter(Runnable newcomer) {
        if (inside < AT_ONCE) {
            inside++;
            newcomer.run();
        } else {
            queue.add(newcomer);
        }
    }

    void leave() {
        if (queue.isEmpty()) {
            inside--;
        } else {
            queue.remove().run();
        }
    }

    /** How many are inside or waiting. */
    int pending() {
        return inside + queue.size();
    }

    void turnAwayTheWaiting() {
        queue.clear();
    }
}
