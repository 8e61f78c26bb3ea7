package dev.heddle.fleet.controller;

import dev.heddle.api.Operations;
import dev.heddle.autoscale.group.Goal;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.group.Host;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Measures a group's load, and asks a policy what size it needs. */
interface Gauge {
    /**
     * What a look showed.
     *
     * @param costs of draining each host that carries load or could, by its id
     * @param impaired the hosts that are known to take no work
     * @param trusted false if something could not be measured, so that nothing may be removed
     */
    record Reading(Goal goal, Map<String, Double> costs, Set<String> impaired, boolean trusted) {
        static Reading blind(List<Host> hosts, String cause) {
            return new Reading(
                    Goal.hold(cause),
                    hosts.stream()
                            .filter(host -> host.isReady() || host.isLeaving())
                            .collect(Collectors.toMap(Host::id, host -> 0.0)),
                    Set.of(),
                    false);
        }
    }

    Reading read(List<Host> hosts, long steadyMillis);

    static Gauge of(Values values, Path folder, Supplier<Operations> manager) {
        String key = ScaleSettings.PREFIX + "policy";
        boolean hasMetric = Stream.of("metric", "total")
                .anyMatch(name -> values.text(ScaleSettings.PREFIX + name).isPresent());
        return switch (values.text(key, hasMetric ? "metric" : "demand").strip()) {
            case "demand" -> new DemandGauge(values, manager);
            case "metric" -> new MetricGauge(values, folder, false);
            case "target-tracking" -> new MetricGauge(values, folder, true);
            default -> throw values.invalid(key, "write demand, metric or target-tracking.");
        };
    }
}
