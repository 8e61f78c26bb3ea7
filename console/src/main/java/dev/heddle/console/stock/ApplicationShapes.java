package dev.heddle.console.stock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Management;
import dev.heddle.api.ManyClusters;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.api.Vitals;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applications, attempts and containers in stock's shapes, for one request. */
record ApplicationShapes(ClusterView cluster, Map<String, QueueView> queues, Vitals.Software software, long now) {
    static final DateTimeFormatter EXPIRY = DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSZ", Locale.ROOT);
    static final String LIFETIME = "LIFETIME";

    static ApplicationShapes of(Management cluster) {
        return new ApplicationShapes(
                cluster.cluster(),
                cluster.queues().flattened().collect(toMap(QueueView::path, queue -> queue)),
                cluster.software(),
                System.currentTimeMillis());
    }

    /** For one application, of which its own cluster says all. */
    static ApplicationShapes of(Management cluster, ApplicationView view) {
        return of(cluster instanceof ManyClusters many && view.cluster() != null ? many.only(view.cluster()) : cluster);
    }

    Doc application(ApplicationView view) {
        boolean ended = view.state().hasEnded();
        boolean tracked = view.state() != ApplicationView.State.ACCEPTED;
        ApplicationView.Preempted preempted = view.spent().preempted();
        Optional<AttemptView.Master> master = Optional.ofNullable(view.master());
        QueueView queue = queues.get(view.queue());
        return Doc.of("id", view.id())
                .with("user", view.user())
                .with("name", view.name())
                .with("queue", view.queue())
                .with("state", view.state())
                .with("finalStatus", view.verdict())
                .with("progress", (float)
                        (view.state() == ApplicationView.State.FAILED ? 0 : ended ? 100 : 100 * view.progress()))
                .with("trackingUI", !tracked ? "UNASSIGNED" : ended ? "History" : "ApplicationMaster")
                .with("trackingUrl", tracked ? proxyUrl(view) : null)
                .with("diagnostics", view.diagnostics())
                .with("clusterId", cluster.id())
                .with("cluster", view.cluster())
                .with("placement", view.placement())
                .with("applicationType", view.type())
                .with("applicationTags", String.join(",", view.tags()))
                .with("priority", view.priority())
                .with("startedTime", view.submittedAtMillis())
                .with("launchTime", orZero(view.launchedAtMillis()))
                .with("finishedTime", orZero(view.endedAtMillis()))
                .with("elapsedTime", elapsed(view.submittedAtMillis(), view.endedAtMillis()))
                .with(
                        "amContainerLogs",
                        master.map(it -> logs(it.nodeHttpAddress(), it.container(), view))
                                .orElse(null))
                .with(
                        "amHostHttpAddress",
                        master.map(AttemptView.Master::nodeHttpAddress).orElse(null))
                .with(
                        "amRPCAddress",
                        Optional.ofNullable(view.rpcAddress())
                                .filter(address -> !address.endsWith(":-1"))
                                .orElse(null))
                .with("masterNodeId", master.map(AttemptView.Master::node).orElse(""))
                .with("allocatedMB", ended ? -1 : view.used().memoryMb())
                .with("allocatedVCores", ended ? -1 : Amounts.cores(view.used()))
                .with("reservedMB", ended ? -1 : 0)
                .with("reservedVCores", ended ? -1 : 0)
                .with("runningContainers", ended ? -1 : view.containers())
                .with("memorySeconds", view.spent().memoryMbSeconds())
                .with("vcoreSeconds", view.spent().coreSeconds())
                .with(
                        "queueUsagePercentage",
                        queue == null
                                ? 0f
                                : Amounts.percent(
                                        view.used(), Amounts.entitlement(queue.guarantee(), queue.steadyShare())))
                .with("clusterUsagePercentage", Amounts.percent(view.used(), cluster.capacity()))
                .with(
                        "resourceSecondsMap",
                        Amounts.seconds(
                                view.spent().memoryMbSeconds(), view.spent().coreSeconds()))
                .with("preemptedResourceMB", preempted.memoryMb())
                .with("preemptedResourceVCores", preempted.cores())
                .with("numNonAMContainerPreempted", preempted.containers() - preempted.masters())
                .with("numAMContainerPreempted", preempted.masters())
                .with("preemptedMemorySeconds", preempted.memoryMbSeconds())
                .with("preemptedVcoreSeconds", preempted.coreSeconds())
                .with(
                        "preemptedResourceSecondsMap",
                        preempted.containers() == 0
                                ? null
                                : Amounts.seconds(preempted.memoryMbSeconds(), preempted.coreSeconds()))
                .with(
                        "logAggregationStatus",
                        Optional.ofNullable(view.logUpload())
                                .map(ApplicationView.LogUpload::status)
                                .orElse(null))
                .with("unmanagedApplication", view.unmanaged())
                .with("appNodeLabelExpression", Objects.toString(view.label(), ""))
                .with("amNodeLabelExpression", Objects.toString(view.masterLabel(), ""))
                .with("resourceInfo", ended ? null : usage(view))
                .with("timeouts", timeouts(view));
    }

    private Doc usage(ApplicationView view) {
        Amounts amounts = new Amounts(software.units());
        return Doc.of(
                "resourceUsagesByPartition",
                List.of(Doc.of("partitionName", Objects.toString(view.label(), ""))
                        .with("used", amounts.of(view.used()))
                        .with("reserved", amounts.of(Size.NONE))
                        .with("pending", amounts.of(view.asked()))
                        .with("amUsed", amounts.of(masterSize(view)))));
    }

    static Size masterSize(ApplicationView view) {
        return view.master() == null || view.containers() == 0
                ? Size.NONE
                : view.master().size();
    }

    static Doc timeouts(ApplicationView view) {
        return Doc.of("timeout", List.of(timeout(view)));
    }

    static Doc timeout(ApplicationView view) {
        Long deadline = view.deadlineMillis();
        return Doc.of("type", LIFETIME)
                .with(
                        "expiryTime",
                        deadline == null
                                ? "UNLIMITED"
                                : EXPIRY.format(Instant.ofEpochMilli(deadline).atOffset(ZoneOffset.UTC)))
                .with(
                        "remainingTimeInSeconds",
                        deadline == null
                                ? -1
                                : view.state().hasEnded()
                                        ? 0
                                        : Math.max(0, deadline - System.currentTimeMillis()) / 1000);
    }

    /** {@code yarn logs -am} fails on a missing field, so an attempt with no master has empty ones. */
    Doc attemptInList(AttemptView attempt, ApplicationView application) {
        AttemptView.Master master =
                Objects.requireNonNullElse(attempt.master(), new AttemptView.Master("", "", "", Size.NONE));
        return Doc.of("id", attempt.number())
                .with("startTime", attempt.startedAtMillis())
                .with("finishedTime", orZero(attempt.endedAtMillis()))
                .with("containerId", master.container())
                .with("nodeHttpAddress", master.nodeHttpAddress())
                .with("nodeId", master.node())
                .with(
                        "logsLink",
                        attempt.master() == null ? "" : logs(master.nodeHttpAddress(), master.container(), application))
                .with("appAttemptId", attempt.id())
                .with("appAttemptState", attempt.state());
    }

    /** Stock has another shape for one attempt alone. */
    Doc attempt(AttemptView attempt, ApplicationView application) {
        String address =
                attempt.endedAtMillis() == null ? Objects.toString(application.rpcAddress(), "N/A:-1") : "N/A:-1";
        int colon = address.lastIndexOf(':');
        return Doc.of("appAttemptId", attempt.id())
                .with("host", address.substring(0, colon))
                .with("rpcPort", Integer.parseInt(address.substring(colon + 1)))
                .with("trackingUrl", proxyUrl(application))
                .with("originalTrackingUrl", Objects.toString(application.trackingUrl(), "N/A"))
                .with("diagnosticsInfo", attempt.diagnostics())
                .with("appAttemptState", attempt.state())
                .with(
                        "amContainerId",
                        attempt.master() == null ? null : attempt.master().container())
                .with("startedTime", attempt.startedAtMillis())
                .with("finishedTime", orZero(attempt.endedAtMillis()));
    }

    Doc container(ContainerView container, ApplicationView application) {
        return Doc.of("containerId", container.id())
                .with("allocatedMB", container.size().memoryMb())
                .with("allocatedVCores", Amounts.cores(container.size()))
                .with("assignedNodeId", container.node())
                .with("priority", container.priority())
                .with("startedTime", container.grantedAtMillis())
                .with("finishedTime", orZero(container.endedAtMillis()))
                .with("elapsedTime", elapsed(container.grantedAtMillis(), container.endedAtMillis()))
                .with("diagnosticsInfo", container.diagnostics().isEmpty() ? null : container.diagnostics())
                .with("logUrl", logs(container.nodeHttpAddress(), container.id(), application))
                .with("containerExitStatus", Objects.requireNonNullElse(container.exitStatus(), 0))
                .with("containerState", container.state() == ContainerView.State.ENDED ? "COMPLETE" : "RUNNING")
                .with("nodeHttpAddress", software.scheme() + "://" + container.nodeHttpAddress())
                .with("nodeId", container.node())
                .with("allocatedResources", Doc.entries(Amounts.byType(container.size())));
    }

    private String proxyUrl(ApplicationView application) {
        return software.proxy() + "/proxy/" + application.id() + "/";
    }

    private long elapsed(long start, @Nullable Long end) {
        return Math.max(0, Objects.requireNonNullElse(end, now) - start);
    }

    private String logs(String agent, String container, ApplicationView application) {
        return "%s://%s/node/containerlogs/%s/%s"
                .formatted(software.scheme(), agent, container, URLEncoder.encode(application.user(), UTF_8));
    }

    private static long orZero(@Nullable Long millis) {
        return millis == null ? 0 : millis;
    }
}
