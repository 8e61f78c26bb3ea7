package dev.heddle.fleet.group;

import dev.heddle.api.FleetView;
import dev.heddle.fleet.FleetException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a group to a size. It asks for all new machines at once, and for a few spares, so that the slowest and the lost do not
 * set the time. For one thread.
 */
public final class Resizing {
    private static final int MACHINES_PER_SPARE = 20;
    private static final int MAX_LOST = 5;
    private static final Logger LOG = LoggerFactory.getLogger(Resizing.class);

    private final Group group;
    private final int size;
    private final Set<String> coming = new HashSet<>();
    private int lost;
    private int mostMissing;

    public Resizing(Group group, int size) {
        this.group = group;
        this.size = size;
    }

    /** Takes one step, and returns the hosts as they were before it. */
    public List<Host> step() {
        group.step();
        List<Host> hosts = group.hosts();
        List<Host> staying = hosts.stream().filter(host -> !host.isLeaving()).toList();
        long up = staying.stream().filter(Resizing::isUp).count();
        hosts.forEach(host -> coming.remove(host.id()));
        lost += coming.size();
        coming.clear();
        staying.stream().filter(host -> !isUp(host)).forEach(host -> coming.add(host.id()));
        mostMissing = Math.max(mostMissing, size - staying.size());
        int most = up >= size ? size : size + Math.min(mostMissing / MACHINES_PER_SPARE + lost, mostMissing / 4);

        if (staying.size() > most) {
            List<String> surplus = staying.stream()
                    .sorted(Comparator.comparing(Resizing::isUp).thenComparing(Host::id, Comparator.reverseOrder()))
                    .limit((long) staying.size() - most)
                    .map(Host::id)
                    .toList();
            surplus.forEach(coming::remove);
            group.retire(surplus, "the group is scaled to " + size, group.drainTimeout());
        } else if (staying.size() < size) {
            if (hosts.stream().noneMatch(host -> host.departure() != null && group.recall(List.of(host.id())))) {
                group.growTo(size);
                askForSpares(most);
            }
        } else if (staying.size() < most) {
            askForSpares(most);
        }
        return hosts;
    }

    /** Whether just the right number of hosts are there, and all are up. */
    public boolean isDone(List<Host> hosts) {
        return hosts.size() == size
                && hosts.stream().allMatch(Resizing::isUp)
                && group.orders().departures().isEmpty();
    }

    /** Why waiting will not help. */
    public Optional<String> obstacle(List<Host> hosts) {
        if (lost > MAX_LOST + size) {
            return Optional.of("%d machines ended before they were ready. Look at their logs.".formatted(lost));
        }
        List<Host> staying = hosts.stream().filter(host -> !host.isLeaving()).toList();
        List<Host> broken = staying.stream()
                .filter(host -> host.state() == FleetView.State.FAILED || host.state() == FleetView.State.UNHEALTHY)
                .toList();
        boolean isStuck = staying.size() >= size
                && staying.size() - broken.size() < size
                && group.orders().departures().isEmpty();
        return broken.stream()
                .filter(unused -> isStuck)
                .findFirst()
                .map(host -> "The machines are there, but %s is not ready. %s".formatted(host.id(), host.note()));
    }

    /** A group whose size is its cloud's limit can do without. */
    private void askForSpares(int most) {
        try {
            if (most > size) {
                group.growTo(most);
            }
        } catch (FleetException e) {
            LOG.debug("No spares for {}", group.target(), e);
        }
    }

    private static boolean isUp(Host host) {
        return host.isReady() || host.state() == FleetView.State.IDLE;
    }
}
