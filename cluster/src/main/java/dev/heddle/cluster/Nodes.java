package dev.heddle.cluster;

import dev.heddle.cluster.lifecycle.ContainerLifecycle;
import dev.heddle.cluster.lifecycle.Lifecycle;
import dev.heddle.cluster.lifecycle.NodeLifecycle;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.Machine;
import dev.heddle.scheduler.Machines;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** The steps of a node's lifecycle, and keeping the scheduler's machines in line with the nodes. */
final class Nodes {
    /** How long a node that is gone stays listed. */
    private static final long MEMORY_MILLIS = Duration.ofDays(1).toMillis();

    private final Machines machines;
    private final NodeRoll nodes;
    private final Roll roll;
    private final Applications applications;
    private final Containers containers;
    private final ResourceTypes types;
    private final Turn turn;

    Nodes(
            Machines machines,
            NodeRoll nodes,
            Roll roll,
            Applications applications,
            Containers containers,
            ResourceTypes types,
            Turn turn) {
        this.types = types;
        this.machines = machines;
        this.nodes = nodes;
        this.roll = roll;
        this.applications = applications;
        this.containers = containers;
        this.turn = turn;
    }

    Node add(Node.Facts facts) {
        return nodes.add(facts, machineAt(facts.address()), types);
    }

    /** Adds a node that an earlier manager knew, and that has not reported to this one. */
    void addLost(NodeAddress address) {
        fire(add(new Node.Facts(address, Resources.NONE, "", null, Map.of())), NodeLifecycle.Event.EXPIRED);
    }

    Machine machineAt(NodeAddress address) {
        return machines.add(address.id().toString(), address.id().host(), address.rack());
    }

    void fire(Node node, NodeLifecycle.Event event) {
        Lifecycle.Move<NodeState, NodeLifecycle.Step> move = NodeLifecycle.TABLE.move(node.state, event);
        if (move.to() == node.state) {
            return;
        }
        nodes.setState(node, move.to());
        node.changedMillis = turn.wallMillis();
        node.changedAt = turn.steadyMillis();
        align(node);
        for (NodeLifecycle.Step step : move.steps()) {
            switch (step) {
                case TELL_MASTERS -> nodes.announce(node);
                case TAKE_BACK_GRANTS -> takeBackGrants(node);
                case END_CONTAINERS -> endContainers(node);
                case END_SESSION -> turn.emit(new Effect.NodeGone(node.id, node.state));
            }
        }
        publish(node);
        // A node that fell ill while it drained is still ill when the drain is cancelled.
        if (node.state == NodeState.RUNNING && node.illness != null) {
            fire(node, NodeLifecycle.Event.FELL_ILL);
        }
    }

    /** Grants do not wait for heartbeats, so without this a dead node would be given work until it expired. */
    void setSilent(Node node, boolean silent) {
        if (node.silent != silent) {
            node.silent = silent;
            node.stale = true;
            align(node);
            if (silent) {
                takeBackGrants(node);
            }
        }
    }

    /** Opens the node's machine on its present terms, or closes it. */
    void align(Node node) {
        if (node.takesWork()) {
            machines.open(node.machine, node.partition, node.capacity(), node.attributes());
        } else {
            machines.close(node.machine);
        }
        if (node.takesWork() || node.state == NodeState.DECOMMISSIONED || node.state == NodeState.SHUTDOWN) {
            nodes.outOfService.remove(node);
        } else {
            nodes.outOfService.add(node);
        }
    }

    void publish(Node node) {
        NodeStatus status = node.status();
        // Nothing says when a reservation ends, so a node that has one is looked at again.
        node.stale = !status.reserved().isNone();
        turn.emit(new Effect.PublishNode(status));
    }

    void tick() {
        List<Node> forgotten = new ArrayList<>();
        for (Node node : nodes.all()) {
            if (node.state.gone() && turn.steadyMillis() - node.changedAt > MEMORY_MILLIS) {
                forgotten.add(node);
            } else if (node.stale || !node.machine.reserved().isNone()) {
                publish(node);
            }
        }
        if (!forgotten.isEmpty()) {
            BitSet numbers = new BitSet();
            for (Node node : forgotten) {
                nodes.remove(node);
                numbers.set(node.number);
                turn.emit(new Effect.ForgetNode(node.id));
            }
            roll.live().forEach(application -> application.visited.andNot(numbers));
        }
    }

    private void takeBackGrants(Node node) {
        node.containers().stream()
                .filter(container -> container.state == ContainerState.GRANTED)
                .toList()
                .forEach(container -> containers.revoke(container, Exit.ABORTED, ""));
    }

    private void endContainers(Node node) {
        String diagnostics = "Container released on a *lost* node: %s is %s.".formatted(node.id, node.state);
        for (Container container : node.containers()) {
            applications.endContainer(
                    container,
                    ContainerLifecycle.Event.NODE_GONE,
                    new Exit(container.info.id(), Exit.ABORTED, diagnostics));
        }
    }
}
