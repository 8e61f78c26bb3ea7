package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.Machine;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node: what its agent has said, what operators have set, and what runs there. */
final class Node {
    /** Small and dense, so that an application can keep the nodes that it has used in a bit set. */
    final int number;

    final NodeKey id;

    /** Applications whose launches have failed here since one last succeeded. */
    List<ApplicationKey> accusers = List.of();

    Machine machine;
    Facts reported;
    NodeOverride override = NodeOverride.NONE;

    /** The operator's, or else the agent's if that label exists. */
    String partition = "";

    /** The sum of its containers' sizes, and their number. */
    final Tally granted;

    int containerCount;
    NodeState state = NodeState.RUNNING;
    long changedMillis;

    /** Steady time of the last change of state. */
    long changedAt;

    /** Its agent's complaint; null while it is healthy. */
    @Nullable
    String illness;

    /** What its agent reports while it is healthy, such as an upload that fails. */
    String remark = "";

    /** Whether its agent has missed several heartbeats. */
    boolean silent;

    /** Whether its agent has ever registered with this manager. */
    boolean hasRegistered;

    /** What holds up its drain. */
    String holdUp = "";

    /** Whether what is published of it is out of date. */
    boolean stale;

    /** Its place among the changes that masters are told of; zero for none. */
    long bulletin;

    /** What an agent says of its node when it registers. */
    record Facts(
            NodeAddress address,
            Resources capacity,
            String version,
            @Nullable String partition,
            Map<String, String> attributes) {}

    Node(int number, Facts reported, Machine machine, ResourceTypes types) {
        this.granted = new Tally(types);
        this.number = number;
        this.id = reported.address().id();
        this.reported = reported;
        this.machine = machine;
    }

    static Node of(Machine machine) {
        return Objects.requireNonNull(machine.owner(Node.class));
    }

    /** Those that have not ended, as a copy. */
    List<Container> containers() {
        return machine.grants().stream()
                .map(Container::of)
                .filter(Objects::nonNull)
                .toList();
    }

    boolean takesWork() {
        return state == NodeState.RUNNING && !silent;
    }

    Resources capacity() {
        return Objects.requireNonNullElse(override.capacity(), reported.capacity());
    }

    Map<String, String> attributes() {
        if (override.attributes().isEmpty()) {
            return reported.attributes();
        }
        SortedMap<String, String> attributes = new TreeMap<>(reported.attributes());
        attributes.putAll(override.attributes());
        return Collections.unmodifiableSortedMap(attributes);
    }

    /** What its state alone does not say. */
    String note() {
        return switch (state) {
            case RUNNING -> silent ? "Its agent has missed several heartbeats." : remark;
            case UNHEALTHY -> Objects.requireNonNullElse(illness, "");
            case QUARANTINED ->
                "Launches have failed here for %s. It will be tried again."
                        .formatted(
                                accusers.stream().map(ApplicationKey::toString).collect(Collectors.joining(", ")));
            case DRAINING -> holdUp;
            case DECOMMISSIONED, LOST, SHUTDOWN -> "";
        };
    }

    NodeStatus status() {
        return new NodeStatus(
                reported.address(),
                state,
                silent && !state.gone(),
                note(),
                reported.version(),
                partition,
                attributes(),
                capacity(),
                granted.value(),
                machine.reserved(),
                containerCount,
                changedMillis);
    }
}
