package dev.heddle.cluster.model;

import dev.heddle.scheduler.resource.Resources;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What an operator has set for a node, which wins over what its agent says. Null leaves it to the agent.
 *
 * @param drainDeadlineMillis set while the node is to drain or stay out: when it leaves, whatever it still holds
 */
public record NodeOverride(
        @Nullable String partition,
        @Nullable Resources capacity,
        Map<String, String> attributes,
        @Nullable Long drainDeadlineMillis) {
    public static final NodeOverride NONE = new NodeOverride(null, null, Map.of(), null);

    public NodeOverride {
        attributes = Collections.unmodifiableSortedMap(new TreeMap<>(attributes));
    }

    public NodeOverride withPartition(@Nullable String value) {
        return new NodeOverride(value, capacity, attributes, drainDeadlineMillis);
    }

    public NodeOverride withCapacity(@Nullable Resources value) {
        return new NodeOverride(partition, value, attributes, drainDeadlineMillis);
    }

    public NodeOverride withAttributes(Map<String, String> value) {
        return new NodeOverride(partition, capacity, value, drainDeadlineMillis);
    }

    public NodeOverride withDrainDeadline(@Nullable Long value) {
        return new NodeOverride(partition, capacity, attributes, value);
    }

    /** This, and the other's values where this has none. */
    public NodeOverride over(NodeOverride other) {
        Map<String, String> both = new TreeMap<>(other.attributes);
        both.putAll(attributes);
        return new NodeOverride(
                partition != null ? partition : other.partition,
                capacity != null ? capacity : other.capacity,
                both,
                drainDeadlineMillis != null ? drainDeadlineMillis : other.drainDeadlineMillis);
    }
}
