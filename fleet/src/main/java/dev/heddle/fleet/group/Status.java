package dev.heddle.fleet.group;

import dev.heddle.api.FleetView;
import dev.heddle.api.FleetView.Health;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.orders.Rollout;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A target as operators see it. */
public final class Status {
    private Status() {}

    public static FleetView.Target of(Group group) {
        Orders orders = group.orders();
        List<Host> hosts = group.hosts();
        List<Host> staying = hosts.stream().filter(host -> !host.isLeaving()).toList();
        long current = staying.stream()
                .filter(host -> host.isReady() && Objects.equals(host.running(), orders.wanted()))
                .count();
        Rollout rollout = orders.rollout();
        Health health = staying.isEmpty() || orders.wanted() == null
                ? Health.EMPTY
                : current == staying.size() ? Health.HEALTHY : Health.DEGRADED;
        String note = orders.failure() == null ? "" : "The last rollout failed. " + orders.failure();
        if (rollout != null) {
            health = rollout.isReturning() || rollout.rollback() ? Health.ROLLING_BACK : Health.DEPLOYING;
            note = "%d of %d hosts done. %s"
                    .formatted(current, staying.size(), Objects.requireNonNullElse(rollout.failure(), ""))
                    .strip();
        }
        return new FleetView.Target(
                group.target().toString(),
                group.target().groupName(),
                version(orders.wanted()),
                staying.size(),
                (int) staying.stream().filter(Host::isReady).count(),
                health,
                note,
                hosts.stream()
                        .map(host -> new FleetView.Host(
                                host.id(), host.address(), version(host.running()), host.state(), host.note()))
                        .toList(),
                orders.history().stream()
                        .sorted(Comparator.comparingLong(Orders.Event::number).reversed())
                        .map(event -> new FleetView.Event(event.atMillis(), event.text()))
                        .toList());
    }

    public static FleetView.Target unknown(Target target, String cause) {
        return new FleetView.Target(
                target.toString(), target.groupName(), "", 0, 0, Health.UNKNOWN, cause, List.of(), List.of());
    }

    private static String version(@Nullable Release release) {
        return release == null ? "" : release.version();
    }
}
