package dev.heddle.sim.swarm;

import java.time.Duration;
import java.util.SplittableRandom;

/** How long containers run: evenly spread between two times. */
public record Lifetime(Duration shortest, Duration longest) {
    /** Longer than any swarm runs. */
    public static final Lifetime FOREVER = of(Duration.ofDays(3650));

    public Lifetime {
        if (shortest.compareTo(longest) > 0) {
            throw new IllegalArgumentException("the shorter time must come first");
        }
    }

    public static Lifetime of(Duration exactly) {
        return new Lifetime(exactly, exactly);
    }

    long drawNanos(SplittableRandom random) {
        return random.nextLong(shortest.toNanos(), longest.toNanos() + 1);
    }
}
