package dev.heddle.manager.published;

import dev.heddle.api.ApplicationView;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.writer.Threads;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.yarn.proto.YarnProtos.LogAggregationStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.LogAggregationReportProto;

/** How the upload of each remembered application's logs is going, as its nodes report it. Any thread may call it. */
public final class Uploads {
    /** As in YARN: a node that has said nothing for this long is not waited for. */
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final boolean enabled;
    private final Map<ApplicationKey, Progress> byApplication = new HashMap<>();

    private static final class Progress {
        final long sinceMillis = Threads.steadyMillis();
        final Set<NodeKey> awaited = new HashSet<>();
        final Map<NodeKey, String> failures = new HashMap<>();
    }

    public Uploads(boolean enabled) {
        this.enabled = enabled;
    }

    /** The node has been told that the application has ended. */
    public synchronized void expect(ApplicationKey id, NodeKey node) {
        if (enabled) {
            byApplication.computeIfAbsent(id, key -> new Progress()).awaited.add(node);
        }
    }

    public synchronized void report(NodeKey node, LogAggregationReportProto report) {
        Progress progress = byApplication.get(Ids.application(report.getApplicationId()));
        if (progress == null) {
            return;
        }
        LogAggregationStatusProto status = report.getLogAggregationStatus();
        if (status == LogAggregationStatusProto.LOG_SUCCEEDED || status == LogAggregationStatusProto.LOG_FAILED) {
            progress.awaited.remove(node);
        }
        if (status == LogAggregationStatusProto.LOG_FAILED
                || status == LogAggregationStatusProto.LOG_RUNNING_WITH_FAILURE) {
            progress.failures.put(node, node + ": " + Limits.abridged(report.getDiagnostics(), Limits.NAME_CHARS));
        } else if (status == LogAggregationStatusProto.LOG_SUCCEEDED) {
            progress.failures.remove(node);
        }
    }

    /** Empty for one that ended under an earlier manager, or never used a node. */
    public synchronized Optional<ApplicationView.LogUpload> of(ApplicationStatus application) {
        Progress progress = byApplication.get(application.id());
        if (progress == null) {
            return enabled && application.state().ended()
                    ? Optional.empty()
                    : Optional.of(new ApplicationView.LogUpload(enabled ? "NOT_START" : "DISABLED", ""));
        }
        String failure = progress.failures.values().stream().findAny().orElse("");
        String status;
        if (progress.awaited.isEmpty()) {
            status = failure.isEmpty() ? "SUCCEEDED" : "FAILED";
        } else if (!failure.isEmpty()) {
            status = "RUNNING_WITH_FAILURE";
        } else {
            status = Threads.steadyMillis() - progress.sinceMillis > PATIENCE.toMillis() ? "TIME_OUT" : "RUNNING";
        }
        return Optional.of(new ApplicationView.LogUpload(status, failure));
    }

    synchronized void forget(ApplicationKey id) {
        byApplication.remove(id);
    }
}
