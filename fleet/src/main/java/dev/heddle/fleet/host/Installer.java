package dev.heddle.fleet.host;

import static dev.heddle.fleet.bundle.AppSpec.Event.AFTER_ALLOW_TRAFFIC;
import static dev.heddle.fleet.bundle.AppSpec.Event.AFTER_BLOCK_TRAFFIC;
import static dev.heddle.fleet.bundle.AppSpec.Event.AFTER_INSTALL;
import static dev.heddle.fleet.bundle.AppSpec.Event.APPLICATION_START;
import static dev.heddle.fleet.bundle.AppSpec.Event.APPLICATION_STOP;
import static dev.heddle.fleet.bundle.AppSpec.Event.BEFORE_ALLOW_TRAFFIC;
import static dev.heddle.fleet.bundle.AppSpec.Event.BEFORE_BLOCK_TRAFFIC;
import static dev.heddle.fleet.bundle.AppSpec.Event.BEFORE_INSTALL;
import static dev.heddle.fleet.bundle.AppSpec.Event.VALIDATE_SERVICE;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stops one version and starts another, in CodeDeploy's order. Whatever fails, it puts the old version back. For one thread. */
final class Installer {
    private static final Logger LOG = LoggerFactory.getLogger(Installer.class);

    private final StateFile state;
    private final Releases releases;
    private final Placement placement;
    private final String boot;
    private @Nullable Revision running;

    /** Adopts the service if an earlier process started it, and the machine has not restarted since. */
    Installer(HostConfig config, StateFile state, Releases releases) throws IOException {
        this.state = state;
        this.releases = releases;
        placement = new Placement(config, state);
        boot = Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        Release installed = state.get().installed();
        running = installed != null && state.get().startedOnBoot().equals(boot) ? releases.fetch(installed) : null;
    }

    @Nullable
    Revision running() {
        return running;
    }

    /** Fetches and checks a version. If it is refused, the old one goes on running, or is started if the machine has just booted. */
    Revision prepare(Release release) {
        try {
            Revision next = releases.fetch(release);
            next.checkAccounts();
            return next;
        } catch (FleetException | IOException e) {
            throw new FleetException(FleetException.describe(e) + (running == null ? restore() : ""), e);
        }
    }

    /** Moves to a version, or with null to none. Moving to the running one restarts it. */
    void change(@Nullable Revision next) throws IOException {
        try {
            Revision old = running;
            if (old == null) {
                stopRemains();
            } else {
                stop(old);
            }
            start(next);
        } catch (FleetException | IOException e) {
            throw new FleetException(FleetException.describe(e) + restore(), e);
        }
    }

    /** Stops the service and leaves its files, as when the machine shuts down. */
    void stop() throws IOException {
        if (running != null) {
            stop(running);
        }
    }

    private void stop(Revision revision) throws IOException {
        state.set(state.get().stopping());
        running = null;
        revision.run(BEFORE_BLOCK_TRAFFIC, AFTER_BLOCK_TRAFFIC, APPLICATION_STOP);
    }

    private void start(@Nullable Revision next) throws IOException {
        if (next == null) {
            placement.keepOnly(new TreeSet<>());
            state.set(state.get().started(null, ""));
            return;
        }
        state.set(state.get().changing(next.release()));
        next.run(BEFORE_INSTALL);
        placement.install(next);
        next.run(AFTER_INSTALL, APPLICATION_START, VALIDATE_SERVICE, BEFORE_ALLOW_TRAFFIC, AFTER_ALLOW_TRAFFIC);
        releases.keep(next.release());
        state.set(state.get().started(next.release(), boot));
        running = next;
    }

    /** Returns what is to be added to the failure's message. */
    private String restore() {
        Release installed = state.get().installed();
        try {
            stopRemains();
            start(installed == null ? null : releases.fetch(installed));
            return "";
        } catch (FleetException | IOException e) {
            return " Putting the old version back failed too: " + FleetException.describe(e);
        }
    }

    /** After a failure or a crash, nobody knows what runs. A stop script may well fail when nothing does. */
    private void stopRemains() throws IOException {
        Release last = state.get().changingTo() == null
                ? state.get().installed()
                : state.get().changingTo();
        if (last != null) {
            try {
                releases.fetch(last).run(APPLICATION_STOP);
            } catch (FleetException e) {
                LOG.warn("{}", e.getMessage());
            }
        }
    }
}
