package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.lifecycle.NodeLifecycle;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeState;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes out a node on which launches fail, before it swallows all new work. An application that fails to launch
 * accuses its node, and takes that back if it fails on another too: then the fault is more likely its own.
 */
final class Quarantine {
    private final NodeRoll roll;
    private final Nodes nodes;
    private final ClusterConfig.Quarantine rules;
    private final Turn turn;

    Quarantine(NodeRoll roll, Nodes nodes, ClusterConfig.Quarantine rules, Turn turn) {
        this.roll = roll;
        this.nodes = nodes;
        this.rules = rules;
        this.turn = turn;
    }

    /** Takes note of how a live container is about to end. */
    void observe(Container container, Exit exit) {
        Application application = container.application;
        Node node = container.node;
        if (exit.status() == 0) {
            acquit(node);
        } else if (Exit.isLaunchFailure(exit.status())) {
            boolean isNew = application.failedOn.add(node);
            if (application.failedOn.size() == 1) {
                accuse(node, application);
            } else if (isNew) {
                application.failedOn.forEach(suspect -> retract(suspect, application));
            }
        } else if (container.info.master() && exit.status() > 0 && application.state == ApplicationState.ACCEPTED) {
            // It died before it could register. That is no accusation until the same master has worked elsewhere.
            application.failedOn.add(node);
        }
    }

    void masterRegistered(Attempt attempt) {
        Set<Node> failedOn = attempt.application.failedOn;
        if (attempt.master != null) {
            acquit(attempt.master.node);
            failedOn.remove(attempt.master.node);
            failedOn.forEach(node -> accuse(node, attempt.application));
            failedOn.clear();
        }
    }

    /** A node comes back with its accusers, so that one more failure takes it out again. */
    void tick() {
        List<Node> inside = quarantined();
        for (int i = 0; i < inside.size(); i++) {
            Node node = inside.get(i);
            if (turn.steadyMillis() - node.changedAt >= rules.duration().toMillis() || i >= mostAtOnce()) {
                nodes.fire(node, NodeLifecycle.Event.PAROLE);
            }
        }
    }

    private void accuse(Node node, Application application) {
        if (node.accusers.size() < rules.applications()) {
            node.accusers = Stream.concat(node.accusers.stream(), Stream.of(application.id))
                    .distinct()
                    .toList();
        }
        if (node.accusers.size() == rules.applications()
                && node.state == NodeState.RUNNING
                && quarantined().size() < mostAtOnce()) {
            nodes.fire(node, NodeLifecycle.Event.QUARANTINE);
            turn.emit(new Effect.Alert(
                    "node-quarantined",
                    node.id.toString(),
                    "Node %s is quarantined for %d s. %s"
                            .formatted(node.id, rules.duration().toSeconds(), node.note())));
        }
    }

    private void retract(Node node, Application application) {
        List<ApplicationKey> before = node.accusers;
        node.accusers = before.stream()
                .filter(accuser -> !accuser.equals(application.id))
                .toList();
        if (node.accusers.size() < before.size() && node.state == NodeState.QUARANTINED) {
            nodes.fire(node, NodeLifecycle.Event.PAROLE);
        }
    }

    /** What was launched before a quarantine began says nothing about the node now. */
    private static void acquit(Node node) {
        if (node.state != NodeState.QUARANTINED && !node.accusers.isEmpty()) {
            node.accusers = List.of();
        }
    }

    private List<Node> quarantined() {
        return roll.outOfService.stream()
                .filter(node -> node.state == NodeState.QUARANTINED)
                .toList();
    }

    private int mostAtOnce() {
        return (int) (rules.maxFraction() * roll.inTouch());
    }
}
