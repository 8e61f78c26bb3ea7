package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.lifecycle.ContainerLifecycle;
import dev.heddle.cluster.lifecycle.NodeLifecycle;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What agents say to the cluster. */
final class Agents {
    private final Scheduler scheduler;
    private final NodeRoll roll;
    private final Nodes nodes;
    private final Overrides overrides;
    private final Quarantine quarantine;
    private final Recovery recovery;
    private final Roll applicationRoll;
    private final Applications applications;
    private final Containers containers;
    private final ResourceTypes types;
    private final Turn turn;

    Agents(
            Scheduler scheduler,
            NodeRoll roll,
            Nodes nodes,
            Overrides overrides,
            Quarantine quarantine,
            Recovery recovery,
            Roll applicationRoll,
            Applications applications,
            Containers containers,
            ResourceTypes types,
            Turn turn) {
        this.scheduler = scheduler;
        this.roll = roll;
        this.nodes = nodes;
        this.overrides = overrides;
        this.quarantine = quarantine;
        this.recovery = recovery;
        this.applicationRoll = applicationRoll;
        this.applications = applications;
        this.containers = containers;
        this.types = types;
        this.turn = turn;
    }

    void register(Command.RegisterNode call) {
        NodeKey id = call.address().id();
        checkSize(id, call.capacity());
        Node.Facts facts =
                new Node.Facts(call.address(), call.capacity(), call.version(), call.partition(), call.attributes());
        Node known = roll.find(id);
        Node node = known == null ? nodes.add(facts) : renew(known, facts);
        overrides.resolve(node);
        nodes.fire(node, NodeLifecycle.Event.REGISTERED);
        nodes.align(node);
        if (!node.hasRegistered) {
            node.hasRegistered = true;
            node.changedMillis = turn.wallMillis();
            // Only here: masters have been told of the end of all that a node which was lost still runs.
            recovery.adopt(node, call);
        }
        reconcile(node, call);
        overrides.review(node);
        nodes.publish(node);
    }

    void news(Command.NodeNews news) {
        Node node = roll.inTouch(news.node());
        nodes.setSilent(node, false);
        for (int i = 0; i < news.started().size(); i++) {
            started(node, news.started().get(i));
        }
        for (int i = 0; i < news.exited().size(); i++) {
            exited(node, news.exited().get(i));
        }
    }

    void health(Command.NodeHealth health) {
        Node node = roll.inTouch(health.node());
        node.illness = health.healthy() ? null : health.report();
        node.remark = health.healthy() ? health.report() : "";
        node.stale = true;
        nodes.fire(node, health.healthy() ? NodeLifecycle.Event.RECOVERED : NodeLifecycle.Event.FELL_ILL);
    }

    /** Fires an event that takes a node out. One that is unknown has nothing to lose. */
    void leave(NodeKey id, NodeLifecycle.Event event) {
        Node node = roll.find(id);
        if (node != null && (!node.state.gone() || event == NodeLifecycle.Event.DECOMMISSION)) {
            nodes.fire(node, event);
        }
    }

    private void checkSize(NodeKey id, Resources capacity) {
        Resources minimum = scheduler.tuning().sizing().minimum();
        if (capacity.memoryMib() < minimum.memoryMib() || capacity.milliCores() < minimum.milliCores()) {
            throw new RefusedException(
                    RefusedException.Code.NODE_TOO_SMALL,
                    "Node %s has %s, which is less than the smallest container, %s. Raise yarn.nodemanager.resource.*, or lower yarn.scheduler.minimum-allocation-*."
                            .formatted(id, types.describe(capacity), types.describe(minimum)));
        }
    }

    /** A machine cannot change its rack, so a new rack counts once the node holds nothing. */
    private Node renew(Node node, Node.Facts facts) {
        boolean moved = !node.machine.rack().equals(facts.address().rack());
        if (moved && node.containerCount == 0) {
            scheduler.machines().close(node.machine);
            roll.replaceMachine(node, nodes.machineAt(facts.address()));
        }
        if (node.state.gone()) {
            node.illness = null;
            node.remark = "";
            node.accusers = List.of();
        }
        node.reported = facts;
        node.silent = false;
        return node;
    }

    private void reconcile(Node node, Command.RegisterNode call) {
        Set<ContainerKey> listed = new HashSet<>();
        for (ContainerInfo info : call.running()) {
            listed.add(info.id());
            started(node, info.id());
        }
        call.exited().forEach(exit -> exited(node, exit));
        for (Container container : node.containers()) {
            if (container.state == ContainerState.RUNNING && !listed.contains(container.info.id())) {
                applications.endContainer(
                        container,
                        ContainerLifecycle.Event.NODE_GONE,
                        new Exit(container.info.id(), Exit.ABORTED, "Its agent restarted, and no longer has it."));
            }
        }
        for (ApplicationKey id : call.applications()) {
            Application application = applicationRoll.findLive(id);
            if (application != null) {
                application.visited.set(node.number);
            } else {
                turn.emit(new Effect.CleanUp(node.id, id));
            }
        }
    }

    private void started(Node node, ContainerKey id) {
        Container container = containers.find(id);
        if (container != null && container.node == node) {
            containers.fire(container, ContainerLifecycle.Event.STARTED);
            if (container.earlyResize != null) {
                turn.emit(container.earlyResize);
                container.earlyResize = null;
            }
        } else {
            turn.emit(new Effect.StopContainer(node.id, id));
            cleanUpIfEnded(node, id.application());
        }
    }

    private void exited(Node node, Exit exit) {
        Container container = containers.find(exit.container());
        if (container != null && container.node == node) {
            if (container.state != ContainerState.ENDED) {
                quarantine.observe(container, exit);
                if (exit.status() == Exit.PREEMPTED) {
                    container.application.meter.countPreemption(container.info, turn.wallMillis());
                }
            }
            applications.endContainer(container, ContainerLifecycle.Event.EXITED, exit);
        } else if (!recovery.awaitsMaster(exit.container())) {
            turn.emit(new Effect.AcknowledgeExit(node.id, exit.container()));
            cleanUpIfEnded(node, exit.container().application());
        }
    }

    /** A launch that lost its race with the application's end has made its folders again. */
    private void cleanUpIfEnded(Node node, ApplicationKey id) {
        if (applicationRoll.findLive(id) == null) {
            turn.emit(new Effect.CleanUp(node.id, id));
        }
    }
}
