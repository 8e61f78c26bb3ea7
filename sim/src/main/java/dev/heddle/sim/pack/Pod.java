package dev.heddle.sim.pack;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.trace.Layout;
import dev.heddle.sim.trace.Row;
import dev.heddle.sim.trace.Sheet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A row of a pod list.
 *
 * @param models the GPU models that it accepts; empty for any
 */
public record Pod(Resources size, List<String> models) {
    private static final List<String> UNUSED =
            List.of("qos", "pod_phase", "creation_time", "deletion_time", "scheduled_time");
    private static final Layout LAYOUT = new Layout(
            "A pod list",
            Stream.concat(
                            Stream.of("name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli", "gpu_spec"),
                            UNUSED.stream())
                    .toList(),
            Stream.concat(Stream.of("name", "gpu_spec"), UNUSED.stream()).collect(Collectors.toSet()),
            false);

    public static List<Pod> read(Path file) throws IOException {
        List<Pod> pods = Sheet.read(file).rows(LAYOUT).stream().map(Pod::of).toList();
        if (pods.stream().allMatch(pod -> pod.gpus() == 0)) {
            throw new SimulationException(file + ": no pod asks for a GPU. Name a list in which some do.");
        }
        return pods;
    }

    private static Pod of(Row row) {
        long count = row.whole("num_gpu", 0, GpuNode.MAX_GPUS);
        long each = count == 0 ? 0 : row.whole("gpu_milli", 1, Resources.WHOLE);
        if (count > 1 && each < Resources.WHOLE) {
            throw row.invalid("gpu_milli", "only one GPU can be shared. Write 1000, or set num_gpu to 1.");
        }
        return new Pod(
                Resources.of(
                        row.whole("memory_mib", 0, GpuNode.MAX_AMOUNT),
                        row.whole("cpu_milli", 0, GpuNode.MAX_AMOUNT),
                        count * each),
                Stream.of(row.optionalText("gpu_spec").split("\\|", -1))
                        .map(String::strip)
                        .filter(model -> !model.isEmpty())
                        .distinct()
                        .sorted()
                        .toList());
    }

    /** In thousandths. */
    long gpus() {
        return size.get(GpuNode.GPU);
    }

    boolean accepts(String model) {
        return models.isEmpty() || models.contains(model);
    }

    long ofEachGpu() {
        return Math.min(gpus(), Resources.WHOLE);
    }
}
