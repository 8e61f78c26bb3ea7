package dev.heddle.agent.isolation;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.tools.Tool;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.util.Optional;

/**
 * Shares the outbound bandwidth of one interface among containers by their cores. A container's cgroup marks its packets, and
 * {@code tc} gives each mark a class. The handles are stock's, so that either daemon can follow the other.
 */
public final class Bandwidth {
    /** Below these are the interface's class, that of other traffic, and that of all containers. */
    static final int FIRST_CLASS = 4;

    private static final String KEYS = "yarn.nodemanager.resource.network.";
    private static final int HANDLE = 0x42;

    /** In megabits a second. */
    public record Config(String device, int ofInterface, int ofContainers) {
        static Optional<Config> read(Settings site) {
            if (!site.flag(KEYS + "enabled", false).value()) {
                return Optional.empty();
            }
            int all = site.integer(KEYS + "outbound-bandwidth-mbit", 1000)
                    .atLeast(1)
                    .value();
            return Optional.of(new Config(
                    site.text(KEYS + "interface", "eth0").value(),
                    all,
                    site.integer(KEYS + "outbound-bandwidth-yarn-mbit", all)
                            .atLeast(1)
                            .atMost(all)
                            .value()));
        }
    }

    private final Config config;
    private final int nodeCores;
    private final boolean strict;

    Bandwidth(Config config, int nodeCores, boolean strict) throws IOException {
        this.config = config;
        this.nodeCores = nodeCores;
        this.strict = strict;
        if (!Tool.run("tc", "qdisc", "show", "dev", config.device()).contains("htb 42:")) {
            Tool.run("tc", "qdisc", "replace", "dev", config.device(), "root", "handle", "42:", "htb", "default", "2");
        }
        Tool.run(
                "tc",
                "filter",
                "replace",
                "dev",
                config.device(),
                "parent",
                "42:",
                "protocol",
                "all",
                "prio",
                "11",
                "handle",
                "1:",
                "cgroup");
        long all = config.ofInterface() * 1000L;
        long containers = config.ofContainers() * 1000L;
        shape(0, 1, all, all);
        shape(1, 2, all > containers ? all - containers : all, all);
        shape(1, 3, containers, containers);
    }

    void apply(Cgroup cgroup, int trafficClass, int cores) throws IOException {
        long containers = config.ofContainers() * 1000L;
        long share = Math.max(8, containers * Math.min(cores, nodeCores) / nodeCores);
        shape(3, trafficClass, share, strict ? share : containers);
        cgroup.classifyPackets(HANDLE << 16 | trafficClass);
    }

    void remove(int trafficClass) throws IOException {
        Tool.run("tc", "class", "del", "dev", config.device(), "classid", classId(trafficClass));
    }

    private void shape(int parent, int trafficClass, long kilobits, long ceiling) throws IOException {
        Tool.run(
                "tc",
                "class",
                "replace",
                "dev",
                config.device(),
                "parent",
                classId(parent),
                "classid",
                classId(trafficClass),
                "htb",
                "rate",
                kilobits + "kbit",
                "ceil",
                ceiling + "kbit");
    }

    private static String classId(int trafficClass) {
        return "%x:%x".formatted(HANDLE, trafficClass);
    }
}
