package dev.heddle.agent.isolation;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.cgroups.Controller;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Turns a container's size into the limits of its cgroup. Any thread may call it. */
public final class Limits {
    private static final String RESOURCE = "yarn.nodemanager.resource.";
    private static final String EXECUTOR = "yarn.nodemanager.linux-container-executor.";

    /**
     * The limits that the site asks for. A number that is zero asks for none.
     *
     * @param strict whether a container gets no more than its share, even of an idle machine
     * @param processorShare of the machine, for all containers together
     */
    public record Config(
            boolean cores,
            boolean strict,
            double processorShare,
            boolean memory,
            boolean memoryEnforced,
            double softShare,
            int swappiness,
            int processes,
            boolean diskWeights,
            long readBytesPerSecond,
            long writeBytesPerSecond) {

        static Config read(Settings site) {
            boolean byHandler =
                    site.text(EXECUTOR + "resources-handler.class", "").value().endsWith("CgroupsLCEResourcesHandler");
            boolean memory = site.flag(RESOURCE + "memory.enabled", false).value();
            boolean cores = site.flag(RESOURCE + "cpu.enabled", false).value() || byHandler;
            // Left unread, it is reported as having no effect.
            boolean mayBeStrict =
                    cores || site.flag(RESOURCE + "network.enabled", false).value();
            return new Config(
                    cores,
                    mayBeStrict
                            && site.flag(EXECUTOR + "cgroups.strict-resource-usage", false)
                                    .value(),
                    site.integer(RESOURCE + "percentage-physical-cpu-limit", 100)
                                    .atLeast(1)
                                    .atMost(100)
                                    .value()
                            / 100.0,
                    memory,
                    site.flag(RESOURCE + "memory.enforced", true).value() && memory,
                    site.decimal(RESOURCE + "memory.cgroups.soft-limit-percentage", 90)
                                    .atLeast(0)
                                    .atMost(100)
                                    .value()
                            / 100,
                    site.integer(RESOURCE + "memory.cgroups.swappiness", 0)
                            .atLeast(0)
                            .atMost(100)
                            .value(),
                    site.integer("heddle.agent.max-processes", 0)
                            .atLeast(0)
                            .atMost(4_194_304)
                            .value(),
                    site.flag(RESOURCE + "disk.enabled", false).value(),
                    (long) site.integer("heddle.agent.disk.read-mb-per-second", 0)
                                    .atLeast(0)
                                    .value()
                            << 20,
                    (long) site.integer("heddle.agent.disk.write-mb-per-second", 0)
                                    .atLeast(0)
                                    .value()
                            << 20);
        }

        boolean capsDisks() {
            return readBytesPerSecond > 0 || writeBytesPerSecond > 0;
        }

        Set<Controller> controllers() {
            Set<Controller> needed = EnumSet.noneOf(Controller.class);
            Map.of(
                            Controller.CPU,
                            cores,
                            Controller.MEMORY,
                            memory,
                            Controller.PROCESSES,
                            processes > 0,
                            Controller.DISK,
                            diskWeights || capsDisks())
                    .forEach((controller, wanted) -> {
                        if (wanted) {
                            needed.add(controller);
                        }
                    });
            return needed;
        }
    }

    private final Config config;
    private final int nodeCores;
    private final double processors;
    private final Set<String> disks = new TreeSet<>();

    /** Puts the limit on all containers together in force. The disks are those that hold {@code folders}. */
    Limits(Config config, int nodeCores, List<Path> folders, Cgroup all) throws IOException {
        this.config = config;
        this.nodeCores = nodeCores;
        processors = config.processorShare() * Runtime.getRuntime().availableProcessors();
        if (config.cores() && config.processorShare() < 1) {
            all.capProcessors(processors);
        } else if (config.cores()) {
            all.uncapProcessors();
        }
        if (config.diskWeights()) {
            all.weighDisks();
        }
        for (Path folder : config.capsDisks() ? folders : List.<Path>of()) {
            disks.add(diskOf(folder));
        }
    }

    void apply(Cgroup cgroup, long memoryBytes, int cores) throws IOException {
        if (config.cores()) {
            cgroup.weighCores(cores);
        }
        if (config.cores() && config.strict()) {
            cgroup.capProcessors(processors * Math.min(1, (double) cores / nodeCores));
        }
        if (config.processes() > 0) {
            cgroup.limitProcesses(config.processes());
        }
        if (config.diskWeights()) {
            cgroup.weighDisks();
        }
        for (String disk : disks) {
            cgroup.capDisk(disk, config.readBytesPerSecond(), config.writeBytesPerSecond());
        }
        if (config.memoryEnforced()) {
            cgroup.limitMemory(memoryBytes, Math.round(memoryBytes * config.softShare()), config.swappiness());
        }
    }

    /** The kernel throttles whole disks, not partitions. */
    private static String diskOf(Path folder) throws IOException {
        long id = (Long) Files.getAttribute(folder, "unix:dev");
        Path device =
                Path.of("/sys/dev/block/%d:%d".formatted((id >> 8) & 0xfff, (id & 0xff) | ((id >> 12) & 0xffffff00L)));
        if (Files.notExists(device)) {
            throw new IOException(folder + " is not on a block device, so heddle.agent.disk.* cannot limit it");
        }
        return Files.readString(device.resolve(Files.exists(device.resolve("partition")) ? "../dev" : "dev"))
                .strip();
    }
}
