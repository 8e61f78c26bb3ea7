package dev.heddle.sim.swarm;

import dev.heddle.sim.swarm.Violation.Rule;
import java.util.ArrayList;
import java.util.List;

/** What a fake node runs, and the check that it is never more than the node has. */
final class NodeBooks {
    private final String host;
    private final Footprint capacity;
    private final Audit audit;
    private final List<FakeContainer> running = new ArrayList<>();
    private long memoryMib;
    private long cores;

    NodeBooks(String host, Footprint capacity, Audit audit) {
        this.host = host;
        this.capacity = capacity;
        this.audit = audit;
    }

    List<FakeContainer> running() {
        return running;
    }

    void add(FakeContainer container, boolean coresCount) {
        container.slot = running.size();
        running.add(container);
        memoryMib += container.size.memoryMib;
        cores += container.size.cores;
        if (!fits(memoryMib, cores, coresCount)) {
            List<FakeContainer> together = List.copyOf(running);
            audit.doubt(() -> judge(together, coresCount));
        }
    }

    /** Returns whether it was running. */
    boolean remove(FakeContainer container) {
        if (container.slot == FakeContainer.NOT_RUNNING) {
            return false;
        }
        FakeContainer last = running.remove(running.size() - 1);
        if (last != container) {
            running.set(container.slot, last);
            last.slot = container.slot;
        }
        container.slot = FakeContainer.NOT_RUNNING;
        memoryMib -= container.size.memoryMib;
        cores -= container.size.cores;
        return true;
    }

    /** A manager that preempts hands the room on before the node hears of it. */
    private void judge(List<FakeContainer> together, boolean coresCount) {
        List<Footprint> sizes = together.stream()
                .filter(container -> !container.revoked)
                .map(container -> container.size)
                .toList();
        Footprint sum = new Footprint(
                sizes.stream().mapToLong(size -> size.memoryMib).sum(),
                sizes.stream().mapToLong(size -> size.cores).sum());
        if (!fits(sum.memoryMib, sum.cores, coresCount)) {
            audit.broken(Rule.NODE_OVER_CAPACITY, "%s has %s, and held %s".formatted(host, capacity, sum));
        }
    }

    private boolean fits(long someMemoryMib, long someCores, boolean coresCount) {
        return someMemoryMib <= capacity.memoryMib && (someCores <= capacity.cores || !coresCount);
    }
}
