package dev.heddle.fleet.host;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.orders.Departure;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.orders.Report;
import dev.heddle.fleet.orders.Report.Activity;
import dev.heddle.fleet.repository.Repository;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one machine as its orders say, a step at a time. Without orders that it can trust, it changes nothing. For one thread. */
public final class Keeper {
    private static final Logger LOG = LoggerFactory.getLogger(Keeper.class);

    /** Only a host that runs nothing tries a version again unasked, since it has nothing to lose. */
    private static final Duration RETRY = Duration.ofMinutes(1);

    private static final int MAX_CAUSE_LENGTH = 1400;

    private final HostConfig config;
    private final Repository repository;
    private final InstantSource clock;
    private final StateFile state;

    private final Installer installer;
    private final ServiceDrain drain;
    private final HealthCheck health = new HealthCheck();
    private final Reporter reporter;

    private String sealed = "";
    private Orders orders = Orders.NONE;
    private String complaint = "";
    private Report.@Nullable Failure failure;
    private Instant failedAt = Instant.EPOCH;

    public Keeper(HostConfig config, Repository repository, InstantSource clock) throws IOException {
        this.config = config;
        this.repository = repository;
        this.clock = clock;
        state = new StateFile(config.data());
        installer = new Installer(config, state, new Releases(config, repository));
        drain = new ServiceDrain(state);
        reporter = new Reporter(config, repository, clock);
    }

    /** It takes as long as the hooks that it runs. */
    public void step() throws IOException {
        readOrders();
        Revision service = installer.running();
        if (orders.departures().containsKey(config.id())) {
            report(service == null || drain.advance(service, clock.instant()) ? Activity.DRAINED : Activity.DRAINING);
            return;
        }
        boolean hasOrders = orders.serial() > 0;
        Release installed = state.get().installed();
        Release wanted = hasOrders ? orders.wantedOn(config.id()) : installed;
        boolean isThere = service == null
                ? wanted == null && installed == null && state.get().changingTo() == null
                : service.release().equals(wanted);
        boolean isDone = true;
        if (isThere) {
            failure = null;
        }
        if (!isThere && mayTry(wanted)) {
            isDone = moveTo(wanted);
        } else if (service != null
                && hasOrders
                && drain.hasBegun()
                && !(HealthCheck.ask(service).isEmpty() && drain.cancel(service))) {
            isDone = moveTo(service.release());
        }
        report(isDone ? Activity.SETTLED : Activity.UPDATING);
    }

    /** One step of the machine's shutdown. Returns true once the service has drained and stopped. */
    public boolean shutDown() throws IOException {
        readOrders();
        Revision service = installer.running();
        Departure departure = orders.departures().get(config.id());
        boolean isEnding = departure != null && departure.stage() == Departure.Stage.ENDING;
        if (service != null && !isEnding && !drain.advanceUntilTimeout(service, clock.instant())) {
            report(Activity.DRAINING);
            return false;
        }
        installer.stop();
        if (!isEnding) {
            report(Activity.DRAINED);
        }
        return true;
    }

    /** Repeats the last report if that is due. Another thread may call this while a hook runs. */
    public void showLife() {
        reporter.repeat();
    }

    /** Returns false while it waits. */
    private boolean moveTo(@Nullable Release release) {
        if (!report(Activity.UPDATING) && state.get().installed() == null) {
            return false; // A host that has never reported may be removed without a drain.
        }
        try {
            Revision next = release == null ? null : installer.prepare(release);
            Revision service = installer.running();
            if (service != null && !drain.advanceUntilTimeout(service, clock.instant())) {
                return false;
            }
            installer.change(next);
            LOG.info("Running {}", release == null ? "nothing" : "version " + release.version());
        } catch (FleetException | IOException | UncheckedIOException e) {
            failure = new Report.Failure(
                    release, orders.attempt(), StringUtils.abbreviate(FleetException.describe(e), MAX_CAUSE_LENGTH));
            failedAt = clock.instant();
            LOG.warn("{}", failure.cause());
        }
        return true;
    }

    private boolean mayTry(@Nullable Release release) {
        return failure == null
                || failure.attempt() != orders.attempt()
                || !Objects.equals(failure.release(), release)
                || (installer.running() == null && clock.instant().isAfter(failedAt.plus(RETRY)));
    }

    private void readOrders() throws IOException {
        String key = Orders.key(config.ticket().target());
        try {
            Optional<String> stored = repository.read(key).map(Repository.Stored::content);
            if (stored.isPresent() && !stored.get().equals(sealed)) {
                Orders read = config.ticket().openSigned(key, stored.get(), Orders.class);
                if (read.serial() < state.get().serial()) {
                    throw new FleetException(
                            "The repository's %s is number %d, but this host has seen %d. Put the newer one back, or replace the host."
                                    .formatted(key, read.serial(), state.get().serial()));
                }
                state.set(state.get().seen(read.serial()));
                orders = read;
                sealed = stored.get();
            }
            complaint = "";
        } catch (FleetException e) {
            if (!complaint.equals(e.getMessage())) {
                complaint = String.valueOf(e.getMessage());
                LOG.warn("{}", complaint);
            }
        }
    }

    private boolean report(Activity activity) {
        Revision service = installer.running();
        String sickness = health.sickness(service, clock.instant());
        return reporter.say(new Report(
                0,
                config.address(),
                orders.serial(),
                // Otherwise a version that never works would be ready for long enough to let its rollout go on.
                activity == Activity.SETTLED && health.isInDoubt() ? Activity.UPDATING : activity,
                service == null ? null : service.release(),
                sickness,
                failure,
                complaint.isEmpty() ? drain.note() : complaint));
    }
}
