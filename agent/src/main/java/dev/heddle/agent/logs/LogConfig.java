package dev.heddle.agent.logs;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * What becomes of an application's logs when it ends.
 *
 * @param retention how long a finished application's logs stay on the node when they are not uploaded
 * @param budgetBytes for all logs on the node, if the site has set it
 */
public record LogConfig(boolean upload, Duration retention, OptionalLong budgetBytes, Duration budgetInterval) {
    static final String BUDGET = "heddle.agent.logs.budget-mb";

    public static LogConfig read(Settings site) {
        // Hadoop's log formats read these themselves.
        site.honour(
                "yarn.nodemanager.remote-app-log-dir",
                "yarn.nodemanager.remote-app-log-dir-suffix",
                "yarn.nodemanager.remote-app-log-dir.groupname",
                "yarn.nodemanager.log-aggregation.compression-type");
        for (String format : site.list("yarn.log-aggregation.file-formats").value()) {
            site.honour(
                    "yarn.log-aggregation.file-controller." + format + ".class",
                    "yarn.log-aggregation." + format + ".remote-app-log-dir",
                    "yarn.log-aggregation." + format + ".remote-app-log-dir-suffix");
        }
        Setting<Integer> budget = site.integer(BUDGET, 1).atLeast(1);
        return new LogConfig(
                site.flag("yarn.log-aggregation-enable", false).value(),
                site.seconds("yarn.nodemanager.log.retain-seconds", 10_800)
                        .atLeast(0)
                        .value(),
                budget.isSet() ? OptionalLong.of((long) budget.value() << 20) : OptionalLong.empty(),
                site.millis("yarn.nodemanager.container-log-monitor.interval-ms", 60_000)
                        .atLeast(10)
                        .value());
    }
}
