package dev.heddle.cluster;

import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.lifecycle.NodeLifecycle;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.scheduler.Scheduler;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Ends what has been silent or unused for too long: nodes, masters, grants and applications past their lifetime. */
final class Expiry {
    /** Ticks that are further apart than this mean that the manager itself stood still. */
    private static final long PAUSE_MILLIS = 5000;

    /** When at least this many nodes, and more than this fraction, are silent, the fault is likely on the manager's side. */
    private static final int MANY_NODES = 5;

    private static final double MANY_FRACTION = 1 / 3.0;

    /** Every limit is then this many times as long. */
    private static final int SLOWDOWN = 3;

    /** How long a master waits for a node that is not suspect. */
    private static final long AVOIDANCE_MILLIS = 30_000;

    private final Scheduler scheduler;
    private final Roll roll;
    private final NodeRoll nodeRoll;
    private final Applications applications;
    private final Containers containers;
    private final Nodes nodes;
    private final Census census;
    private final ClusterConfig config;
    private final Turn turn;

    private @Nullable Long lastTickAt;
    private long suspendedUntil = Long.MIN_VALUE;
    private int slowdown = 1;

    Expiry(
            Scheduler scheduler,
            Roll roll,
            NodeRoll nodeRoll,
            Applications applications,
            Containers containers,
            Nodes nodes,
            Census census,
            ClusterConfig config,
            Turn turn) {
        this.scheduler = scheduler;
        this.roll = roll;
        this.nodeRoll = nodeRoll;
        this.applications = applications;
        this.containers = containers;
        this.nodes = nodes;
        this.census = census;
        this.config = config;
        this.turn = turn;
    }

    void tick(Map<NodeKey, Long> silentMillis) {
        notePause();
        boolean suspended = turn.steadyMillis() < suspendedUntil;
        for (Node node : List.copyOf(nodeRoll.outOfService)) {
            if (!node.state.gone() && !silentMillis.containsKey(node.id)) {
                nodes.setSilent(node, false);
            }
        }
        if (!silentMillis.isEmpty() || slowdown > 1) {
            expireNodes(silentMillis, suspended);
        }
        if (!suspended) {
            census.expireAbsent(slowdown * config.nodeExpiry().toMillis());
        }
        for (Application application : List.copyOf(roll.live())) {
            long deadline = application.record.deadlineMillis();
            if (deadline != 0 && turn.wallMillis() >= deadline && !application.state.ended()) {
                applications.kill(
                        application,
                        "It has outlived its lifetime of %d s. Give it a longer one, within its queue's maximum."
                                .formatted((deadline - application.record.submittedMillis()) / 1000));
            } else if (!suspended) {
                expireGrants(application);
                expireMaster(application.attempt());
            }
        }
    }

    /** Nobody could be heard during a pause, so everybody gets as long again. */
    private void notePause() {
        long now = turn.steadyMillis();
        long gap = lastTickAt == null ? 0 : now - lastTickAt;
        lastTickAt = now;
        if (gap > PAUSE_MILLIS) {
            long grace = Math.min(gap, config.nodeExpiry().toMillis());
            suspendedUntil = Math.max(suspendedUntil, now + grace);
            turn.emit(new Effect.Alert(
                    "manager-paused",
                    "",
                    "The manager stood still for %d s. Nothing expires in the next %d s."
                            .formatted(gap / 1000, grace / 1000)));
        }
    }

    private void expireNodes(Map<NodeKey, Long> silentMillis, boolean suspended) {
        // In the roll's order, because the map's may differ from run to run.
        List<Node> silent = nodeRoll.all().stream()
                .filter(node -> !node.state.gone() && silentMillis.containsKey(node.id))
                .toList();
        boolean many = silent.size() >= MANY_NODES && silent.size() > MANY_FRACTION * nodeRoll.inTouch();
        if (many && slowdown == 1 && !suspended) {
            turn.emit(new Effect.Alert(
                    "many-nodes-silent",
                    "",
                    "%d of %d nodes are silent at once. Their work is kept for %d s instead of %d s; check the manager's network."
                            .formatted(
                                    silent.size(),
                                    nodeRoll.inTouch(),
                                    SLOWDOWN * config.nodeExpiry().toSeconds(),
                                    config.nodeExpiry().toSeconds())));
        }
        slowdown = many ? SLOWDOWN : 1;
        for (Node node : silent) {
            if (!suspended
                    && silentMillis.getOrDefault(node.id, 0L)
                            >= slowdown * config.nodeExpiry().toMillis()) {
                nodes.fire(node, NodeLifecycle.Event.EXPIRED);
            } else {
                nodes.setSilent(node, true);
            }
        }
    }

    private void expireGrants(Application application) {
        if (turn.steadyMillis() < application.grantsExpireAt) {
            return;
        }
        application.grantsExpireAt = Long.MAX_VALUE;
        for (Container container : application.containers.live()) {
            if (container.state == ContainerState.DELIVERED && !container.info.master()) {
                long expiresAt = container.deliveredAt + config.grantExpiry().toMillis();
                if (turn.steadyMillis() < expiresAt || container.node.silent) {
                    application.grantsExpireAt = Math.min(application.grantsExpireAt, expiresAt);
                } else {
                    containers.revoke(
                            container,
                            Exit.ABORTED,
                            "Container expired since it was unused: its master did not start it within %d s."
                                    .formatted(config.grantExpiry().toSeconds()));
                }
            }
        }
    }

    private void expireMaster(Attempt attempt) {
        Application application = attempt.application;
        long silence = turn.steadyMillis() - attempt.heardAt;
        ContainerInfo placed = attempt.record.master();
        if (attempt.state() == AttemptState.SCHEDULED) {
            if (turn.steadyMillis() - attempt.beganAt >= AVOIDANCE_MILLIS) {
                scheduler.stopAvoiding(application.applicant());
            }
        } else if (placed != null
                && attempt.master == null
                && silence >= slowdown * config.nodeExpiry().toMillis()) {
            applications.masterExited(
                    attempt,
                    new Exit(
                            placed.id(),
                            Exit.ABORTED,
                            "Neither it nor its node has reported since the manager started."));
        } else if (silence >= slowdown * config.masterExpiry().toMillis()) {
            // Its silence is its node's fault if that is silent too.
            boolean counts = attempt.master == null || !attempt.master.node.silent;
            if (attempt.master != null) {
                application.failedOn.add(attempt.master.node);
            }
            applications.masterGone(
                    attempt,
                    Exit.KILLED_BY_MANAGER,
                    "The master of %s timed out: it was silent for %d s (yarn.am.liveness-monitor.expiry-interval-ms)."
                            .formatted(attempt.id, silence / 1000),
                    counts);
        }
    }
}
