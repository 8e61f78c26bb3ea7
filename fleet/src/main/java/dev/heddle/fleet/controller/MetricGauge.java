package dev.heddle.fleet.controller;

import dev.heddle.api.FleetView;
import dev.heddle.autoscale.group.Goal;
import dev.heddle.autoscale.group.MetricPolicy;
import dev.heddle.autoscale.group.TargetTracking;
import dev.heddle.fleet.AtOnce;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.group.Host;
import dev.heddle.fleet.script.Probe;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Any service, by a number that each of its hosts gives, or by one for the whole group. */
final class MetricGauge implements Gauge {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}(\\.\\d{0,30})?([eE][-+]?\\d{1,2})?");

    /** As AWS's own target tracking is said to. */
    private static final int GROW_AFTER = 3;

    private static final int SHRINK_AFTER = 15;
    private static final double SHRINK_BELOW = 0.9;

    private final Probe probe;
    private final boolean isOfEachHost;
    private final Path folder;
    private final Map<String, String> variables;
    private final double target;
    private final Duration linger;
    private final long sampleMillis;
    private final @Nullable TargetTracking tracking;
    private MetricPolicy policy;
    private long nextSampleAt = Long.MIN_VALUE;

    private record Answer(Host host, double number, String problem) {}

    MetricGauge(Values values, Path folder, boolean tracks) {
        Optional<Probe> ofEach = Probe.read(values, ScaleSettings.PREFIX + "metric");
        Optional<Probe> ofAll = Probe.read(values, ScaleSettings.PREFIX + "total");
        if (ofEach.isPresent() == ofAll.isPresent()) {
            throw values.invalid(
                    ScaleSettings.PREFIX + "metric", "set either this, which each host answers, or fleet.scale.total.");
        }
        String key = ScaleSettings.PREFIX + "target";
        String text = values.required(key, "how much of the metric one machine should carry")
                .strip();
        target = NUMBER.matcher(text).matches() ? Double.parseDouble(text) : 0;
        if (target == 0) {
            throw values.invalid(key, "write a number above 0, in the metric's own unit.");
        }
        this.folder = folder;
        probe = ofEach.or(() -> ofAll).orElseThrow();
        isOfEachHost = ofEach.isPresent();
        variables = Bundle.variables(values);
        linger = values.time(ScaleSettings.PREFIX + "linger", Duration.ofMinutes(5));
        sampleMillis = values.time(ScaleSettings.PREFIX + "sample", Duration.ofMinutes(1))
                .toMillis();
        tracking = tracks
                ? new TargetTracking(new TargetTracking.Rules(target, GROW_AFTER, SHRINK_AFTER, SHRINK_BELOW))
                : null;
        policy = new MetricPolicy(target, linger);
    }

    @Override
    public Reading read(List<Host> hosts, long steadyMillis) {
        List<Host> ready = hosts.stream().filter(Host::isReady).toList();
        Map<String, Double> costs = new HashMap<>(Reading.blind(hosts, "").costs());
        double total = 0;
        String problem = hosts.stream().anyMatch(host -> host.state() == FleetView.State.SILENT) && ready.isEmpty()
                ? "No host reports."
                : "";
        if (isOfEachHost) {
            for (Answer answer : AtOnce.map(ready, this::answer)) {
                costs.put(answer.host().id(), answer.number());
                total += answer.number();
                problem = problem.isEmpty() ? answer.problem() : problem;
            }
        } else {
            try {
                total = ask("");
            } catch (FleetException e) {
                problem = String.valueOf(e.getMessage());
            }
        }
        return new Reading(
                problem.isEmpty() ? goal(total, ready.size(), steadyMillis) : partial(total, problem, steadyMillis),
                costs,
                Set.of(),
                problem.isEmpty());
    }

    private Goal goal(double total, int serving, long steadyMillis) {
        if (tracking == null) {
            return policy.goal(total, serving, steadyMillis);
        }
        if (steadyMillis < nextSampleAt) {
            return new Goal(0, Integer.MAX_VALUE, "The next sample is not due.");
        }
        nextSampleAt = steadyMillis + sampleMillis;
        return tracking.sample(total, serving);
    }

    /** An overloaded host is the likeliest not to answer, so what the others say may still add machines. */
    private Goal partial(double total, String problem, long steadyMillis) {
        policy = new MetricPolicy(target, linger);
        if (tracking != null) {
            tracking.miss();
            return Goal.hold(problem);
        }
        Goal known = new MetricPolicy(target, linger).goal(total, 0, steadyMillis);
        return Goal.hold(problem).withAtLeast(known.atLeast());
    }

    private Answer answer(Host host) {
        try {
            return new Answer(host, ask(host.address()), "");
        } catch (FleetException e) {
            return new Answer(host, 0, "On %s, %s".formatted(host.id(), e.getMessage()));
        }
    }

    private double ask(String address) {
        Map<String, String> environment = new HashMap<>(variables);
        environment.put(Probe.ADDRESS, address);
        String answer = probe.ask(folder, environment)
                .orElseThrow(() -> new FleetException(probe.name() + " found nothing listening."));
        if (!NUMBER.matcher(answer).matches()) {
            throw new FleetException("%s answered '%s', which is not a number of 0 or more."
                    .formatted(probe.name(), StringUtils.abbreviate(answer, 60)));
        }
        return Double.parseDouble(answer);
    }
}
