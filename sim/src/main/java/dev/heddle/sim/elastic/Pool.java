package dev.heddle.sim.elastic;

import static java.util.Objects.requireNonNull;

import dev.heddle.autoscale.group.Member;
import dev.heddle.autoscale.group.Steps;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.sim.replay.VirtualCluster;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The machines of a simulated group, and the commands that bring them into the core and drain them. */
final class Pool {
    private final Cloud cloud;
    private final VirtualCluster cluster;
    private final Map<String, Machine> machines = new LinkedHashMap<>();

    /** The core remembers a node for a day, so names are used again. */
    private final BitSet numbers = new BitSet();

    private final List<String> gone = new ArrayList<>();
    private double load;
    private long busyMilliCores;
    int started;
    int recalled;

    static final class Machine {
        final int number;
        final NodeKey node;
        final long askedAt;
        Member.State state;
        int containers;

        private Machine(int number, long askedAt, Member.State state) {
            this.number = number;
            this.askedAt = askedAt;
            this.state = state;
            node = VirtualCluster.node(number);
        }
    }

    Pool(Cloud cloud, VirtualCluster cluster) {
        this.cloud = cloud;
        this.cluster = cluster;
        for (int i = 0; i < cloud.start().nodes(); i++) {
            enter(Member.State.SERVING);
        }
    }

    Collection<Machine> machines() {
        return machines.values();
    }

    /** {@code drainsAs} is what a retired machine becomes. */
    void take(Steps steps, Member.State drainsAs) {
        steps.recall().forEach(id -> get(id).state = Member.State.SERVING);
        steps.retire().forEach(id -> get(id).state = drainsAs);
        recalled += steps.recall().size();
        started += steps.add();
        if (!steps.recall().isEmpty() || !steps.retire().isEmpty() || !gone.isEmpty()) {
            List<String> cleared =
                    Stream.concat(gone.stream(), steps.recall().stream()).toList();
            gone.clear();
            cluster.apply(new Command.ChangeNodes(settings -> changed(settings, cleared, steps.retire())));
        }
        for (int i = 0; i < steps.add(); i++) {
            Machine machine = enter(Member.State.STARTING);
            cluster.after(cloud.startUp().toMillis(), () -> arrive(machine));
        }
    }

    /** The nodes that the running containers would fill. */
    double load() {
        return Math.max(0, load);
    }

    /** The nodes' worth of cores in use. A running task keeps its cores busy, and a master uses none. */
    double busy() {
        return (double) busyMilliCores / cloud.start().nodeSize().milliCores();
    }

    /** Keeps its own count of containers, which is far cheaper than to survey the core each round. */
    void heard(Effect effect) {
        if (effect instanceof Effect.Delivery delivery) {
            delivery.granted().forEach(container -> count(container, 1));
        } else if (effect instanceof Effect.LaunchMaster launch) {
            count(launch.container(), 1);
        } else if (effect instanceof Effect.ContainerEnded ended) {
            count(ended.container().info(), -1);
        } else if (effect instanceof Effect.NodeGone gone) {
            left(gone.node());
        }
    }

    private void count(ContainerInfo container, int change) {
        load += change * container.size().dominantShareOf(cloud.start().nodeSize());
        busyMilliCores += container.master() ? 0 : change * container.size().milliCores();
        Machine machine = machines.get(container.node().id().host());
        if (machine != null) {
            machine.containers += change;
        }
    }

    private void left(NodeKey node) {
        Machine machine = machines.remove(node.host());
        if (machine != null) {
            numbers.clear(machine.number);
            gone.add(node.host());
        }
    }

    private static Durable.NodeSettings changed(
            Durable.NodeSettings settings, List<String> cleared, List<String> drained) {

        Map<String, NodeOverride> overrides = new TreeMap<>(settings.overrides());
        cleared.forEach(overrides::remove);
        drained.forEach(host -> overrides.put(host, NodeOverride.NONE.withDrainDeadline(Long.MAX_VALUE)));
        return new Durable.NodeSettings(settings.partitions(), overrides);
    }

    private void arrive(Machine machine) {
        machine.state = Member.State.SERVING;
        if (gone.remove(machine.node.host())) {
            cluster.apply(
                    new Command.ChangeNodes(settings -> changed(settings, List.of(machine.node.host()), List.of())));
        }
        cluster.apply(VirtualCluster.registration(machine.number, cloud.start().nodeSize()));
    }

    private Machine enter(Member.State state) {
        Machine machine = new Machine(numbers.nextClearBit(0), cluster.millis(), state);
        numbers.set(machine.number);
        machines.put(machine.node.host(), machine);
        return machine;
    }

    private Machine get(String id) {
        return requireNonNull(machines.get(id));
    }
}
