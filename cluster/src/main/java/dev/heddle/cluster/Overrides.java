package dev.heddle.cluster;

import dev.heddle.cluster.lifecycle.NodeLifecycle;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.reason.RefusedException;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Applies what operators have set for nodes: labels, declared resources, attributes and drains. */
final class Overrides {
    private static final int HOLDERS_NAMED = 3;

    private final Scheduler scheduler;
    private final NodeRoll roll;
    private final Nodes nodes;
    private final Roll applications;
    private final Turn turn;
    private Durable.NodeSettings settings;

    Overrides(
            Durable.NodeSettings settings,
            Scheduler scheduler,
            NodeRoll roll,
            Nodes nodes,
            Roll applications,
            Turn turn) {
        this.settings = settings;
        this.scheduler = scheduler;
        this.roll = roll;
        this.nodes = nodes;
        this.applications = applications;
        this.turn = turn;
        scheduler.definePartitions(settings.partitions());
    }

    Durable.NodeSettings settings() {
        return settings;
    }

    void change(UnaryOperator<Durable.NodeSettings> change) {
        Durable.NodeSettings changed = change.apply(settings);
        changed.overrides().forEach((name, override) -> {
            String partition = override.partition();
            if (partition != null
                    && !partition.isEmpty()
                    && !changed.partitions().containsKey(partition)) {
                throw new RefusedException(
                        RefusedException.Code.UNKNOWN_PARTITION,
                        "Node %s cannot have the label '%s', which would not exist. Add it with `yarn rmadmin -addToClusterNodeLabels`."
                                .formatted(name, partition));
            }
        });
        boolean relabelled = !changed.partitions().equals(settings.partitions());
        if (relabelled) {
            scheduler.definePartitions(changed.partitions());
        }
        Set<String> hosts = changed.hostsChangedSince(settings);
        settings = changed;
        turn.store(changed);
        for (Node node : roll.all()) {
            if ((relabelled || hosts.contains(node.id.host())) && resolve(node) && !node.state.gone()) {
                nodes.align(node);
                review(node);
                nodes.publish(node);
            }
        }
    }

    /** Works out what is set for the node, and says whether that has changed. */
    boolean resolve(Node node) {
        NodeOverride ofHost = settings.overrides().getOrDefault(node.id.host(), NodeOverride.NONE);
        NodeOverride override = settings.overrides()
                .getOrDefault(node.id.toString(), NodeOverride.NONE)
                .over(ofHost);
        String claimed = override.partition() != null ? override.partition() : node.reported.partition();
        String partition = claimed != null && settings.partitions().containsKey(claimed) ? claimed : "";
        boolean changed = !override.equals(node.override) || !partition.equals(node.partition);
        node.override = override;
        node.partition = partition;
        return changed;
    }

    void tick() {
        roll.outOfService.stream()
                .filter(node -> node.state == NodeState.DRAINING)
                .toList()
                .forEach(this::review);
    }

    /** Starts, cancels or ends the drain of a node that is in touch. */
    void review(Node node) {
        Long deadline = node.override.drainDeadlineMillis();
        if (deadline == null) {
            nodes.fire(node, NodeLifecycle.Event.CANCEL_DRAIN);
            return;
        }
        String holdUp = holdUp(node);
        node.stale |= !holdUp.equals(node.holdUp);
        node.holdUp = holdUp;
        boolean done = holdUp.isEmpty() || turn.wallMillis() >= deadline;
        nodes.fire(node, done ? NodeLifecycle.Event.DECOMMISSION : NodeLifecycle.Event.DRAIN);
    }

    /** A grant that no agent has seen yet holds it too. So does any application that ran there, for its shuffle files. */
    private String holdUp(Node node) {
        if (node.containerCount > 0) {
            return "It still has %d container%s, of %s."
                    .formatted(
                            node.containerCount,
                            node.containerCount == 1 ? "" : "s",
                            some(node.containers().stream()
                                    .map(container -> container.application)
                                    .distinct()));
        }
        String holders = some(applications.live().stream()
                .filter(application -> !application.state.ended() && application.visited.get(node.number)));
        return holders.isEmpty() ? "" : "It may hold shuffle files of %s.".formatted(holders);
    }

    private static String some(Stream<Application> holders) {
        List<String> ids = holders.limit(HOLDERS_NAMED + 1)
                .map(holder -> holder.id.toString())
                .toList();
        return ids.size() > HOLDERS_NAMED
                ? String.join(", ", ids.subList(0, HOLDERS_NAMED)) + " and more"
                : String.join(", ", ids);
    }
}
