package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import java.util.Map;

/** The scheduler's machines: how they come, change and go. Part of {@link Scheduler}, and called on its thread. */
public final class Machines {
    private final Partitions partitions;
    private final Topology topology;
    private final Sizes sizes;
    private final Gangs gangs;
    private final Conditions conditions;

    Machines(Partitions partitions, Topology topology, Sizes sizes, Gangs gangs, Conditions conditions) {
        this.partitions = partitions;
        this.topology = topology;
        this.sizes = sizes;
        this.gangs = gangs;
        this.conditions = conditions;
    }

    /** A machine that takes no work until it is opened. Its name tells it from others on the same host. */
    public Machine add(String name, String host, String rack) {
        return new Machine(name, host, rack, partitions.standard, conditions);
    }

    /** Lets it take work, on these terms. What runs there stays, charged as before, even if it no longer fits. */
    public void open(Machine machine, String partition, Resources capacity, Map<String, String> attributes) {
        Partition target = partitions.get(partition);
        if (machine.isOpen()
                && machine.partition == target
                && machine.capacity.equals(capacity)
                && machine.attributes.equals(attributes)) {
            return;
        }
        close(machine);
        machine.partition = target;
        machine.attributes = attributes;
        machine.resize(capacity);
        sizes.sawNode(capacity);
        topology.add(machine);
        target.open(machine);
    }

    /** It takes nothing new and leaves its partition's total. Its grants are the caller's to release, or to let run. */
    public void close(Machine machine) {
        if (machine.isOpen()) {
            machine.partition.close(machine);
            topology.remove(machine);
            machine.grants.stream().filter(grant -> grant.held).toList().forEach(gangs::lose);
        }
    }

    /** How many are open. */
    public int count() {
        int count = 0;
        for (Partition partition : partitions.all()) {
            count += partition.index.size();
        }
        return count;
    }
}
