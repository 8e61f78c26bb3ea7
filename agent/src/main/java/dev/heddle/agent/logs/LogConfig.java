package dev.heddle.agent.logs;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What becomes of applications' logs.
 *
 * @param retention how long a finished application's logs stay on the node when they are not uploaded
 * @param budgetBytes for all logs on the node, if the site has set it
 */
public record LogConfig(
        boolean upload, Uploading uploading, Duration retention, OptionalLong budgetBytes, Duration budgetInterval) {
    static final String BUDGET = "heddle.agent.logs.budget-mb";
    private static final String AGGREGATION = "yarn.nodemanager.log-aggregation.";
    private static final int USUAL_THREADS = 4;

    /**
     * How logs are uploaded, if they are.
     *
     * @param rollInterval absent if nothing is uploaded while its application runs
     * @param maxParts of one application that rolls its logs, from this node
     * @param bytesPerSecond for all uploads together
     */
    public record Uploading(
            UploadPolicy policy, Optional<Duration> rollInterval, int maxParts, int threads, long bytesPerSecond) {
        static Uploading read(Settings site) {
            int parts = site.integer(AGGREGATION + "num-log-files-per-app", 30).value();
            // YARN needs a thread for each running application, and Heddle one for each upload.
            int threads = site.integer("yarn.nodemanager.logaggregation.threadpool-size-max", 100)
                    .orElse(USUAL_THREADS);
            return new Uploading(
                    readPolicy(site),
                    readRollInterval(site),
                    parts > 0 ? parts : 30,
                    threads > 0 ? threads : USUAL_THREADS,
                    (long) site.integer("heddle.agent.logs.upload-mb-per-second", 100)
                                    .atLeast(1)
                                    .value()
                            << 20);
        }

        private static Optional<Duration> readRollInterval(Settings site) {
            Duration wanted = site.seconds(AGGREGATION + "roll-monitoring-interval-seconds", -1)
                    .value();
            Duration least = site.seconds(AGGREGATION + "roll-monitoring-interval-seconds.min", 3600)
                    .value();
            boolean anyInterval =
                    site.flag(AGGREGATION + "debug-enabled", false).value();
            return wanted.toSeconds() <= 0
                    ? Optional.empty()
                    : Optional.of(anyInterval || wanted.compareTo(least) >= 0 ? wanted : least);
        }

        /** A site's own class is left unread, so that it is named as not honoured. Every container is then uploaded. */
        private static UploadPolicy readPolicy(Settings site) {
            String key = AGGREGATION + "policy.class";
            Optional<UploadPolicy.Kind> kind = site.isSet(key)
                    ? UploadPolicy.Kind.named(site.hadoop().getTrimmed(key, ""))
                    : Optional.of(UploadPolicy.Kind.ALL);
            if (kind.isEmpty()) {
                return new UploadPolicy(UploadPolicy.Kind.ALL, UploadPolicy.Sampling.USUAL);
            }
            site.honour(key);
            Setting<String> parameters = site.text(AGGREGATION + "policy.parameters", "");
            try {
                return new UploadPolicy(kind.get(), UploadPolicy.Sampling.parse(parameters.value()));
            } catch (IllegalArgumentException e) {
                if (kind.get() == UploadPolicy.Kind.SAMPLE) {
                    throw parameters.invalid("not understood: " + e.getMessage());
                }
                return new UploadPolicy(kind.get(), UploadPolicy.Sampling.USUAL);
            }
        }
    }

    public static LogConfig read(Settings site) {
        // Hadoop's log formats read these themselves.
        site.honour(
                "yarn.nodemanager.remote-app-log-dir",
                "yarn.nodemanager.remote-app-log-dir-suffix",
                "yarn.nodemanager.remote-app-log-dir.groupname",
                AGGREGATION + "compression-type");
        for (String format : site.list("yarn.log-aggregation.file-formats").value()) {
            site.honour(
                    "yarn.log-aggregation.file-controller." + format + ".class",
                    "yarn.log-aggregation." + format + ".remote-app-log-dir",
                    "yarn.log-aggregation." + format + ".remote-app-log-dir-suffix");
        }
        Setting<Integer> budget = site.integer(BUDGET, 1).atLeast(1);
        return new LogConfig(
                site.flag("yarn.log-aggregation-enable", false).value(),
                Uploading.read(site),
                site.seconds("yarn.nodemanager.log.retain-seconds", 10_800)
                        .atLeast(0)
                        .value(),
                budget.isSet() ? OptionalLong.of((long) budget.value() << 20) : OptionalLong.empty(),
                site.millis("yarn.nodemanager.container-log-monitor.interval-ms", 60_000)
                        .atLeast(10)
                        .value());
    }
}
