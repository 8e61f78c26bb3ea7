package dev.heddle.console.pages;

import dev.heddle.api.Advice;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Management;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.Usage;
import dev.heddle.api.Why;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One application, with all that may explain it.
 *
 * @param failures the first of its containers to fail, since later failures are often only their consequence
 * @param usage empty once it has ended
 */
public record ApplicationPage(
        ApplicationView application,
        List<AttemptView> attempts,
        Why why,
        List<ContainerView> failures,
        Page<ContainerView> containers,
        Optional<Usage> usage,
        Optional<Advice> advice,
        List<ApplicationView> children,
        List<Management.ShellVisit> shells,
        Optional<String> logSearch) {
    private static final int MAX_FAILURES = 3;
    private static final int MAX_CHILDREN = 20;
    private static final int MAX_LANES = 40;

    /** One bar of the timeline. */
    public record Lane(
            String name,
            String state,
            long startMillis,
            @Nullable Long endMillis) {}

    static ApplicationPage of(Management cluster, String id, PageRequest page) {
        ApplicationDetail detail = cluster.application(id);
        ApplicationView view = detail.application();
        return new ApplicationPage(
                view,
                detail.attempts(),
                Pages.ifOffered(() -> cluster.why(id)).orElse(new Why(List.of())),
                Pages.ifOffered(() -> cluster.failures(id, MAX_FAILURES)).orElse(List.of()),
                cluster.containers(id, page),
                view.containers() == 0
                        ? Optional.empty()
                        : Pages.ifOffered(() -> cluster.usage(id, PageRequest.MAX_LIMIT)),
                advice(cluster, view),
                cluster.applications(ApplicationFilter.causedBy(view.id()), new PageRequest(null, MAX_CHILDREN))
                        .items(),
                cluster.shellVisits(id),
                cluster.logSearch(view));
    }

    private static Optional<Advice> advice(Management cluster, ApplicationView view) {
        try {
            return Optional.of(cluster.advice(view.id(), view.user()));
        } catch (ApiException notMeasured) {
            return Optional.empty();
        }
    }

    public boolean hasFailed() {
        return application.outcome() == ApplicationView.Outcome.FAILED;
    }

    public Optional<Usage.Used> usedBy(ContainerView container) {
        return usage.stream()
                .flatMap(all -> all.containers().stream())
                .filter(row -> row.id().equals(container.id()))
                .map(Usage.Row::used)
                .findAny();
    }

    public List<Lane> lanes() {
        List<Lane> lanes = new ArrayList<>();
        if (!application.unmanaged()) {
            lanes.add(new Lane(
                    "Waiting for a master",
                    "ACCEPTED",
                    application.submittedAtMillis(),
                    application.launchedAtMillis() == null
                            ? application.endedAtMillis()
                            : application.launchedAtMillis()));
        }
        attempts.forEach(attempt -> lanes.add(new Lane(
                "Attempt " + attempt.number(),
                attempt.state().name(),
                attempt.startedAtMillis(),
                attempt.endedAtMillis())));
        containers.items().stream()
                .limit(MAX_LANES)
                .forEach(container -> lanes.add(new Lane(
                        container.id().replaceFirst(".*_(\\d+_\\d+)$", "Container $1"),
                        container.outcome(),
                        container.grantedAtMillis(),
                        container.endedAtMillis())));
        return lanes;
    }

    /** Where the timeline ends. */
    public long endMillis() {
        long now = System.currentTimeMillis();
        return lanes().stream()
                .mapToLong(lane -> Objects.requireNonNullElse(lane.endMillis(), now))
                .max()
                .orElse(now);
    }
}
