package dev.heddle.yarn.wire;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.yarn.config.Problem;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.proto.YarnProtos.AppTimeoutsMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAttemptReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationResourceUsageReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationTimeoutProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationTimeoutTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.FinalApplicationStatusProto;
import org.apache.hadoop.yarn.proto.YarnProtos.StringLongMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.YarnApplicationAttemptStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.YarnApplicationStateProto;
import org.jspecify.annotations.Nullable;

/**
 * Applications and attempts as YARN's clients see them.
 *
 * @param proxy the URL under which {@code /proxy/ID/} leads to a master's page
 */
public record ApplicationReports(Sizes sizes, String proxy) {
    /** MapReduce's client takes this, as a host, to mean that it may not call the master. */
    private static final String NONE = "N/A";

    private static final DateTimeFormatter DEADLINE =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSZ", Locale.ROOT);

    /** All that is told to a caller who may not view the application. */
    public ApplicationReportProto.Builder blank(ApplicationStatus status) {
        ApplicationRecord stored = status.stored();
        Submission submission = stored.submission();
        List<AttemptRecord> attempts = status.attempts();
        return ApplicationReportProto.newBuilder()
                .setApplicationId(Ids.onWire(status.id()))
                .setCurrentApplicationAttemptId(Ids.onWire(status.id().attempt(-1)))
                .setUser(submission.user())
                .setQueue(stored.queue())
                .setName(submission.name())
                .setApplicationType(submission.type())
                .addAllApplicationTags(submission.tags())
                .setUnmanagedApplication(submission.unmanaged())
                .setPriority(Containers.priority(stored.priority()))
                .setYarnApplicationState(
                        YarnApplicationStateProto.valueOf(status.state().name()))
                .setFinalApplicationStatus(FinalApplicationStatusProto.valueOf("APP_" + stored.verdict()))
                .setSubmitTime(stored.submittedMillis())
                .setStartTime(stored.submittedMillis())
                .setLaunchTime(attempts.stream()
                        .map(AttemptRecord::master)
                        .filter(Objects::nonNull)
                        .mapToLong(ContainerInfo::createdMillis)
                        .findFirst()
                        .orElse(0))
                .setFinishTime(stored.endedMillis())
                .setAppNodeLabelExpression(label(submission.partition()))
                .setAmNodeLabelExpression(label(
                        submission.unmanaged()
                                ? null
                                : submission.master().get(0).partition()))
                .setHost(NONE)
                .setRpcPort(-1)
                .setTrackingUrl(NONE)
                .setOriginalTrackingUrl(NONE)
                .setDiagnostics(NONE)
                .setAppResourceUsage(usage(0, Resources.NONE, Resources.NONE, ResourceSeconds.NONE));
    }

    /**
     * The whole report.
     *
     * @param queue the books of the application's queue in the default partition, if it is still there
     */
    public ApplicationReportProto.Builder full(
            ApplicationStatus status, QueueStatus.@Nullable Usage queue, long wallMillis) {
        ApplicationResourceUsageReportProto.Builder usage =
                usage(status.containers(), status.granted(), status.waiting(), status.usage());
        if (queue != null) {
            usage.setQueueUsagePercentage(
                    (float) (100 * status.granted().dominantShareOf(QueueReports.entitlement(queue))));
            usage.setClusterUsagePercentage((float) (100 * status.granted().dominantShareOf(queue.total())));
        }
        ApplicationReportProto.Builder report = blank(status)
                .setCurrentApplicationAttemptId(Ids.onWire(status.id()
                        .attempt(latest(status)
                                .map(attempt -> attempt.id().number())
                                .orElse(-1))))
                .setTrackingUrl(proxyUrl(status.id()))
                .setOriginalTrackingUrl(trackingUrl(status).orElse(NONE))
                .setDiagnostics(diagnostics(status, sizes.types()))
                .setProgress(status.state().ended() ? 1 : status.progress())
                .setAppResourceUsage(usage)
                .addAppTimeouts(lifetime(status, wallMillis));
        MasterAddress master = status.master();
        return master == null ? report : report.setHost(master.host()).setRpcPort(master.rpcPort());
    }

    public ApplicationAttemptReportProto attempt(ApplicationStatus status, AttemptRecord attempt) {
        boolean isLatest = latest(status).filter(attempt::equals).isPresent();
        MasterAddress master = isLatest ? status.master() : null;
        ContainerInfo container = attempt.master();
        ApplicationAttemptReportProto.Builder report = ApplicationAttemptReportProto.newBuilder()
                .setApplicationAttemptId(Ids.onWire(attempt.id()))
                .setYarnApplicationAttemptState(
                        YarnApplicationAttemptStateProto.valueOf("APP_ATTEMPT_" + attempt.state()))
                .setHost(
                        master != null
                                ? master.host()
                                : container != null ? container.node().id().host() : NONE)
                .setRpcPort(master == null ? -1 : master.rpcPort())
                .setTrackingUrl(proxyUrl(status.id()))
                .setOriginalTrackingUrl(isLatest ? trackingUrl(status).orElse(NONE) : NONE)
                .setDiagnostics(attempt.diagnostics())
                .setStartTime(attempt.startedMillis())
                .setFinishTime(attempt.endedMillis());
        return container == null
                ? report.build()
                : report.setAmContainerId(Ids.onWire(container.id())).build();
    }

    public static Optional<AttemptRecord> latest(ApplicationStatus status) {
        List<AttemptRecord> attempts = status.attempts();
        return attempts.isEmpty() ? Optional.empty() : Optional.of(attempts.get(attempts.size() - 1));
    }

    /** The master's own page: the one that it registered while it runs, and afterwards the one that it left. */
    public static Optional<String> trackingUrl(ApplicationStatus status) {
        Optional<String> url = status.state().ended()
                ? latest(status).map(AttemptRecord::trackingUrl)
                : Optional.ofNullable(status.master()).map(MasterAddress::trackingUrl);
        return url.map(String::strip).filter(text -> !text.isEmpty() && !text.equals(NONE));
    }

    /** How the application ended, or else why it waits. */
    public static String diagnostics(ApplicationStatus status, ResourceTypes types) {
        return Stream.concat(
                        Stream.of(status.stored().diagnostics()),
                        status.reasons().stream().map(reason -> reason.message(types)))
                .filter(line -> !line.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    public static String deadlineOnWire(long wallMillis) {
        return wallMillis == 0
                ? "UNLIMITED"
                : DEADLINE.format(Instant.ofEpochMilli(wallMillis).atOffset(ZoneOffset.UTC));
    }

    public static long deadline(String text) {
        try {
            return OffsetDateTime.parse(text.strip(), DEADLINE).toInstant().toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT,
                    "The expiry time %s is not understood. Write it like 2030-01-31T23:59:00.000+0000."
                            .formatted(Problem.quote(text)));
        }
    }

    private String proxyUrl(ApplicationKey id) {
        return proxy + "/proxy/" + id + "/";
    }

    private static String label(@Nullable String partition) {
        if (partition == null) {
            return "<Not set>";
        }
        return partition.isEmpty() ? "<DEFAULT_PARTITION>" : partition;
    }

    private static AppTimeoutsMapProto lifetime(ApplicationStatus status, long wallMillis) {
        long deadline = status.stored().deadlineMillis();
        long secondsLeft = status.state().ended() ? 0 : Math.max(0, (deadline - wallMillis) / 1000);
        ApplicationTimeoutTypeProto type = ApplicationTimeoutTypeProto.APP_TIMEOUT_LIFETIME;
        return AppTimeoutsMapProto.newBuilder()
                .setApplicationTimeoutType(type)
                .setApplicationTimeout(ApplicationTimeoutProto.newBuilder()
                        .setApplicationTimeoutType(type)
                        .setExpireTime(deadlineOnWire(deadline))
                        .setRemainingTime(deadline == 0 ? -1 : secondsLeft))
                .build();
    }

    private ApplicationResourceUsageReportProto.Builder usage(
            int containers, Resources granted, Resources waiting, ResourceSeconds used) {
        return ApplicationResourceUsageReportProto.newBuilder()
                .setNumUsedContainers(containers)
                .setUsedResources(sizes.onWire(granted))
                .setReservedResources(sizes.onWire(Resources.NONE))
                .setNeededResources(sizes.onWire(granted.plus(waiting)))
                .setMemorySeconds(used.mibSeconds())
                .setVcoreSeconds(used.coreSeconds())
                .addAllApplicationResourceUsageMap(seconds(used.mibSeconds(), used.coreSeconds()))
                .setPreemptedMemorySeconds(used.preempted().mibSeconds())
                .setPreemptedVcoreSeconds(used.preempted().coreSeconds())
                .addAllApplicationPreemptedResourceUsageMap(
                        seconds(used.preempted().mibSeconds(), used.preempted().coreSeconds()));
    }

    private static List<StringLongMapProto> seconds(long mib, long cores) {
        return List.of(
                StringLongMapProto.newBuilder()
                        .setKey("memory-mb")
                        .setValue(mib)
                        .build(),
                StringLongMapProto.newBuilder().setKey("vcores").setValue(cores).build());
    }
}
