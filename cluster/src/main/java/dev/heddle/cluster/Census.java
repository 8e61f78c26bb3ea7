package dev.heddle.cluster;

import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.NodeAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps the stored list of nodes, and after a start gives up on those of it that never report. */
final class Census {
    /** The list is stored whole, so a change waits one second more for each so many nodes. */
    private static final int NODES_PER_SECOND = 2_000;

    private final NodeRoll roll;
    private final Nodes nodes;
    private final Turn turn;
    private final Map<NodeKey, NodeAddress> absent = new LinkedHashMap<>();
    private long beganAt;
    private long storedVersion;
    private long nextStoreAt = Long.MIN_VALUE;

    Census(NodeRoll roll, Nodes nodes, Turn turn) {
        this.roll = roll;
        this.nodes = nodes;
        this.turn = turn;
    }

    void begin(Durable.Census stored) {
        stored.nodes().forEach(address -> absent.put(address.id(), address));
        beganAt = turn.steadyMillis();
    }

    /** Nobody knows what ran on these nodes, so all that masters can be told is that they are lost. */
    void expireAbsent(long limitMillis) {
        if (!absent.isEmpty() && turn.steadyMillis() - beganAt >= limitMillis) {
            dropThoseKnown();
            absent.values().forEach(nodes::addLost);
            absent.clear();
        }
    }

    void store() {
        if (roll.membershipVersion() != storedVersion && turn.steadyMillis() >= nextStoreAt) {
            dropThoseKnown();
            List<NodeAddress> addresses = Stream.concat(
                            absent.values().stream(),
                            roll.all().stream()
                                    .filter(node -> !node.state.gone())
                                    .map(node -> node.reported.address()))
                    .toList();
            storedVersion = roll.membershipVersion();
            nextStoreAt = turn.steadyMillis() + 1000L * addresses.size() / NODES_PER_SECOND;
            turn.store(new Durable.Census(addresses));
        }
    }

    private void dropThoseKnown() {
        absent.keySet().removeIf(id -> roll.find(id) != null);
    }
}
