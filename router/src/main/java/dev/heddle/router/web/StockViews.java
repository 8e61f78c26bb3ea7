package dev.heddle.router.web;

import static java.util.stream.Collectors.toMap;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.NodeView;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.yarn.wire.Ids;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAttemptReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationResourceUsageReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeAttributeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueConfigurationsMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueConfigurationsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStatisticsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceInformationProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.jspecify.annotations.Nullable;

/** The records of YARN's client protocol, as operators see them. */
final class StockViews {
    private static final DateTimeFormatter EXPIRY =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSZ", Locale.ROOT);

    private StockViews() {}

    static ApplicationView application(ApplicationReportProto report) {
        ApplicationView.State state = switch (report.getYarnApplicationState()) {
            case NEW, NEW_SAVING, SUBMITTED, ACCEPTED -> ApplicationView.State.ACCEPTED;
            case RUNNING -> ApplicationView.State.RUNNING;
            case FINISHED -> ApplicationView.State.FINISHED;
            case FAILED -> ApplicationView.State.FAILED;
            case KILLED -> ApplicationView.State.KILLED;
        };
        ApplicationView.Verdict verdict = ApplicationView.Verdict.valueOf(
                report.getFinalApplicationStatus().name().replace("APP_", ""));
        ApplicationResourceUsageReportProto use = report.getAppResourceUsage();
        return new ApplicationView(
                Ids.application(report.getApplicationId()).toString(),
                report.getName(),
                report.getApplicationType(),
                report.getUser(),
                path(report.getQueue()),
                report.getApplicationTagsList(),
                state,
                !state.hasEnded()
                        ? null
                        : switch (verdict) {
                            case SUCCEEDED, ENDED, UNDEFINED -> ApplicationView.Outcome.SUCCEEDED;
                            case FAILED -> ApplicationView.Outcome.FAILED;
                            case KILLED -> ApplicationView.Outcome.KILLED;
                        },
                report.getProgress(),
                report.getStartTime(),
                state.hasEnded() ? report.getFinishTime() : null,
                Math.max(0, use.getNumUsedContainers()),
                size(use.getUsedResources()),
                Objects.toString(given(report.getDiagnostics()), ""),
                given(report.getOriginalTrackingUrl()),
                verdict,
                report.getPriority().getPriority(),
                moment(report.getLaunchTime()),
                deadline(report),
                label(report.getAppNodeLabelExpression()),
                label(report.getAmNodeLabelExpression()),
                report.getUnmanagedApplication(),
                null,
                given(report.getHost()) == null ? null : report.getHost() + ":" + report.getRpcPort(),
                Size.NONE,
                new ApplicationView.Spent(
                        Math.max(0, use.getMemorySeconds()),
                        Math.max(0, use.getVcoreSeconds()),
                        new ApplicationView.Preempted(
                                0,
                                0,
                                0,
                                0,
                                Math.max(0, use.getPreemptedMemorySeconds()),
                                Math.max(0, use.getPreemptedVcoreSeconds()))),
                null,
                List.of(),
                null,
                null);
    }

    private static @Nullable Long deadline(ApplicationReportProto report) {
        return report.getAppTimeoutsList().stream()
                .map(each -> each.getApplicationTimeout().getExpireTime())
                .filter(time -> time.matches("\\d.*"))
                .map(time -> OffsetDateTime.parse(time, EXPIRY).toInstant().toEpochMilli())
                .findAny()
                .orElse(null);
    }

    /** Stock knows where a master runs only while it does. */
    static AttemptView attempt(ApplicationAttemptReportProto report, List<ContainerView> live) {
        String master = report.hasAmContainerId()
                ? Ids.container(report.getAmContainerId()).toString()
                : "";
        return new AttemptView(
                Ids.attempt(report.getApplicationAttemptId()).toString(),
                report.getApplicationAttemptId().getAttemptId(),
                AttemptView.State.valueOf(report.getYarnApplicationAttemptState()
                        .name()
                        .replaceAll("APP_ATTEMPT_|_SAVING", "")
                        .replaceFirst("NEW|SUBMITTED", "SCHEDULED")),
                report.getStartTime(),
                moment(report.getFinishTime()),
                live.stream()
                        .filter(container -> container.id().equals(master))
                        .map(container -> new AttemptView.Master(
                                master, container.node(), container.nodeHttpAddress(), container.size()))
                        .findAny()
                        .orElse(null),
                report.getDiagnostics());
    }

    static ContainerView container(ContainerReportProto report) {
        boolean ended = report.getContainerState() == ContainerStateProto.C_COMPLETE;
        return new ContainerView(
                Ids.container(report.getContainerId()).toString(),
                Ids.node(report.getNodeId()).toString(),
                report.getNodeHttpAddress().replaceFirst("^https?://", ""),
                ended ? ContainerView.State.ENDED : ContainerView.State.RUNNING,
                size(report.getResource()),
                report.getCreationTime(),
                ended ? report.getContainerExitStatus() : null,
                report.getDiagnosticsInfo(),
                report.getPriority().getPriority(),
                moment(report.getFinishTime()));
    }

    static NodeView node(NodeReportProto report) {
        return new NodeView(
                Ids.node(report.getNodeId()).toString(),
                report.getHttpAddress(),
                report.getRackName(),
                report.getNodeLabelsList().stream().findFirst().orElse(""),
                switch (report.getNodeState()) {
                    case NS_NEW, NS_RUNNING -> NodeView.State.RUNNING;
                    case NS_UNHEALTHY -> NodeView.State.UNHEALTHY;
                    case NS_DECOMMISSIONING -> NodeView.State.DRAINING;
                    case NS_DECOMMISSIONED -> NodeView.State.DECOMMISSIONED;
                    case NS_LOST, NS_REBOOTED -> NodeView.State.LOST;
                    case NS_SHUTDOWN -> NodeView.State.SHUTDOWN;
                },
                report.getHealthReport(),
                StockCluster.VERSION,
                report.getLastHealthReportTime(),
                report.getNumContainers(),
                size(report.getCapability()),
                size(report.getUsed()),
                Size.NONE,
                null,
                report.getNodeAttributesList().stream()
                        .collect(toMap(
                                each -> each.getAttributeKey().getAttributePrefix() + "/"
                                        + each.getAttributeKey().getAttributeName(),
                                NodeAttributeProto::getAttributeValue,
                                (first, second) -> second)),
                null,
                null);
    }

    /**
     * The Fair scheduler gives its amounts, and the Capacity scheduler fractions of the parent's.
     *
     * @param total of the nodes with no label
     */
    static QueueView queue(QueueInfoProto queue, Size total) {
        QueueStatisticsProto figures = queue.getQueueStatistics();
        boolean fair = isFair(queue);
        QueueConfigurationsProto shares = queue.getQueueConfigurationsMapList().stream()
                .filter(each -> each.getPartitionName().isEmpty())
                .map(QueueConfigurationsMapProto::getQueueConfigurations)
                .findAny()
                .orElse(QueueConfigurationsProto.getDefaultInstance());
        Size guarantee = fair
                ? new Size(queue.getMinResourceMemory(), queue.getMinResourceVCore(), Map.of())
                : part(total, shares.getAbsoluteCapacity());
        return new QueueView(
                path(queue.getQueuePath().isEmpty() ? queue.getQueueName() : queue.getQueuePath()),
                guarantee,
                fair
                        ? new Size(queue.getMaxResourceMemory(), queue.getMaxResourceVCore(), Map.of())
                        : part(total, shares.getAbsoluteMaxCapacity()),
                fair
                        ? new Size(queue.getSteadyFairShareMemory(), queue.getSteadyFairShareVCore(), Map.of())
                        : guarantee,
                fair ? part(total, queue.getCapacity()) : Size.NONE,
                new Size(figures.getAllocatedMemoryMB(), (double) figures.getAllocatedVCores(), Map.of()),
                new Size(figures.getReservedMemoryMB(), (double) figures.getReservedVCores(), Map.of()),
                new Size(figures.getPendingMemoryMB(), (double) figures.getPendingVCores(), Map.of()),
                (int) figures.getNumAppsPending(),
                (int) figures.getNumAppsRunning(),
                List.of(),
                queue.getChildQueuesList().stream()
                        .map(child -> queue(child, total))
                        .toList(),
                (int) figures.getAllocatedContainers(),
                figures.getPendingContainers(),
                (int) figures.getReservedContainers(),
                new QueueView.Rules(
                        queue.getChildQueuesCount() == 0,
                        false,
                        queue.getState() == QueueStateProto.Q_RUNNING,
                        fair ? "FAIR" : "FIFO",
                        queue.getWeight() > 0 ? (Double) (double) queue.getWeight() : null,
                        0,
                        queue.getAccessibleNodeLabelsList(),
                        queue.getDefaultNodeLabelExpression(),
                        null,
                        null,
                        null,
                        null,
                        null,
                        0,
                        null,
                        null,
                        // The Fair scheduler fills this field with its opposite.
                        fair == queue.getPreemptionDisabled(),
                        false,
                        false),
                null);
    }

    static boolean isFair(QueueInfoProto queue) {
        return queue.getSchedulerType().equals("FairScheduler");
    }

    /** Stock gives -1 for what it hides, and for what has ended. */
    static Size size(ResourceProto amount) {
        return new Size(
                Math.max(0, amount.getMemory()),
                Math.max(0, amount.getVirtualCores()),
                amount.getResourceValueMapList().stream()
                        .filter(type -> !Set.of("memory-mb", "vcores").contains(type.getKey()))
                        .collect(toMap(
                                ResourceInformationProto::getKey, type -> Math.max(0, type.getValue()), Long::sum)));
    }

    static String path(String queue) {
        return queue.equals("root") || queue.startsWith("root.") ? queue : "root." + queue;
    }

    private static Size part(Size whole, double fraction) {
        return new Size(
                Math.round((double) whole.memoryMb() * fraction),
                Math.round(whole.cores() * fraction * 1000) / 1000.0,
                Map.of());
    }

    private static @Nullable String label(String expression) {
        return expression.equals("<DEFAULT_PARTITION>")
                ? ""
                : expression.isEmpty() || expression.equals("<Not set>") ? null : expression;
    }

    private static @Nullable String given(String text) {
        return text.isEmpty() || text.equals("N/A") ? null : text;
    }

    private static @Nullable Long moment(long millis) {
        return millis <= 0 ? null : millis;
    }
}
