package dev.heddle.api;

import java.util.List;
import java.util.Map;

/**
 * What an autoscaler needs to know of one partition. It names no user or application. An amount gives every resource type by its
 * name, in its own unit, as the books charge it.
 *
 * @param settled false while the manager is still learning what runs, so that a node may hold more than it seems to
 * @param waiting only what more nodes would help
 * @param waitingApplications how many have something in {@code waiting}
 * @param nodes those that are in touch
 */
public record Demand(
        boolean settled, List<Waiting> waiting, int waitingApplications, List<Running> running, List<Holding> nodes) {
    /**
     * Containers that are alike.
     *
     * @param ageMillis the mean age of the containers that their asks already run; with none, how long they have waited
     * @param stuckMillis how long their asks have had no grant
     * @param together whether they must all start at once
     */
    public record Waiting(Map<String, Double> size, long count, long ageMillis, long stuckMillis, boolean together) {}

    /** The sum of the containers of about one age, masters apart, on nodes that take work. */
    public record Running(Map<String, Double> total, long ageMillis) {}

    /**
     * What keeps one node from leaving.
     *
     * @param applications the live ones that have run there, and may have left shuffle files
     * @param oldestMillis the age of the oldest of them
     */
    public record Holding(
            String host,
            int port,
            boolean takesWork,
            Map<String, Double> capacity,
            Map<String, Double> used,
            int masters,
            int applications,
            long oldestMillis) {}
}
