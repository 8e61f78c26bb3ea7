package dev.heddle.cluster.routing;

/**
 * A cluster, as it was last seen, for one application.
 *
 * @param hasQueue whether it has the application's queue, and that is open
 * @param hasNodes whether it knows the application's label, and allows a container as large as its master
 * @param room in that queue, or else in the whole cluster
 */
public record Candidate(
        String name, String dataCentre, boolean draining, boolean hasQueue, boolean hasNodes, Soonest.Room room) {}
