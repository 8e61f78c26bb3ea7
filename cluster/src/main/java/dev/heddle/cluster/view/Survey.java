package dev.heddle.cluster.view;

import dev.heddle.cluster.id.NodeKey;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.Load;
import java.util.List;

/**
 * All that an autoscaler needs to know of one partition.
 *
 * @param settled false while the manager is still learning what runs, so that a node may hold more than it seems to
 * @param nodes those that are in touch
 */
public record Survey(boolean settled, Load load, List<Holding> nodes) {
    /**
     * What keeps one node from leaving.
     *
     * @param used as charged
     * @param applications the live ones that have run there, and may have left shuffle files
     * @param oldestMillis the age of the oldest of them; zero with none
     */
    public record Holding(
            NodeKey node,
            boolean takesWork,
            Resources capacity,
            Resources used,
            int masters,
            int applications,
            long oldestMillis) {}
}
