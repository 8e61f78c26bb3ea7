package dev.heddle.fleet.controller;

import dev.heddle.api.ApiException;
import dev.heddle.api.Demand;
import dev.heddle.api.FleetView;
import dev.heddle.api.Operations;
import dev.heddle.autoscale.group.DemandPolicy;
import dev.heddle.autoscale.group.Goal;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.view.Survey;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.group.Host;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A group of agents, by what their manager says waits. It learns the shape of a node from the group's own. */
final class DemandGauge implements Gauge {
    private final Supplier<Operations> manager;
    private final String partition;
    private final DemandPolicy.Timing timing;
    private Resources shape = Resources.NONE;
    private @Nullable DemandPolicy policy;

    DemandGauge(Values values, Supplier<Operations> manager) {
        this.manager = manager;
        partition = partition(values);
        boolean isLocal = values.text("fleet.provider", "local").equals("local");
        DemandPolicy.Timing usual = DemandPolicy.Timing.defaults(
                values.time(ScaleSettings.PREFIX + "start-up", Duration.ofSeconds(isLocal ? 5 : 120)));
        timing = new DemandPolicy.Timing(
                usual.startUp(),
                values.time(ScaleSettings.PREFIX + "horizon", usual.horizon()),
                values.time(ScaleSettings.PREFIX + "linger", usual.linger()));
    }

    static String partition(Values values) {
        return values.text(ScaleSettings.PREFIX + "partition", "").strip();
    }

    @Override
    public Reading read(List<Host> hosts, long steadyMillis) {
        Demand demand;
        try {
            demand = manager.get().demand(partition);
        } catch (ApiException | FleetException e) {
            return blind(hosts, String.valueOf(e.getMessage()));
        }
        if (!demand.settled()) {
            return blind(hosts, "The manager has just started, and does not know yet what runs.");
        }
        Map<String, List<Survey.Holding>> byHost = demand.nodes().stream()
                .map(DemandGauge::holding)
                .collect(Collectors.groupingBy(node -> node.node().host().toLowerCase(Locale.ROOT)));
        Map<String, Double> costs = new HashMap<>();
        Set<String> impaired = new HashSet<>();
        List<Survey.Holding> serving = new ArrayList<>();
        int starting = 0;
        for (Host host : hosts) {
            // An agent that came back on another port is listed twice for a while.
            Optional<Survey.Holding> node =
                    byHost.getOrDefault(host.address().toLowerCase(Locale.ROOT), List.of()).stream()
                            .max(Comparator.comparing(Survey.Holding::takesWork));
            if (node.isEmpty()) {
                starting +=
                        host.state() == FleetView.State.STARTING || host.state() == FleetView.State.UPDATING ? 1 : 0;
            } else if (host.isLeaving() || node.get().takesWork()) {
                costs.put(host.id(), DemandPolicy.costOfDraining(node.get()));
                node.filter(unused -> !host.isLeaving()).ifPresent(serving::add);
            } else {
                impaired.add(host.id());
            }
        }
        return new Reading(goal(load(demand), serving, starting, steadyMillis), costs, impaired, true);
    }

    private Goal goal(Load load, List<Survey.Holding> serving, int starting, long steadyMillis) {
        if (!serving.isEmpty()
                && serving.stream().noneMatch(node -> node.capacity().equals(shape))) {
            shape = serving.get(serving.size() - 1).capacity();
            policy = null;
        }
        if (shape.isNone()) {
            return load.waiting().isEmpty()
                    ? new Goal(0, 0, "Nothing waits that a node would help.")
                    : new Goal(1, 1, "Work waits, and the first machine will show what a node offers.");
        }
        if (policy == null) {
            policy = new DemandPolicy(shape, timing);
        }
        return policy.goal(load, serving, starting, steadyMillis);
    }

    /** The load may have done anything meanwhile, so the policy begins again. */
    private Reading blind(List<Host> hosts, String cause) {
        policy = null;
        return Reading.blind(hosts, cause);
    }

    private static Load load(Demand demand) {
        return new Load(
                demand.waiting().stream()
                        .map(kind -> new Load.Waiting(
                                amount(kind.size()),
                                kind.count(),
                                kind.ageMillis(),
                                kind.stuckMillis(),
                                kind.together()))
                        .toList(),
                demand.waitingApplications(),
                demand.running().stream()
                        .map(kind -> new Load.Running(amount(kind.total()), kind.ageMillis()))
                        .toList());
    }

    private static Survey.Holding holding(Demand.Holding node) {
        return new Survey.Holding(
                new NodeKey(node.host(), node.port()),
                node.takesWork(),
                amount(node.capacity()),
                amount(node.used()),
                node.masters(),
                node.applications(),
                node.oldestMillis());
    }

    /** The policy only compares amounts, so any fixed order and unit will do. */
    private static Resources amount(Map<String, Double> byType) {
        return Resources.of(new TreeMap<>(byType)
                .values().stream()
                        .mapToLong(amount -> Math.round(amount * Resources.WHOLE))
                        .toArray());
    }
}
