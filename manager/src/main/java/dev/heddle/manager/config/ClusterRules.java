package dev.heddle.manager.config;

import dev.heddle.cluster.ClusterConfig;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;

/** Reads what the core is told at its start. */
final class ClusterRules {
    private static final String MANAGER = ManagerConfig.MANAGER;

    private ClusterRules() {}

    /** The epoch is left at zero: only the store knows it. */
    static ClusterConfig read(Settings site) {
        Setting<Duration> heartbeat = site.millis(MANAGER + "nodemanagers.heartbeat-interval-ms", 1_000)
                .atLeast(1);
        Setting<Duration> nodeExpiry = site.millis("yarn.nm.liveness-monitor.expiry-interval-ms", 600_000);
        if (nodeExpiry.value().compareTo(heartbeat.value()) <= 0) {
            throw nodeExpiry.invalid(
                    "healthy nodes would expire. Raise it well above " + heartbeat.keyAndValue() + ".");
        }
        int defaultAttempts =
                site.integer(MANAGER + "am.max-attempts", 2).atLeast(1).value();
        boolean avoidsNodes = site.flag(MANAGER + "am-scheduling.node-blacklisting-enabled", false)
                .value();
        double avoidedAtMost = fraction(site, MANAGER + "am-scheduling.node-blacklisting-disable-threshold", 0.2);
        return new ClusterConfig(
                site.resourceTypes(),
                0,
                heartbeat.value(),
                nodeExpiry.value(),
                masterExpiry(site),
                site.millis(MANAGER + "rm.container-allocation.expiry-interval-ms", 600_000)
                        .atLeast(1)
                        .value(),
                defaultAttempts,
                site.integer(MANAGER + "am.global.max-attempts", defaultAttempts)
                        .atLeast(1)
                        .value(),
                avoidsNodes ? avoidedAtMost : 0,
                ManagerConfig.governed(
                        site.integer("heddle.max-applications", 50_000).atLeast(1)),
                // A client learns how its application ended only by asking afterwards.
                Math.max(
                        1,
                        site.integer(MANAGER + "max-completed-applications", 1_000)
                                .atLeast(0)
                                .value()),
                new ClusterConfig.SafeMode(
                        fraction(site, "heddle.safe-mode.node-fraction", 0.9),
                        ManagerConfig.governed(
                                site.millis(MANAGER + "work-preserving-recovery.scheduling-wait-ms", 10_000)
                                        .atLeast(0))),
                quarantine(site));
    }

    /** Unlike its neighbours, this key may carry a unit. */
    private static Duration masterExpiry(Settings site) {
        Setting<String> written = site.text("yarn.am.liveness-monitor.expiry-interval-ms", "900000");
        if (!written.value().matches("[1-9]\\d{0,11}(ms|s|m|h|d)?")) {
            throw written.invalid(
                    "this value is not understood. Write a number of milliseconds above zero, or a time such as 15m.");
        }
        return Duration.ofMillis(
                new Configuration(false).getTimeDurationHelper(written.key(), written.value(), TimeUnit.MILLISECONDS));
    }

    private static ClusterConfig.Quarantine quarantine(Settings site) {
        ClusterConfig.Quarantine usual = ClusterConfig.Quarantine.DEFAULT;
        return new ClusterConfig.Quarantine(
                site.integer("heddle.quarantine.applications", usual.applications())
                        .atLeast(1)
                        .atMost(100)
                        .value(),
                site.seconds("heddle.quarantine.seconds", usual.duration().toSeconds())
                        .atLeast(1)
                        .value(),
                fraction(site, "heddle.quarantine.max-fraction", usual.maxFraction()));
    }

    private static double fraction(Settings site, String key, double usual) {
        return site.decimal(key, usual).atLeast(0).atMost(1).value();
    }
}
