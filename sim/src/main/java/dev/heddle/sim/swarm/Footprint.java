package dev.heddle.sim.swarm;

import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.rpc.Decoder;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStatusProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerSubStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ExecutionTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceInformationProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceTypesProto;

/**
 * A size in YARN's whole cores, with everything that a node says about a container of that size encoded once. The
 * statuses carry the fields that a stock NodeManager's do, so that the manager has as much to parse.
 */
final class Footprint {
    final long memoryMib;
    final long cores;
    final ResourceProto resource;
    // Each lacks only the container's id.
    final byte[] running;
    final byte[] finished;
    final byte[] killed;

    Footprint(long memoryMib, long cores) {
        this.memoryMib = memoryMib;
        this.cores = cores;
        resource = ResourceProto.newBuilder()
                .setMemory(memoryMib)
                .setVirtualCores((int) cores)
                .addResourceValueMap(amount("memory-mb", memoryMib, "Mi"))
                .addResourceValueMap(amount("vcores", cores, ""))
                .build();
        running =
                status(ContainerStateProto.C_RUNNING, ContainerSubStateProto.CSS_RUNNING, ContainerExitStatus.INVALID);
        finished = status(ContainerStateProto.C_COMPLETE, ContainerSubStateProto.CSS_DONE, ContainerExitStatus.SUCCESS);
        killed = status(
                ContainerStateProto.C_COMPLETE,
                ContainerSubStateProto.CSS_DONE,
                ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
    }

    static Footprint of(Resources size) {
        if (size.length() > Resources.CORES + 1) {
            throw new SimulationException(
                    "Fake nodes have only memory and cores. Leave GPUs out of the load, or use sim replay.");
        }
        return new Footprint(size.memoryMib(), (size.milliCores() + Resources.WHOLE - 1) / Resources.WHOLE);
    }

    /** This, if it is the size in the message, which it nearly always is. */
    Footprint or(Decoder size) {
        long otherMemory = size.number(ResourceProto.MEMORY_FIELD_NUMBER, 0);
        long otherCores = size.number(ResourceProto.VIRTUAL_CORES_FIELD_NUMBER, 0);
        return otherMemory == memoryMib && otherCores == cores ? this : new Footprint(otherMemory, otherCores);
    }

    @Override
    public String toString() {
        return ResourceTypes.STANDARD.describe(Resources.ofMibAndCores(memoryMib, cores));
    }

    private static ResourceInformationProto.Builder amount(String type, long value, String unit) {
        return ResourceInformationProto.newBuilder()
                .setKey(type)
                .setValue(value)
                .setUnits(unit)
                .setType(ResourceTypesProto.COUNTABLE);
    }

    private byte[] status(ContainerStateProto state, ContainerSubStateProto subState, int exitStatus) {
        return ContainerStatusProto.newBuilder()
                .setState(state)
                .setDiagnostics("")
                .setExitStatus(exitStatus)
                .setCapability(resource)
                .setExecutionType(ExecutionTypeProto.GUARANTEED)
                .setContainerSubState(subState)
                .build()
                .toByteArray();
    }
}
