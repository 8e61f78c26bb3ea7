package dev.heddle.sim.replay;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.ClusterConfig;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.view.Survey;
import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.sim.trace.Job;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The core and its nodes, under virtual time. Nothing in it fails or falls silent. */
public final class VirtualCluster {

    private static final int NODES_IN_A_RACK = 40;

    private final Cluster cluster;
    private final Agenda agenda;
    private final int number;
    private final String name;
    private final BiConsumer<VirtualCluster, Effect> listener;

    /**
     * Its number among a site's clusters is its epoch too.
     *
     * @param listener must not apply commands itself. It can do so {@link #after} no time.
     */
    VirtualCluster(Setup setup, int number, Agenda agenda, BiConsumer<VirtualCluster, Effect> listener) {
        this.number = number;
        this.agenda = agenda;
        this.listener = listener;
        name = "cluster" + number;
        cluster = new Cluster(
                ClusterConfig.faultless(Job.TYPES).withEpoch(number),
                setup.plan(),
                Durable.NodeSettings.NONE,
                Workers.NONE);
        for (int node = 0; node < setup.nodes(); node++) {
            cluster.apply(registration(number * setup.nodes() + node, setup.nodeSize()), agenda.now());
        }
    }

    /** The first cluster's own nodes have the numbers from zero. */
    public static NodeKey node(int number) {
        return new NodeKey("node" + number, 1);
    }

    public static Command registration(int number, Resources size) {
        NodeAddress address = new NodeAddress(node(number), 1, "/rack" + number / NODES_IN_A_RACK);
        return new Command.RegisterNode(address, size, "", null, Map.of(), List.of(), List.of(), List.of());
    }

    public String name() {
        return name;
    }

    public EpochRange epochs() {
        return new EpochRange(number, 1);
    }

    boolean granted(ContainerKey container) {
        return container.epoch() == number;
    }

    public QueueStatus queues() {
        return cluster.queues();
    }

    public Survey survey() {
        return cluster.survey("", agenda.now());
    }

    public long millis() {
        return agenda.now().steadyMillis();
    }

    public void after(long millis, Runnable action) {
        agenda.after(millis, action);
    }

    public List<Effect> apply(Command command) {
        List<Effect> effects = cluster.apply(command, agenda.now());
        for (int i = 0; i < effects.size(); i++) {
            listener.accept(this, effects.get(i));
        }
        return effects;
    }

    void exit(ContainerInfo container) {
        apply(new Command.NodeNews(container.node().id(), List.of(), List.of(new Exit(container.id(), 0, ""))));
    }

    String why(ApplicationKey application) {
        return cluster.why(application, agenda.now()).stream()
                .map(reason -> reason.message(Job.TYPES))
                .collect(Collectors.joining(" "));
    }
}
