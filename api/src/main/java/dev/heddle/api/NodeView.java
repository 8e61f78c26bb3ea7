package dev.heddle.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One node.
 *
 * @param id {@code host:port}
 * @param partition its label; empty if it has none
 * @param note why it is unhealthy or quarantined, what holds up its drain, or what else its agent reports; empty when all is well
 * @param version the agent's
 * @param reserved held for an ask that waits for more room here
 * @param drainDeadlineMillis when a draining node leaves, whatever it still holds; null if it has no such time
 * @param measured the memory and cores that its containers really use; null if its agent does not say
 * @param cluster its cluster, in a view over several; else null
 */
public record NodeView(
        String id,
        String httpAddress,
        String rack,
        String partition,
        State state,
        String note,
        String version,
        long lastContactAtMillis,
        int containers,
        Size capacity,
        Size used,
        Size reserved,
        @Nullable Long drainDeadlineMillis,
        Map<String, String> attributes,
        @Nullable Size measured,
        @Nullable String cluster) {

    /** As one of several clusters' nodes. */
    public NodeView in(String owner) {
        return new NodeView(
                id,
                httpAddress,
                rack,
                partition,
                state,
                note,
                version,
                lastContactAtMillis,
                containers,
                capacity,
                used,
                reserved,
                drainDeadlineMillis,
                attributes,
                measured,
                owner);
    }

    public String host() {
        return id.substring(0, id.lastIndexOf(':'));
    }

    /** Whether a node takes work, and if not, why. */
    public enum State {
        RUNNING,
        UNHEALTHY,
        /** Out for a while, because launches fail on it. */
        QUARANTINED,
        DRAINING,
        DECOMMISSIONED,
        LOST,
        SHUTDOWN;

        /** Whether the node has left, and is only remembered. */
        public boolean isGone() {
            return this == DECOMMISSIONED || this == LOST || this == SHUTDOWN;
        }
    }
}
