package dev.heddle.agent.logs;

import dev.heddle.yarn.config.Settings;
import java.time.Duration;

/**
 * What becomes of an application's logs when it ends.
 *
 * @param retention how long a finished application's logs stay on the node when they are not uploaded
 */
public record LogConfig(boolean upload, Duration retention) {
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
        return new LogConfig(
                site.flag("yarn.log-aggregation-enable", false).value(),
                site.seconds("yarn.nodemanager.log.retain-seconds", 10_800)
                        .atLeast(0)
                        .value());
    }
}
