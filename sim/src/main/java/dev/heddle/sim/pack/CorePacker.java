package dev.heddle.sim.pack;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.ClusterConfig;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.Time;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.Submission;
import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.ask.Constraint;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Job;
import java.util.List;
import java.util.Map;

/** Heddle's own core. Each pod is one ask, which is cancelled unless it is granted at once. */
public final class CorePacker implements Packer {
    private static final String MODEL = "model";
    private static final Time NOW = new Time(0, 0);
    private static final AttemptKey ATTEMPT = new ApplicationKey(1, 1).attempt(1);

    private final Cluster cluster;
    private long pods;

    public CorePacker(List<GpuNode> nodes, Workers workers) {
        cluster = new Cluster(
                ClusterConfig.faultless(Job.TYPES),
                Setup.withOneQueue(0, Job.TYPES.unlimited()).plan(),
                Durable.NodeSettings.NONE,
                workers);
        for (int i = 0; i < nodes.size(); i++) {
            GpuNode node = nodes.get(i);
            NodeAddress address = new NodeAddress(new NodeKey("node" + i, 1), 1, "/rack");
            apply(new Command.RegisterNode(
                    address, node.size(), "", null, Map.of(MODEL, node.model()), List.of(), List.of(), List.of()));
        }
        apply(new Command.Submit(
                new Caller(Job.ANONYMOUS, List.of(), true),
                Submission.unmanaged(ATTEMPT.application(), Job.ANONYMOUS, "")));
        apply(new Command.RegisterMaster(ATTEMPT, new MasterAddress("", -1, "")));
    }

    @Override
    public boolean place(Pod pod) {
        AskKey key = new AskKey(0, pods++);
        ask(key, pod, 1);
        apply(new Command.Settle());
        boolean placed = apply(new Command.Collect(ATTEMPT)).stream()
                .anyMatch(effect -> effect instanceof Effect.Delivery delivery
                        && !delivery.granted().isEmpty());
        ask(key, pod, 0);
        return placed;
    }

    private void ask(AskKey key, Pod pod, int count) {
        Constraint models = pod.models().isEmpty()
                ? null
                : new Constraint.Any(pod.models().stream()
                        .<Constraint>map(model -> new Constraint.Attribute(MODEL, model, true))
                        .toList());
        AskRow row = new AskRow(key, AskRow.ANYWHERE, pod.size(), count, true, null, List.of(), models);
        apply(new Command.Allocate(ATTEMPT, 0, List.of(row), List.of(), List.of(), List.of()));
    }

    private List<Effect> apply(Command command) {
        return cluster.apply(command, NOW);
    }
}
