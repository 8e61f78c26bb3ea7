package dev.heddle.agent.disk;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * The agent's folders, and when their disks count as full.
 *
 * @param minHealthyShare of the local folders, and of the log folders, the share that must be usable
 * @param deleteDelay how long the folders of ended containers and applications are left for inspection
 */
public record DiskConfig(
        List<Path> localDirs,
        List<Path> logDirs,
        Duration checkInterval,
        Threshold fullAt,
        Threshold freeAgainAt,
        double minHealthyShare,
        Duration deleteDelay) {
    private static final String CHECKER = "yarn.nodemanager.disk-health-checker.";
    private static final long MIB = 1 << 20;

    /** A tenth of a large disk is a lot of room, so the default percentage alone does not make it full. */
    private static final long AMPLE_BYTES = 50L << 30;

    /** A disk is past this when it has under {@code minFreeBytes}, or is over {@code percent} without ample room. */
    public record Threshold(double percent, long ampleBytes, long minFreeBytes) {
        boolean isPassedBy(Disks.Space space) {
            return space.freeBytes() < minFreeBytes
                    || (space.usedPercent() > percent && space.freeBytes() < ampleBytes);
        }
    }

    public static DiskConfig read(Settings site) {
        Setting<Double> percent = site.decimal(CHECKER + "max-disk-utilization-per-disk-percentage", 90)
                .atLeast(0)
                .atMost(100);
        Setting<Double> lowPercent = site.decimal(CHECKER + "disk-utilization-watermark-low-per-disk-percentage", 100);
        long minFree = mebibytes(site, "min-free-space-per-disk-mb");
        long highFree = mebibytes(site, "min-free-space-per-disk-watermark-high-mb");
        long ample = percent.isSet() ? Long.MAX_VALUE : AMPLE_BYTES;
        boolean checked = site.flag(CHECKER + "enable", true).value();
        Threshold never = new Threshold(100, 0, 0);
        Duration deleteDelay = site.seconds("yarn.nodemanager.delete.debug-delay-sec", 0)
                .atLeast(-1)
                .value();
        return new DiskConfig(
                folders(site.list("yarn.nodemanager.local-dirs")),
                logFolders(site),
                site.millis(CHECKER + "interval-ms", 120_000).atLeast(10).value(),
                checked ? new Threshold(percent.value(), ample, minFree) : never,
                checked
                        ? new Threshold(
                                Math.min(percent.value(), lowPercent.value()), ample, Math.max(minFree, highFree))
                        : never,
                site.decimal(CHECKER + "min-healthy-disks", 0.25)
                        .atLeast(0)
                        .atMost(1)
                        .value(),
                deleteDelay.isNegative() ? Duration.ofDays(36_500) : deleteDelay);
    }

    private static long mebibytes(Settings site, String key) {
        return site.integer(CHECKER + key, 0).atLeast(0).value() * MIB;
    }

    /** YARN's default is under {@code ${yarn.log.dir}}, which only Hadoop's own start script defines. */
    private static List<Path> logFolders(Settings site) {
        Setting<List<String>> dirs = site.list("yarn.nodemanager.log-dirs");
        if (!dirs.isSet() && dirs.value().toString().contains("${")) {
            return List.of(Path.of(site.text("hadoop.tmp.dir", "/tmp").value(), "userlogs")
                    .toAbsolutePath());
        }
        return folders(dirs);
    }

    private static List<Path> folders(Setting<List<String>> dirs) {
        if (dirs.value().isEmpty()) {
            throw dirs.invalid("no folder is named. Name at least one.");
        }
        for (String dir : dirs.value()) {
            if (dir.contains("${") || dir.matches("(?!file:)\\w+:/.*")) {
                throw dirs.invalid(dir + " is not a folder on this machine. Write its path in full.");
            }
        }
        return dirs.value().stream()
                .map(dir ->
                        Path.of(dir.replaceFirst("^file:", "")).toAbsolutePath().normalize())
                .distinct()
                .toList();
    }
}
