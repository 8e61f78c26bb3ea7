package dev.heddle.agent.logs;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;

/** How uploads have gone, until the manager has heard. Any thread may call it. */
final class UploadReports {
    private static final int MAX_UNDELIVERED = 1000;

    private final Map<ApplicationId, LogKeeper.Report> undelivered = new LinkedHashMap<>();

    /** Each with its first failure, so that the health report does not change at every try. */
    private final Map<ApplicationId, String> failing = new LinkedHashMap<>();

    synchronized void add(ApplicationId application, LogAggregationStatus status, String failure) {
        if (undelivered.size() < MAX_UNDELIVERED || undelivered.containsKey(application)) {
            undelivered.put(application, new LogKeeper.Report(application, status, failure));
        }
        if (status == LogAggregationStatus.RUNNING_WITH_FAILURE) {
            failing.putIfAbsent(application, failure);
        } else {
            failing.remove(application);
        }
    }

    synchronized List<LogKeeper.Report> undelivered() {
        return List.copyOf(undelivered.values());
    }

    synchronized void delivered(List<LogKeeper.Report> delivered) {
        delivered.forEach(report -> undelivered.remove(report.application(), report));
    }

    synchronized Optional<String> oldestFailure() {
        return failing.values().stream().findFirst();
    }
}
