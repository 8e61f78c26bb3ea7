package dev.heddle.sim.elastic;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.autoscale.group.DemandPolicy;
import dev.heddle.autoscale.group.Goal;
import dev.heddle.autoscale.group.Member;
import dev.heddle.autoscale.group.Steps;
import dev.heddle.autoscale.group.TargetTracking;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.view.Survey;
import dev.heddle.sim.replay.Playback;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A policy, as the simulation drives it. */
sealed interface Steering {
    /** Between the core's ticks, which cost as much as there are jobs. Only the core's own drain needs them often. */
    default long tickMillis(int liveJobs) {
        return Math.max(60_000, 5_000L * (liveJobs - 100));
    }

    /** Is called each {@link Contest#ROUND}. */
    void steer(Pool pool, Playback playback);

    /** Heddle's own. Its nodes leave when the core's drain lets them. */
    record ByDemand(DemandPolicy policy, Bounds bounds) implements Steering {
        @Override
        public long tickMillis(int liveJobs) {
            return Contest.ROUND.toMillis();
        }

        @Override
        public void steer(Pool pool, Playback playback) {
            Survey survey = playback.cluster().survey();
            Map<NodeKey, Double> costs = new HashMap<>();
            survey.nodes().forEach(node -> costs.put(node.node(), DemandPolicy.costOfDraining(node)));
            List<Member> members = pool.machines().stream()
                    .map(machine ->
                            new Member(machine.node.host(), machine.state, costs.getOrDefault(machine.node, 0.0)))
                    .toList();
            Goal goal = policy.goal(
                    survey.load(),
                    survey.nodes().stream().filter(Survey.Holding::takesWork).toList(),
                    Member.count(members, Member.State.STARTING),
                    playback.cluster().millis());
            pool.take(Steps.toward(goal, bounds, members), Member.State.RETIRING);
        }
    }

    /**
     * Tracks the mean CPU of the nodes that are ready, draining ones included, and drains the oldest. They leave as soon as
     * their containers and the output that is still needed are gone, which is sooner than a manager could know.
     */
    record ByCpu(TargetTracking policy, Cloud cloud, long sampleMillis) implements Steering {
        @Override
        public void steer(Pool pool, Playback playback) {
            pool.machines().stream()
                    .filter(machine -> machine.state == Member.State.LEAVING
                            && machine.containers == 0
                            && !playback.needsOutputOn(machine.node))
                    .toList()
                    .forEach(machine -> playback.cluster().apply(new Command.Decommission(machine.node)));
            if (playback.cluster().millis() % sampleMillis < Contest.ROUND.toMillis()) {
                sample(pool);
            }
        }

        private void sample(Pool pool) {

            List<Member> members = pool.machines().stream()
                    .map(machine -> new Member(machine.node.host(), machine.state, (double) machine.askedAt))
                    .toList();
            int ready = members.size() - Member.count(members, Member.State.STARTING);
            pool.take(Steps.toward(policy.sample(pool.busy(), ready), cloud.bounds(), members), Member.State.LEAVING);
        }
    }

    record Fixed() implements Steering {
        @Override
        public void steer(Pool pool, Playback playback) {}
    }
}
