package dev.heddle.sim.swarm;

import dev.heddle.scheduler.resource.Resources;

/**
 * Containers that a master wants.
 *
 * @param atOnce how many it wants running or waiting at any time
 * @param total how many it runs to their end
 * @param partition a node label, or empty
 */
public record Demand(Resources size, int atOnce, long total, Lifetime lifetime, String partition) {
    public static final long ENDLESS = Long.MAX_VALUE;

    /** So many containers, all at once. */
    public static Demand of(int count, Resources size, Lifetime lifetime) {
        return new Demand(size, count, count, lifetime, "");
    }
}
