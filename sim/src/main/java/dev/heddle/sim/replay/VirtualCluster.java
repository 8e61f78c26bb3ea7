package dev.heddle.sim.replay;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.ClusterConfig;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.Time;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.view.Survey;
import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.trace.Job;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The core, its nodes, and a clock that jumps from one event to the next. Nothing in it fails or falls silent. */
public final class VirtualCluster {

    private static final int NODES_IN_A_RACK = 40;

    private record Event(long atMillis, long serial, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atMillis != other.atMillis
                    ? Long.compare(atMillis, other.atMillis)
                    : Long.compare(serial, other.serial);
        }
    }

    private final Cluster cluster;
    private final Consumer<Effect> listener;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private Time now = new Time(0, 0);
    private long serial;

    /** The listener must not apply commands itself. It can do so {@link #after} no time. */
    VirtualCluster(Setup setup, Consumer<Effect> listener) {
        this.listener = listener;
        cluster =
                new Cluster(ClusterConfig.faultless(Job.TYPES), setup.plan(), Durable.NodeSettings.NONE, Workers.NONE);
        for (int node = 0; node < setup.nodes(); node++) {
            cluster.apply(registration(node, setup.nodeSize()), now);
        }
    }

    /** A setup's own nodes have the numbers from zero. */
    public static NodeKey node(int number) {
        return new NodeKey("node" + number, 1);
    }

    public static Command registration(int number, Resources size) {
        NodeAddress address = new NodeAddress(node(number), 1, "/rack" + number / NODES_IN_A_RACK);
        return new Command.RegisterNode(address, size, "", null, Map.of(), List.of(), List.of(), List.of());
    }

    public Survey survey() {
        return cluster.survey("", now);
    }

    public long millis() {
        return now.steadyMillis();
    }

    public void after(long millis, Runnable action) {
        events.add(new Event(millis() + millis, serial++, action));
    }

    /** Runs all that is due at the next moment, and then lets the core grant. */
    void advance() {
        long next = events.element().atMillis();
        now = new Time(next, next);
        while (!events.isEmpty() && events.element().atMillis() == next) {
            events.remove().action().run();
        }
        apply(new Command.Settle());
    }

    public List<Effect> apply(Command command) {
        List<Effect> effects = cluster.apply(command, now);
        effects.forEach(listener);
        return effects;
    }

    void exit(ContainerInfo container) {
        apply(new Command.NodeNews(container.node().id(), List.of(), List.of(new Exit(container.id(), 0, ""))));
    }

    String why(ApplicationKey application) {
        return cluster.why(application, now).stream()
                .map(reason -> reason.message(Job.TYPES))
                .collect(Collectors.joining(" "));
    }
}
