package dev.heddle.sim.pack;

import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.trace.Job;
import dev.heddle.sim.trace.Layout;
import dev.heddle.sim.trace.Sheet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** A row of a node list. Its size is in {@link Job#TYPES}. */
public record GpuNode(Resources size, String model) {
    static final int GPU = Job.TYPES.indexOf(ResourceTypes.GPU);
    static final long MAX_GPUS = 1024;
    static final long MAX_AMOUNT = 1L << 32;
    private static final Layout LAYOUT = new Layout(
            "A node list", List.of("sn", "cpu_milli", "memory_mib", "gpu", "model"), Set.of("sn", "model"), false);

    public static List<GpuNode> read(Path file) throws IOException {
        List<GpuNode> nodes = Sheet.read(file).rows(LAYOUT).stream()
                .map(row -> new GpuNode(
                        Resources.of(
                                row.whole("memory_mib", 1, MAX_AMOUNT),
                                row.whole("cpu_milli", 1, MAX_AMOUNT),
                                Resources.WHOLE * row.whole("gpu", 0, MAX_GPUS)),
                        row.optionalText("model")))
                .toList();
        if (nodes.stream().allMatch(node -> node.gpus() == 0)) {
            throw new SimulationException(file + ": no node has a GPU. Name a list in which some do.");
        }
        return nodes;
    }

    /** In thousandths. */
    long gpus() {
        return size.get(GPU);
    }
}
