package dev.heddle.fleet.controller;

import dev.heddle.api.ApiException;
import dev.heddle.api.FleetView;
import dev.heddle.api.Operations;
import dev.heddle.autoscale.group.Bounds;
import dev.heddle.autoscale.group.Goal;
import dev.heddle.autoscale.group.Member;
import dev.heddle.autoscale.group.Steps;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.group.Group;
import dev.heddle.fleet.group.Host;
import dev.heddle.fleet.orders.Departure;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.provider.Machine;
import dev.heddle.fleet.repository.Repository;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one group at the size that its load needs. Each round starts from what the provider lists and the repository holds, so
 * one that is killed at any point leaves nothing to clean up. For one thread.
 */
public final class Reconciler {
    private static final String SURPLUS = "the group is larger than its load needs";
    private static final int ROUNDS_IN_A_TERM = 12;
    private static final Duration SHORTEST_TERM = Duration.ofSeconds(5);

    /** A round that takes longer is taken to hang, and another controller may take over. */
    private static final Duration LONGEST_ROUND = Duration.ofMinutes(15);

    /** An agent that is ready has registered well within this. */
    private static final Duration REGISTRATION = Duration.ofMinutes(1);

    private final Group group;
    private final ScaleSettings settings;
    private final Gauge gauge;
    private final @Nullable Lease lease;
    private final Clocks clocks;
    private final Consumer<String> out;
    private final Map<String, Long> outOfServiceSince = new HashMap<>();
    private String situation = "";
    private String lastDecision = "";

    /** Null between rounds. */
    private volatile @Nullable Long roundBeganAt;

    /** Schedules go by the one, and every wait by the other. */
    public record Clocks(InstantSource wall, LongSupplier steadyMillis) {
        public static final Clocks SYSTEM = new Clocks(InstantSource.system(), () -> System.nanoTime() / 1_000_000);
    }

    /**
     * Refuses settings that it cannot use.
     *
     * @param leases where the right to act is kept; null for a dry run, which changes nothing
     * @param folder where a metric's command runs
     * @param out hears each decision, and each change in what keeps it from deciding
     */
    public Reconciler(
            Group group,
            @Nullable Repository leases,
            Path folder,
            Supplier<Operations> manager,
            Clocks clocks,
            Consumer<String> out) {
        this.group = group;
        this.clocks = clocks;
        this.out = out;
        settings = ScaleSettings.read(group.values());
        gauge = Gauge.of(group.values(), folder, manager);
        Duration term =
                Collections.max(List.of(SHORTEST_TERM, settings.interval().multipliedBy(ROUNDS_IN_A_TERM)));
        lease = leases == null ? null : new Lease(leases, group.target(), term, clocks.steadyMillis());
    }

    public Duration interval() {
        return settings.interval();
    }

    /** The partition for which it buys agents, if it does. */
    public Optional<String> partition() {
        return gauge instanceof DemandGauge ? Optional.of(DemandGauge.partition(group.values())) : Optional.empty();
    }

    /** Looks and acts once. A refusal or an outage is reported, and the next round tries again. */
    public void round() {
        List<String> troubles = new ArrayList<>();
        roundBeganAt = clocks.steadyMillis().getAsLong();
        attempt(troubles, () -> {
            if (mayAct(troubles)) {
                // A drain that is stuck must not keep the group from growing.
                attempt(troubles, lease == null ? () -> {} : group::step);
                reconcile(troubles);
            }
        });
        roundBeganAt = null;
        String now = troubles.isEmpty()
                ? (lease == null ? "Watching, and changing nothing." : "In control.")
                : String.join(" ", troubles.stream().distinct().toList());
        if (!now.equals(situation)) {
            situation = now;
            out.accept(now);
        }
    }

    /**
     * Another thread calls this each interval. One call to a cloud may outlast the lease, and a successor would then buy the
     * same machines again.
     */
    public void showLife() {
        Long began = roundBeganAt;
        if (lease != null && began != null && clocks.steadyMillis().getAsLong() - began < LONGEST_ROUND.toMillis()) {
            attempt(new ArrayList<>(), lease::extend);
        }
    }

    /** Lets another controller take over at once. */
    public void resign() {
        if (lease != null) {
            attempt(new ArrayList<>(), lease::giveUp);
        }
    }

    private void reconcile(List<String> troubles) {
        Orders orders = group.orders();
        if (orders.wanted() == null) {
            troubles.add("No version is deployed, so there is nothing to scale. Run heddle fleet deploy.");
            return;
        }
        if (gauge instanceof DemandGauge && !orders.isDrainedByManager()) {
            troubles.add("This service is not Heddle's agent. Set fleet.scale.metric or fleet.scale.total for it.");
            return;
        }
        List<Host> hosts = group.hosts();
        long now = clocks.steadyMillis().getAsLong();
        Gauge.Reading reading = gauge.read(hosts, now);
        if (!reading.trusted()) {
            troubles.add(reading.goal().reason() + " Nothing is removed meanwhile.");
        }
        noteWhoIsOutOfService(hosts, reading, now);
        List<String> unlisted = hosts.stream()
                .filter(host ->
                        host.isReady() && !reading.impaired().contains(host.id()) && isOutFor(REGISTRATION, host, now))
                .map(Host::id)
                .toList();
        if (!unlisted.isEmpty()) {
            troubles.add(
                    "The manager has no node in this partition at the address of %s. Check --conf, fleet.scale.partition and the hosts' --address."
                            .formatted(Host.naming(unlisted)));
        }
        boolean mayRemove = reading.trusted() && orders.rollout() == null;
        Goal goal = mayRemove
                ? reading.goal()
                : Goal.hold(reading.goal().reason()).withAtLeast(reading.goal().atLeast());
        Bounds bounds = settings.bounds(clocks.wall().instant());
        Steps steps = Steps.toward(
                goal,
                bounds,
                hosts.stream().map(host -> member(host, reading, now)).toList());

        // Broken machines count for nothing in the policy, but they are paid for, and their replacements may break too.
        int staying = (int) hosts.stream().filter(host -> !host.isLeaving()).count()
                + steps.recall().size();
        int add = Math.max(0, Math.min(steps.add(), bounds.max() - staying));
        List<String> broken = hosts.stream()
                .filter(host -> mayRemove
                        && isOverdue(host, now)
                        && (!host.isReady() || reading.impaired().contains(host.id())))
                .map(Host::id)
                .toList();
        String decision = describe(steps, add, broken);
        // Looking may have taken longer than the lease lasts.
        if (!decision.isEmpty() && mayAct(troubles)) {
            record(decision, steps.reason());
            if (lease != null) {
                act(steps, add == 0 ? 0 : staying + add, broken, orders);
            }
        }
        lastDecision = decision;
    }

    /** A machine that could not be recalled is replaced in the next round. */
    private void act(Steps steps, int growTo, List<String> broken, Orders orders) {
        group.recall(steps.recall());
        group.retire(steps.retire(), SURPLUS, orders.isDrainedByManager() ? null : group.drainTimeout());
        group.retire(broken, "it has been out of service for too long", group.drainTimeout());
        if (growTo > 0) {
            group.growTo(growTo);
        }
    }

    /** One that is repeated, because the cloud is slow or refuses, is recorded once. */
    private void record(String decision, String reason) {
        if (!decision.equals(lastDecision)) {
            String text = (lease == null ? "Would: " : "Decided: ") + decision + ". " + reason;
            if (lease != null) {
                group.note(text);
            }
            lastDecision = decision;
            out.accept(text);
        }
    }

    private static String describe(Steps steps, int add, List<String> broken) {
        return Stream.of(
                        naming("cancel the drain of ", steps.recall()),
                        add == 0 ? "" : "add %d, to %d".formatted(add, steps.size() - steps.add() + add),
                        naming("drain ", steps.retire()),
                        naming("give up on ", broken))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }

    private static String naming(String verb, List<String> ids) {
        return ids.isEmpty() ? "" : verb + Host.naming(ids);
    }

    private Member member(Host host, Gauge.Reading reading, long now) {
        Departure departure = host.departure();
        Double cost = reading.costs().get(host.id());
        Member.State state;
        if (host.isLeaving()) {
            boolean mayReturn = cost != null
                    && departure != null
                    && departure.stage() == Departure.Stage.RETIRING
                    && departure.reason().equals(SURPLUS)
                    && host.machine().state() != Machine.State.LEAVING;
            state = mayReturn ? Member.State.RETIRING : Member.State.LEAVING;
        } else if (cost != null) {
            state = Member.State.SERVING;
        } else {
            boolean isBroken = reading.impaired().contains(host.id())
                    || isOverdue(host, now)
                    || host.state() == FleetView.State.FAILED
                    || host.state() == FleetView.State.UNHEALTHY
                    || host.state() == FleetView.State.SILENT;
            state = isBroken ? Member.State.LEAVING : Member.State.STARTING;
        }
        return new Member(host.id(), state, cost == null ? 0 : cost);
    }

    private void noteWhoIsOutOfService(List<Host> hosts, Gauge.Reading reading, long now) {
        Set<String> idle = hosts.stream()
                .filter(host -> !host.isLeaving() && !reading.costs().containsKey(host.id()))
                .map(Host::id)
                .collect(Collectors.toSet());
        outOfServiceSince.keySet().retainAll(idle);
        idle.forEach(id -> outOfServiceSince.putIfAbsent(id, now));
    }

    private boolean isOverdue(Host host, long now) {
        return isOutFor(settings.giveUpAfter(), host, now);
    }

    private boolean isOutFor(Duration time, Host host, long now) {
        return now - outOfServiceSince.getOrDefault(host.id(), now) > time.toMillis();
    }

    private boolean mayAct(List<String> troubles) {
        if (lease == null || lease.hold()) {
            return true;
        }
        troubles.add("Another controller has this target. Standing by.");
        return false;
    }

    private static void attempt(List<String> troubles, Runnable action) {
        try {
            action.run();
        } catch (FleetException | ApiException | UncheckedIOException e) {
            troubles.add(FleetException.describe(e));
        }
    }
}
