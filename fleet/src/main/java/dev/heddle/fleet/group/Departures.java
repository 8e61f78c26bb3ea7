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
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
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

    /** After this much of a step, no further removal begins. A cloud may take a minute for each, while growth and hooks wait. */
    private static final Duration REMOVING = Duration.ofSeconds(2);

    private final Ledger ledger;
    private final Provider provider;
    private final Supplier<Operations> manager;
    private final InstantSource clock;
    private final Duration drainTimeout;
    private final Consumer<String> forgetReport;
    private final Map<String, Instant> removedAt = new HashMap<>();
    private Instant keptAliveAt = Instant.EPOCH;

    Departures(
            Ledger ledger,
            Provider provider,
            Supplier<Operations> manager,
            InstantSource clock,
            Duration drainTimeout,
            Consumer<String> forgetReport) {
        this.ledger = ledger;
        this.provider = provider;
        this.manager = manager;
        this.clock = clock;
        this.drainTimeout = drainTimeout;
        this.forgetReport = forgetReport;
    }

    void retire(List<Host> hosts, String reason, @Nullable Duration timeout) {
        // Asked first, so that nothing is ordered while the manager is out of reach.
        Optional<AgentDrain> agents = agents(ledger.read());
        Instant now = clock.instant();
        Long deadline = timeout == null ? null : now.plus(timeout).toEpochMilli();
        Orders after = ledger.update(before -> {
            Orders orders = before;
            List<String> ids = new ArrayList<>();
            for (Host host : hosts) {
                if (!before.departures().containsKey(host.id())) {
                    ids.add(host.id());
                    orders = orders.with(
                            host.id(),
                            new Departure(reason, host.address(), deadline, Stage.RETIRING, before.serial() + 1));
                }
            }
            return ids.isEmpty() ? orders : orders.note(now, "Draining %s: %s".formatted(Host.naming(ids), reason));
        });
        for (Host host : hosts) {
            Departure departure = after.departures().get(host.id());
            if (departure != null) {
                agents.ifPresent(drain -> drain.advance(host, departure.deadlineMillis(), now));
            }
        }
    }

    boolean recall(List<String> ids) {
        Orders seen = ledger.read();
        Map<String, Departure> retiring = new TreeMap<>(seen.departures());
        retiring.entrySet()
                .removeIf(
                        each -> !ids.contains(each.getKey()) || each.getValue().stage() != Stage.RETIRING);
        if (!retiring.isEmpty()) {
            agents(seen).ifPresent(drain -> {
                retiring.values().removeIf(departure -> drain.hasLeft(departure.address()));
                retiring.values().forEach(departure -> drain.cancel(departure.address()));
            });
        }
        Orders after = ledger.update(before -> {
            List<String> back = retiring.entrySet().stream()
                    .filter(each -> each.getValue().equals(before.departures().get(each.getKey())))
                    .map(Map.Entry::getKey)
                    .toList();
            Orders orders = before;
            for (String id : back) {
                orders = orders.with(id, null);
            }
            return back.isEmpty()
                    ? orders
                    : orders.note(clock.instant(), "Cancelled the drain of " + Host.naming(back));
        });
        return ids.stream().noneMatch(id -> after.departures().containsKey(id));
    }

    /** One host's trouble holds up no other: the first failure is thrown at the end. */
    void advance(List<Host> hosts) {
        Instant now = clock.instant();
        List<RuntimeException> failures = new ArrayList<>();
        List<Host> taken = hosts.stream()
                .filter(host -> host.machine().state() == Machine.State.LEAVING)
                .toList();
        if (!taken.isEmpty() && !now.isBefore(keptAliveAt.plus(KEEP_ALIVE))) {
            keptAliveAt = now;
            taken.forEach(host -> attempt(failures, () -> provider.keepAlive(host.id())));
        }
        Orders orders = ledger.update(latest -> noteTaken(latest, taken, now));
        List<String> ending = new ArrayList<>();
        if (!orders.departures().isEmpty()) {
            List<AgentDrain> agents = new ArrayList<>();
            attempt(failures, () -> agents(orders).ifPresent(agents::add));
            Map<String, Host> byId = hosts.stream().collect(Collectors.toMap(Host::id, host -> host));
            orders.departures()
                    .forEach((id, departure) -> attempt(failures, () -> {
                        Host host = byId.get(id);
                        if (host != null) {
                            if (mayEnd(
                                    host,
                                    departure,
                                    orders.isDrainedByManager(),
                                    agents.stream().findFirst(),
                                    now)) {
                                ending.add(id);
                            }
                        } else if (!orders.isDrainedByManager() || !agents.isEmpty()) {
                            agents.forEach(drain -> drain.cancel(departure.address()));
                            forgetReport.accept(id);
                            ledger.update(latest -> latest.departures().containsKey(id)
                                    ? latest.with(id, null).note(now, id + " is gone")
                                    : latest);
                        }
                    }));
        }
        removeSome(ending, failures);
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** They take turns, since a removal is repeated for as long as its machine is listed. */
    private void removeSome(List<String> ending, List<RuntimeException> failures) {
        removedAt.keySet().retainAll(ending);
        ending.sort(Comparator.comparing(id -> removedAt.getOrDefault(id, Instant.EPOCH)));
        Instant enough = clock.instant().plus(REMOVING);
        for (String id : ending) {
            removedAt.put(id, clock.instant());
            attempt(failures, () -> provider.remove(id));
            if (clock.instant().isAfter(enough)) {
                return;
            }
        }
    }

    /** Whether its drain is over, and the orders say so. */
    private boolean mayEnd(Host host, Departure departure, boolean isAgent, Optional<AgentDrain> agents, Instant now) {
        if (departure.stage() == Stage.ENDING) {
            return true;
        }
        Long deadline = departure.deadlineMillis();
        boolean isLate = deadline != null && now.toEpochMilli() >= deadline;
        if (!isLate && !isDrained(host, departure, isAgent, agents, now)) {
            return false;
        }
        String id = host.id();
        Departure ending =
                new Departure(departure.reason(), host.address(), deadline, Stage.ENDING, departure.serial());
        String news = "Removing %s: %s".formatted(id, isLate ? "its deadline has passed" : "it has drained");
        Orders after =
                ledger.update(orders -> departure.equals(orders.departures().get(id))
                        ? orders.with(id, ending).note(now, news)
                        : orders);
        return ending.equals(after.departures().get(id));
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
