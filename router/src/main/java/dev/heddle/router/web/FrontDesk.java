package dev.heddle.router.web;

import dev.heddle.api.ApiException;
import dev.heddle.api.ClusterView;
import dev.heddle.api.Launch;
import dev.heddle.api.Line;
import dev.heddle.api.Vitals;
import dev.heddle.api.merge.MergedManagement;
import dev.heddle.api.merge.MergedOperations;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.routing.Wish;
import dev.heddle.router.homes.Routing;
import dev.heddle.router.members.Member;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.web.Launches;
import dev.heddle.yarn.web.Reception;
import dev.heddle.yarn.wire.Ids;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;

/** What the router itself does for one HTTP request. */
record FrontDesk(Self self, Routing routing, Roll roll, Audit.Who caller) implements MergedManagement.Desk {
    private static final String VERSION =
            Objects.toString(FrontDesk.class.getPackage().getImplementationVersion(), "unreleased");

    /** The router, as its callers know it. */
    record Self(String scheme, String url, long startedMillis) {}

    @Override
    public Optional<MergedOperations.Home> homeOf(String applicationId) {
        ApplicationKey id =
                ApplicationKey.parse(applicationId).orElseThrow(() -> ApiException.noSuchApplication(applicationId));
        return Outcomes.await(routing.soleHomeOf(id), Line.USUAL_PATIENCE, caller)
                .map(place -> new MergedOperations.Home(
                        place.home().cluster(), place.home().reason()));
    }

    @Override
    public String newApplicationId() {
        return Ids.application(Outcomes.await(routing.newApplication(), Member.PATIENCE, caller)
                        .getApplicationId())
                .toString();
    }

    @Override
    public void submit(Launch launch, @Nullable String cluster, @Nullable String owner, String traceparent) {
        Audit.Who user = owner != null && caller.proof().equals(Reception.OPERATOR)
                ? new Audit.Who(owner, caller.proof(), caller.user(), caller.from())
                : caller;
        // What is malformed is refused here, before it has a home.
        ApplicationKey id = Ids.application(Launches.onWire(launch).getApplicationId());
        Wish wish = new Wish(
                user.user(),
                launch.queue().strip(),
                StringUtils.defaultIfBlank(launch.label(), Objects.toString(launch.masterLabel(), ""))
                        .strip(),
                cluster == null ? launch.tags() : List.of("heddle.cluster=" + cluster),
                Resources.ofMibAndCores(
                        launch.size().memoryMb(), (int) launch.size().cores()));
        Member home =
                Outcomes.await(routing.place(id, wish), Member.PATIENCE, caller).member();
        roll.approach(home).as(user).submit(launch, null, traceparent);
    }

    @Override
    public Vitals.Software software(Map<String, String> units) {
        return new Vitals.Software(
                VersionInfo.getVersion(),
                VersionInfo.getBuildVersion(),
                VersionInfo.getDate(),
                self.url(),
                self.scheme(),
                units);
    }

    @Override
    public ClusterView asOwn(ClusterView totals) {
        return new ClusterView(
                self.startedMillis(),
                VERSION,
                self.startedMillis(),
                totals.nodes(),
                totals.capacity(),
                totals.used(),
                totals.waitingApplications(),
                totals.runningApplications());
    }
}
