package dev.heddle.cluster.view;

import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.scheduler.resource.Resources;
import java.util.Map;

/**
 * A node at one moment.
 *
 * @param silent whether its agent has missed several heartbeats, though the node has not gone yet
 * @param note why it is unhealthy or quarantined, or what holds up its drain
 * @param granted the sizes that masters see
 * @param reserved held for a waiting ask
 */
public record NodeStatus(
        NodeAddress address,
        NodeState state,
        boolean silent,
        String note,
        String version,
        String partition,
        Map<String, String> attributes,
        Resources capacity,
        Resources granted,
        Resources reserved,
        int containers,
        long changedMillis) {
    /** A node that this manager does not run, and so knows little of. */
    public static NodeStatus bare(
            NodeAddress address, NodeState state, String note, Resources capacity, long changedMillis) {
        return new NodeStatus(
                address,
                state,
                false,
                note,
                "",
                "",
                Map.of(),
                capacity,
                Resources.NONE,
                Resources.NONE,
                0,
                changedMillis);
    }
}
