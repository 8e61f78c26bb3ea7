package dev.heddle.manager.operators;

import dev.heddle.api.ApiException;
import dev.heddle.api.FleetView;
import dev.heddle.api.Management;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.access.Identity;
import dev.heddle.manager.config.ManagerConfig;
import dev.heddle.manager.logs.LogStreams;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Allowance;
import dev.heddle.yarn.security.Tls;
import java.util.Optional;
import java.util.function.Supplier;

/** What all of the console's callers share. */
public final class Facilities {
    /** Half of what there are for all users together. */
    private static final int MAX_STREAMS_FOR_A_USER = LogStreams.MAX_STREAMS / 2;

    final Gatekeeper gatekeeper;
    final Views views;
    final Planner planner;
    final Surveys surveys;
    final LogStreams logs;
    final Allowance streams = Allowance.atOnce("log streams", MAX_STREAMS_FOR_A_USER);
    final Optional<String> logSearch;
    final String scheme;
    final Supplier<FleetView> fleet;

    private final Supplier<Optional<Active>> active;
    private final boolean paired;

    public Facilities(
            Supplier<Optional<Active>> active,
            Gatekeeper gatekeeper,
            ManagerConfig config,
            Settings site,
            Supplier<FleetView> fleet) {
        this.fleet = fleet;
        this.active = active;
        this.paired = config.pair().isPresent();
        this.gatekeeper = gatekeeper;
        this.views = new Views(config.cluster().types());
        this.planner = new Planner(views);
        this.surveys = new Surveys(config.cluster().types());
        this.logs = new LogStreams(site);
        this.logSearch = config.logSearch();
        this.scheme = Tls.scheme(site);
    }

    /** The cluster as this caller may see and change it. */
    public Management forCaller(Identity caller) {
        return new ClusterManagement(this, caller);
    }

    /** Throws an {@link ApiException} while this manager is not the active one. */
    public Active active() {
        return active.get()
                .orElseThrow(() -> paired
                        ? ApiException.standby()
                        : new ApiException(
                                ApiException.Code.UNAVAILABLE, "The manager is starting or stopping. Try again soon."));
    }
}
