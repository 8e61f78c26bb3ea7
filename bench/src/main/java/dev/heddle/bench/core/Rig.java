package dev.heddle.bench.core;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.ClusterConfig;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.Time;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.Submission;
import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.util.List;
import java.util.Map;

/** A cluster of equal nodes with unmanaged masters, and a clock that moves when told to. */
final class Rig {
    static final Resources NODE = Resources.ofMibAndCores(128 * 1024, 32);
    static final Tuning.Sizing SIZING =
            new Tuning.Sizing(Resources.of(1, 1), Resources.of(1, 1), new Governed<>(NODE, ""));
    static final Command SETTLE = new Command.Settle();
    static final Command TICK = new Command.Tick(Map.of());

    private final Cluster cluster;
    private Time now = new Time(0, 0);
    private int applications;

    Rig(int nodes, QueuePlan plan) {
        cluster = new Cluster(
                ClusterConfig.faultless(ResourceTypes.STANDARD), plan, Durable.NodeSettings.NONE, Workers.NONE);
        for (int node = 0; node < nodes; node++) {
            NodeAddress address = new NodeAddress(new NodeKey("node" + node, 8041), 8042, "/rack" + node / 40);
            apply(new Command.RegisterNode(address, NODE, "", null, Map.of(), List.of(), List.of(), List.of()));
        }
    }

    List<Effect> apply(Command command) {
        return cluster.apply(command, now);
    }

    long millis() {
        return now.steadyMillis();
    }

    void advance(long millis) {
        now = new Time(millis() + millis, millis() + millis);
    }

    /** Submits and registers an application. They are numbered from zero. */
    AttemptKey start(String user, String queue) {
        ApplicationKey id = new ApplicationKey(1, applications++);
        apply(new Command.Submit(new Caller(user, List.of(), true), Submission.unmanaged(id, user, queue)));
        apply(new Command.RegisterMaster(id.attempt(1), new MasterAddress("", -1, "")));
        return id.attempt(1);
    }

    void ask(AttemptKey attempt, List<AskRow> rows) {
        apply(new Command.Allocate(attempt, 0, rows, List.of(), List.of(), List.of()));
    }

    Effect.Delivery collect(AttemptKey attempt) {
        return (Effect.Delivery) apply(new Command.Collect(attempt)).get(0);
    }

    void exit(ContainerInfo container) {
        apply(new Command.NodeNews(container.node().id(), List.of(), List.of(new Exit(container.id(), 0, ""))));
    }

    /** Ticks, and gives the books of the whole cluster. */
    QueueStatus.Usage tick() {
        List<Effect> effects = apply(TICK);
        return ((Effect.PublishQueues) effects.get(effects.size() - 1))
                .root()
                .usage()
                .get(0);
    }
}
