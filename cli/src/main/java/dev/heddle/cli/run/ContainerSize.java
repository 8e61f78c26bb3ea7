package dev.heddle.cli.run;

import dev.heddle.api.Size;
import dev.heddle.cli.shell.Failure;
import dev.heddle.scheduler.resource.ResourceTypes;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The size of each of a run's containers. */
public record ContainerSize(long memoryMb, int cores, long gpus) {
    /** Hadoop's records drop every resource type that the process has not declared. */
    static void declareTypes() {
        Configuration types = new Configuration(false);
        types.set(YarnConfiguration.RESOURCE_TYPES, ResourceTypes.GPU);
        ResourceUtils.resetResourceTypes(types);
    }

    static ContainerSize of(Resource wire) {
        return new ContainerSize(
                wire.getMemorySize(), wire.getVirtualCores(), wire.getResourceValue(ResourceTypes.GPU));
    }

    Resource toWire() {
        return Resource.newInstance(memoryMb, cores, Map.of(ResourceTypes.GPU, gpus));
    }

    void requireWithin(ContainerSize largest) {
        if (gpus > 0 && largest.gpus == 0) {
            throw new Failure(
                    "This cluster offers no GPUs. Leave out --gpus, or have %s declared in resource-types.xml and on a node."
                            .formatted(ResourceTypes.GPU));
        }
        if (memoryMb > largest.memoryMb || cores > largest.cores || gpus > largest.gpus) {
            throw new Failure(
                    "A container of %s is too large: this cluster allows at most %s. Ask for less, or raise yarn.scheduler.maximum-allocation-* and the size of a node."
                            .formatted(describe(), largest.describe()));
        }
    }

    private String describe() {
        return new Size(memoryMb, cores, Map.of(ResourceTypes.GPU, gpus)).describe();
    }
}
