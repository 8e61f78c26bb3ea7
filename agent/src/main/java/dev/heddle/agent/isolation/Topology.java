package dev.heddle.agent.isolation;

import dev.heddle.agent.tools.KernelFile;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Where to find the machine's NUMA nodes, and the setting that asked for them. */
public record Topology(Setting<Boolean> enabled, Path folder) {
    private static final String KEYS = "yarn.nodemanager.numa-awareness.";

    /** Every subset of the nodes may be tried. */
    private static final int MAX_NODES = 16;

    /** A NUMA node, with its part of what the agent offers. */
    record Node(int id, BitSet processors, long memoryMb, double cores) {}

    static Optional<Topology> read(Settings site, Path systemRoot) {
        Setting<Boolean> enabled = site.flag(KEYS + "enabled", false);
        if (site.hadoop().getBoolean(KEYS + "read-topology", false)) {
            site.honour(KEYS + "read-topology");
        }
        return enabled.value()
                ? Optional.of(new Topology(enabled, systemRoot.resolve("sys/devices/system/node")))
                : Optional.empty();
    }

    /** Those that have both processors and memory. What the agent offers is divided among them by their sizes. */
    List<Node> nodes(long offeredMb, int offeredCores) {
        List<Node> found = KernelFile.members(KernelFile.read(folder + "/online")).stream()
                .mapToObj(id -> new Node(
                        id,
                        KernelFile.members(KernelFile.read(folder + "/node" + id + "/cpulist")),
                        KernelFile.number(
                                                KernelFile.read(folder + "/node" + id + "/meminfo"),
                                                "Node " + id + " MemTotal:")
                                        .orElse(0)
                                >> 10,
                        0))
                .filter(node -> !node.processors().isEmpty() && node.memoryMb() > 0)
                .toList();
        if (found.isEmpty() || found.size() > MAX_NODES) {
            throw enabled.invalid("%s describes %d NUMA nodes, and the agent takes 1 to %d. Switch this off."
                    .formatted(folder, found.size(), MAX_NODES));
        }
        long memory = found.stream().mapToLong(Node::memoryMb).sum();
        int processors =
                found.stream().mapToInt(node -> node.processors().cardinality()).sum();
        // Sizes differ by a little, which must not keep half of what is offered from fitting one of two nodes.
        return found.stream()
                .map(node -> new Node(
                        node.id(),
                        node.processors(),
                        Math.min(node.memoryMb(), Math.round(offeredMb * 1.02 * node.memoryMb() / memory)),
                        (double) offeredCores * node.processors().cardinality() / processors))
                .toList();
    }
}
