package dev.heddle.cli.run;

import dev.heddle.api.Size;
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

    boolean fitsIn(ContainerSize other) {
        return memoryMb <= other.memoryMb && cores <= other.cores && gpus <= other.gpus;
    }

    String describe() {
        return new Size(memoryMb, cores, Map.of(ResourceTypes.GPU, gpus)).describe();
    }
}
