package dev.heddle.fleet.group;

import dev.heddle.api.ApiException;
import dev.heddle.api.Operations;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.orders.Departure;
import dev.heddle.fleet.orders.Departure.Stage;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.orders.Report;
import dev.heddle.fleet.provider.Machine;
import dev.heddle.fleet.provider.Provider;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sees hosts out: drains each, keeps the cloud waiting meanwhile, and removes it. For one thread. */
final class Departures {
    /** A third of the shortest timeout that a lifecycle hook can have. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(10);

    /** Left for the service to stop in, before the cloud's own deadline. */
    private static final Duration MARGIN = Duration.ofSeconds(15);

    private final Ledger ledger;
    private final Provider provider;
    private final Supplier<Operations> manager;
    private final Duration drainTimeout;
    private final Consumer<String> forgetReport;
    private Instant keptAliveAt = Instant.EPOCH;

    Departures(
            Ledger ledger,
            Provider provider,
            Supplier<Operations> manager,
            Duration drainTimeout,
            Consumer<String> forgetReport) {
        this.ledger = ledger;
        this.provider = provider;
        this.manager = manager;
        this.drainTimeout = drainTimeout;
        this.forgetReport = forgetReport;
    }

    void retire(Host host, String reason, @Nullable Duration timeout, Instant now) {
        // Asked first, so that nothing is ordered while the manager is out of reach.
        Optional<AgentDrain> agents = agents(ledger.read());
        Long deadline = timeout == null ? null : now.plus(timeout).toEpochMilli();
        Orders after = ledger.update(orders -> orders.departures().containsKey(host.id())
                ? orders
                : orders.with(
                                host.id(),
                                new Departure(reason, host.address(), deadline, Stage.RETIRING, orders.serial() + 1))
                        .note(now, "Draining %s: %s".formatted(host.id(), reason)));
        Optional.ofNullable(after.departures().get(host.id()))
                .ifPresent(
                        departure -> agents.ifPresent(drain -> drain.advance(host, departure.deadlineMillis(), now)));
    }

    boolean recall(String id, Instant now) {
        Orders before = ledger.read();
        Departure departure = before.departures().get(id);
        if (departure == null || departure.stage() != Stage.RETIRING) {
            return departure == null;
        }
        Optional<AgentDrain> agents = agents(before);
        if (agents.filter(drain -> drain.hasLeft(departure.address())).isPresent()) {
            return false;
        }
        agents.ifPresent(drain -> drain.cancel(departure.address()));
        return !ledger.update(orders -> departure.equals(orders.departures().get(id))
                        ? orders.with(id, null).note(now, "Cancelled the drain of " + id)
                        : orders)
                .departures()
                .containsKey(id);
    }

    /** One host's trouble holds up no other: the first failure is thrown at the end. */
    void advance(List<Host> hosts, Instant now) {
        List<RuntimeException> failures = new ArrayList<>();
        List<Host> taken = hosts.stream()
                .filter(host -> host.machine().state() == Machine.State.LEAVING)
                .toList();
        if (!taken.isEmpty() && !now.isBefore(keptAliveAt.plus(KEEP_ALIVE))) {
            keptAliveAt = now;
            taken.forEach(host -> attempt(failures, () -> provider.keepAlive(host.id())));
        }
        Orders orders = ledger.update(latest -> noteTaken(latest, taken, now));
        if (!orders.departures().isEmpty()) {
            List<AgentDrain> agents = new ArrayList<>();
            attempt(failures, () -> agents(orders).ifPresent(agents::add));
            Map<String, Host> byId = hosts.stream().collect(Collectors.toMap(Host::id, host -> host));
            orders.departures()
                    .forEach((id, departure) -> attempt(failures, () -> {
                        Host host = byId.get(id);
                        if (host != null) {
                            advance(
                                    host,
                                    departure,
                                    orders.isDrainedByManager(),
                                    agents.stream().findFirst(),
                                    now);
                        } else if (!orders.isDrainedByManager() || !agents.isEmpty()) {
                            agents.forEach(drain -> drain.cancel(departure.address()));
                            forgetReport.accept(id);
                            ledger.update(latest -> latest.departures().containsKey(id)
                                    ? latest.with(id, null).note(now, id + " is gone")
                                    : latest);
                        }
                    }));
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private void advance(Host host, Departure departure, boolean isAgent, Optional<AgentDrain> agents, Instant now) {
        Long deadline = departure.deadlineMillis();
        if (departure.stage() != Stage.ENDING) {
            boolean isLate = deadline != null && now.toEpochMilli() >= deadline;
            if (!isLate && !isDrained(host, departure, isAgent, agents, now)) {
                return;
            }
            Departure ending =
                    new Departure(departure.reason(), host.address(), deadline, Stage.ENDING, departure.serial());
            Orders after = ledger.update(orders -> departure.equals(
                            orders.departures().get(host.id()))
                    ? orders.with(host.id(), ending)
                            .note(
                                    now,
                                    "Removing %s: %s"
                                            .formatted(
                                                    host.id(), isLate ? "its deadline has passed" : "it has drained"))
                    : orders);
            if (!ending.equals(after.departures().get(host.id()))) {
                return;
            }
        }
        provider.remove(host.id());
    }

    /** A host reports before it installs anything, so one that never has holds no work. A silent one may. */
    private static boolean isDrained(
            Host host, Departure departure, boolean isAgent, Optional<AgentDrain> agents, Instant now) {
        boolean hasAnswered = host.news()
                .filter(report -> report.serial() >= departure.serial() && report.activity() == Report.Activity.DRAINED)
                .isPresent();
        if (isAgent) {
            return agents.isPresent()
                    && agents.get().advance(host, departure.deadlineMillis(), now)
                    && (hasAnswered || host.news().isEmpty());
        }
        return hasAnswered || (host.report() == null && host.problem().isEmpty());
    }

    private Orders noteTaken(Orders before, List<Host> taken, Instant now) {
        Orders orders = before;
        for (Host host : taken) {
            Departure known = orders.departures().get(host.id());
            if (known != null && known.stage() == Stage.ENDING) {
                continue;
            }
            boolean isNews = known == null || known.stage() == Stage.RETIRING;
            Instant byCloud = host.machine().deadline();
            long deadline = Stream.of(
                            now.plus(drainTimeout).toEpochMilli(),
                            known == null ? null : known.deadlineMillis(),
                            byCloud == null ? null : byCloud.minus(MARGIN).toEpochMilli())
                    .filter(Objects::nonNull)
                    .min(Comparator.naturalOrder())
                    .orElseThrow();
            orders = orders.with(
                    host.id(),
                    new Departure(
                            "the cloud is taking it",
                            host.address(),
                            deadline,
                            Stage.TAKEN,
                            known == null ? orders.serial() + 1 : known.serial()));
            orders = isNews ? orders.note(now, "Draining %s: the cloud is taking it".formatted(host.id())) : orders;
        }
        return orders;
    }

    private Optional<AgentDrain> agents(Orders orders) {
        return orders.isDrainedByManager() ? Optional.of(new AgentDrain(manager.get())) : Optional.empty();
    }

    private static void attempt(List<RuntimeException> failures, Runnable action) {
        try {
            action.run();
        } catch (FleetException | ApiException e) {
            failures.add(e);
        }
    }
}
