package dev.heddle.agent.disk;

import static java.util.stream.Collectors.joining;

import dev.heddle.yarn.config.ConfigException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows which local and log folders can take new files. A full or broken folder is still read and cleaned, and returns by
 * itself. Any thread may call it, and only {@link #check} touches a disk.
 */
public final class Disks {
    private static final Logger LOG = LoggerFactory.getLogger(Disks.class);

    public record Space(long totalBytes, long freeBytes) {
        public static Space of(Path dir) {
            File file = dir.toFile();
            return new Space(file.getTotalSpace(), file.getUsableSpace());
        }

        double usedPercent() {
            return totalBytes == 0 ? 0 : 100.0 * (totalBytes - freeBytes) / totalBytes;
        }
    }

    private record Fault(boolean isFull, String text) {}

    private final DiskConfig config;
    private final Function<Path, Space> gauge;
    private volatile Map<Path, Fault> faults = Map.of();

    /**
     * Creates and checks the folders.
     *
     * @throws ConfigException if no local folder, or no log folder, can be written
     */
    public Disks(DiskConfig config, Function<Path, Space> gauge) {
        this.config = config;
        this.gauge = gauge;
        check();
        requireWritable(config.localDirs(), "yarn.nodemanager.local-dirs");
        requireWritable(config.logDirs(), "yarn.nodemanager.log-dirs");
    }

    private void requireWritable(List<Path> dirs, String key) {
        if (dirs.stream().map(faults::get).allMatch(fault -> fault != null && !fault.isFull())) {
            throw new ConfigException(
                    "No folder of %s is usable: %s. Mend one, or name another.".formatted(key, report()));
        }
    }

    public synchronized void check() {
        Map<Path, Fault> found = new LinkedHashMap<>();
        Stream.concat(config.localDirs().stream(), config.logDirs().stream())
                .forEach(dir -> examine(dir).ifPresent(fault -> found.put(dir, fault)));
        boolean changed = !found.keySet().equals(faults.keySet());
        faults = found;
        if (changed) {
            LOG.warn("Disks: {}", found.isEmpty() ? "all are usable again" : report());
        }
    }

    private Optional<Fault> examine(Path dir) {
        Optional<Fault> full = fullness(dir);
        try {
            Path probe = Files.createDirectories(dir).resolve(".heddle-probe");
            Files.write(probe, new byte[1]);
            Files.deleteIfExists(probe);
            return full.or(() -> fullness(dir));
        } catch (IOException e) {
            return full.or(() -> Optional.of(new Fault(false, "%s cannot be written (%s)".formatted(dir, e))));
        }
    }

    private Optional<Fault> fullness(Path dir) {
        Space space = gauge.apply(dir);
        Fault before = faults.get(dir);
        DiskConfig.Threshold limit = before != null && before.isFull() ? config.freeAgainAt() : config.fullAt();
        if (space.totalBytes() == 0 || !limit.isPassedBy(space)) {
            return Optional.empty();
        }
        return Optional.of(new Fault(
                true,
                String.format(
                        Locale.ROOT,
                        "%s is full: %.1f%% used and %d MB free, where yarn.nodemanager.disk-health-checker"
                                + " allows %.1f%% and wants %d MB",
                        dir,
                        space.usedPercent(),
                        space.freeBytes() >> 20,
                        limit.percent(),
                        limit.minFreeBytes() >> 20)));
    }

    /** Whether enough folders of both kinds are usable for the node to take work. */
    public boolean areEnough() {
        return isEnough(usableLocal(), allLocal()) && isEnough(usableLog(), allLog());
    }

    private boolean isEnough(List<Path> usable, List<Path> all) {
        return !usable.isEmpty() && usable.size() >= config.minHealthyShare() * all.size();
    }

    /** What is wrong with each folder that is not usable; empty if all are. */
    public String report() {
        return faults.values().stream().map(Fault::text).collect(joining("; "));
    }

    public List<Path> allLocal() {
        return config.localDirs();
    }

    public List<Path> allLog() {
        return config.logDirs();
    }

    public List<Path> usableLocal() {
        return usable(allLocal());
    }

    public List<Path> usableLog() {
        return usable(allLog());
    }

    private List<Path> usable(List<Path> dirs) {
        return dirs.stream().filter(dir -> !faults.containsKey(dir)).toList();
    }

    /** One of these usable folders, at random, which spreads the load. */
    public Path anyOf(List<Path> usable) throws IOException {
        if (usable.isEmpty()) {
            throw new IOException("no disk is usable: " + report());
        }
        return usable.get(ThreadLocalRandom.current().nextInt(usable.size()));
    }
}
