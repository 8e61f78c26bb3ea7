package dev.heddle.fleet.group;

import dev.heddle.api.Operations;
import dev.heddle.fleet.AtOnce;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.bundle.ServiceProbes;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.orders.Departure;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.orders.Report;
import dev.heddle.fleet.provider.Deployer;
import dev.heddle.fleet.provider.Machine;
import dev.heddle.fleet.provider.Provider;
import dev.heddle.fleet.repository.Repository;
import dev.heddle.fleet.trust.FleetKey;
import dev.heddle.fleet.trust.Ticket;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The machines of one target. It remembers nothing that matters: whatever it decides is in the repository before it acts, so any
 * process can carry on with {@link #step}. Calls throw {@link FleetException}, or the manager's {@link ApiException}, and are
 * safe to repeat. For one thread.
 */
public final class Group {
    private static final Duration SILENCE = Report.INTERVAL.multipliedBy(6);

    private final Target target;
    private final Values values;
    private final Repository repository;
    private final Provider provider;
    private final @Nullable Deployer deployer;
    private final InstantSource clock;
    private final Ticket ticket;
    private final Ledger ledger;
    private final Duration drainTimeout;
    private final Rollouts rollouts;
    private final Departures departures;

    /** The manager is asked for only when one of its agents leaves. */
    public Group(
            Target target,
            Values values,
            Repository repository,
            FleetKey key,
            Provider provider,
            Supplier<Operations> manager,
            InstantSource clock) {
        this.target = target;
        this.values = values;
        this.repository = repository;
        this.provider = provider;
        deployer = provider.deployer().orElse(null);
        this.clock = clock;
        ticket = key.ticket(target, Map.of());
        ledger = new Ledger(repository, key, target);
        drainTimeout = ServiceProbes.read(values).timeout();
        rollouts = Rollouts.read(values, drainTimeout);
        departures = new Departures(
                ledger, provider, manager, clock, drainTimeout, id -> repository.delete(Report.key(target, id)));
    }

    public Target target() {
        return target;
    }

    public Values values() {
        return values;
    }

    public Duration drainTimeout() {
        return drainTimeout;
    }

    /** How long hosts may take to drain, install and start. */
    public Duration patience() {
        return rollouts.timeout();
    }

    public Orders orders() {
        return ledger.read();
    }

    /** In the order of their ids. */
    public List<Host> hosts() {
        return hosts(ledger.read());
    }

    /** Starts a rollout, or does nothing if that version's is under way. */
    public void deploy(Release release) {
        ledger.update(orders -> Rollouts.deploy(orders, release, clock.instant()));
    }

    /** Turns a rollout back, or else starts one to the previous version. */
    public Orders rollBack() {
        return ledger.update(orders -> Rollouts.rollBack(orders, clock.instant()));
    }

    /** Asks for machines until this many stay, counting those on their way. */
    public void growTo(int size) {
        Map<String, Departure> leaving = ledger.read().departures();
        long retiring = leaving.isEmpty()
                ? 0
                : provider.list().stream()
                        .filter(machine -> machine.state() != Machine.State.LEAVING)
                        .map(machine -> leaving.get(machine.id()))
                        .filter(departure -> departure != null && departure.stage() == Departure.Stage.RETIRING)
                        .count();
        provider.growTo((int) Math.min(Provider.MAX_MACHINES, size + retiring));
    }

    /**
     * Drains hosts, which {@link #step} then removes. It does nothing for a machine that is not of this group.
     *
     * @param timeout after which they go whatever they hold; null for never
     */
    public void retire(List<String> ids, String reason, @Nullable Duration timeout) {
        if (!ids.isEmpty()) {
            Orders orders = ledger.read();
            List<Machine> own = provider.list().stream()
                    .filter(machine -> ids.contains(machine.id()))
                    .toList();
            departures.retire(AtOnce.map(own, machine -> host(machine, orders)), reason, timeout);
        }
    }

    /** Cancels hosts' drains. Returns false if one goes all the same: it is too late, or the cloud is taking it. */
    public boolean recall(List<String> ids) {
        return ids.isEmpty() || departures.recall(ids);
    }

    /** Adds a line to the target's history. */
    public void note(String text) {
        ledger.update(orders -> orders.note(clock.instant(), text));
    }

    /** Moves any rollout on, drains the hosts that are to go, keeps their hooks alive, and removes those that are done. */
    public void step() {
        Orders seen = ledger.read();
        List<Host> hosts = hosts(seen);
        // What the hosts said before someone else's change is no ground for a move.
        try {
            ledger.update(orders -> orders.serial() == seen.serial() ? advance(orders, hosts) : orders);
        } finally {
            // A deployer that refuses must not let a lifecycle hook run out.
            departures.advance(hosts);
        }
    }

    private Orders advance(Orders orders, List<Host> hosts) {
        return deployer == null
                ? rollouts.advance(orders, hosts, clock.instant())
                : Rollouts.advance(orders, deployer, clock.instant());
    }

    private List<Host> hosts(Orders orders) {
        return AtOnce.map(provider.list(), machine -> host(machine, orders));
    }

    private Host host(Machine machine, Orders orders) {
        String key = Report.key(target, machine.id());
        Departure departure = orders.departures().get(machine.id());
        if (deployer != null) {
            // The cloud puts a machine in service once it has the version, and no probe there can say that it is busy.
            Report presumed = new Report(
                    clock.millis(),
                    machine.address(),
                    orders.serial(),
                    departure == null ? Report.Activity.SETTLED : Report.Activity.DRAINED,
                    orders.settled(),
                    "",
                    null,
                    "");
            return new Host(machine, machine.state() == Machine.State.STARTING ? null : presumed, "", departure);
        }
        Optional<Repository.Stored> stored = repository.read(key);
        if (stored.isEmpty()) {
            return new Host(machine, null, "", departure);
        }
        try {
            Report report = ticket.openReport(key, stored.get().content(), Report.class);
            Duration age = Duration.ofMillis(clock.millis() - report.atMillis());
            return new Host(
                    machine,
                    report,
                    age.compareTo(SILENCE) > 0 ? "no report for %d s".formatted(age.toSeconds()) : "",
                    departure);
        } catch (FleetException e) {
            return new Host(machine, null, String.valueOf(e.getMessage()), departure);
        }
    }
}
