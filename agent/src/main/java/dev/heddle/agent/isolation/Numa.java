package dev.heddle.agent.isolation;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.heddle.agent.cgroups.Cgroup;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Chooses the NUMA nodes for a container: one where it fits, and else the fewest. */
record Numa(List<Topology.Node> nodes) {
    private static final double ROUNDING = 1e-6;

    /** What a container takes of one node. */
    record Part(int node, long memoryMb, double cores) {}

    /**
     * Among equally few nodes, it takes those where it is already, and then the emptiest, which spreads the traffic. One that
     * fits nowhere gets them all.
     */
    List<Part> choose(long memoryMb, int cores, List<Part> others, List<Part> present) {
        List<Part> free = nodes.stream().map(node -> free(node, others)).toList();
        Set<Integer> now = present.stream().map(Part::node).collect(toSet());
        List<Part> chosen = IntStream.rangeClosed(1, free.size())
                .mapToObj(count -> IntStream.range(1, 1 << free.size())
                        .filter(subset -> Integer.bitCount(subset) == count)
                        .mapToObj(subset -> IntStream.range(0, free.size())
                                .filter(i -> (subset >> i & 1) == 1)
                                .mapToObj(free::get)
                                .toList())
                        .filter(parts -> memoryOf(parts) >= memoryMb && coresOf(parts) + ROUNDING >= cores)
                        .max(Comparator.<List<Part>>comparingLong(parts -> parts.stream()
                                        .filter(part -> now.contains(part.node()))
                                        .count())
                                .thenComparingLong(Numa::memoryOf)))
                .flatMap(Optional::stream)
                .findFirst()
                .orElse(free);
        double memoryShare = Math.min(1, (double) memoryMb / Math.max(1, memoryOf(chosen)));
        double coreShare = Math.min(1, cores / Math.max(ROUNDING, coresOf(chosen)));
        return chosen.stream()
                .map(part -> new Part(part.node(), Math.round(part.memoryMb() * memoryShare), part.cores() * coreShare))
                .toList();
    }

    void bind(Cgroup cgroup, List<Part> parts) throws IOException {
        List<Topology.Node> bound = nodes.stream()
                .filter(node -> parts.stream().anyMatch(part -> part.node() == node.id()))
                .toList();
        cgroup.bind(
                list(bound.stream().flatMapToInt(node -> node.processors().stream())),
                list(bound.stream().mapToInt(Topology.Node::id)));
    }

    private static Part free(Topology.Node node, List<Part> taken) {
        List<Part> there =
                taken.stream().filter(part -> part.node() == node.id()).toList();
        return new Part(
                node.id(), Math.max(0, node.memoryMb() - memoryOf(there)), Math.max(0, node.cores() - coresOf(there)));
    }

    private static long memoryOf(List<Part> parts) {
        return parts.stream().mapToLong(Part::memoryMb).sum();
    }

    private static double coresOf(List<Part> parts) {
        return parts.stream().mapToDouble(Part::cores).sum();
    }

    private static String list(IntStream numbers) {
        return numbers.mapToObj(Integer::toString).collect(joining(","));
    }
}
