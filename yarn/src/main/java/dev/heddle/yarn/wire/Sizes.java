package dev.heddle.yarn.wire;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.config.Problem;
import java.util.List;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceInformationProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceTypeInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceTypesProto;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;

/** Amounts of resources, between YARN's units and the core's. */
public record Sizes(ResourceTypes types) {
    private static final int FIRST_EXTRA = Resources.CORES + 1;
    private static final ByteString MEMORY = ByteString.copyFromUtf8("memory-mb");
    private static final ByteString CORES = ByteString.copyFromUtf8("vcores");

    /** A size that someone asks for. Some of a type that the cluster lacks is refused: it could never be granted. */
    public Resources asked(ResourceProto size) {
        return read(size, true);
    }

    /** A size that an agent reports. A type that the cluster lacks is left out. */
    public Resources reported(ResourceProto size) {
        return read(size, false);
    }

    private Resources read(ResourceProto size, boolean strict) {
        long[] amounts = new long[types.count()];
        amounts[Resources.MEMORY] = scaled(Resources.MEMORY, size.getMemory());
        amounts[Resources.CORES] = scaled(Resources.CORES, size.getVirtualCores());
        for (ResourceInformationProto entry : size.getResourceValueMapList()) {
            // Clients repeat the first two in the list, where YARN ignores them.
            if (entry.getValue() == 0
                    || entry.getKeyBytes().equals(MEMORY)
                    || entry.getKeyBytes().equals(CORES)) {
                continue;
            }
            int type = types.indexOf(entry.getKey());
            if (type >= 0) {
                amounts[type] = scaled(type, converted(entry, types.get(type).unit()));
            } else if (strict) {
                throw invalid(
                        "This cluster has no resource type %s. Add it to yarn.resource-types in resource-types.xml, or do not ask for it."
                                .formatted(Problem.quote(entry.getKey())));
            }
        }
        return Resources.of(amounts);
    }

    private static long converted(ResourceInformationProto entry, String unit) {
        try {
            return entry.hasUnits()
                    ? UnitsConversionUtil.convert(entry.getUnits(), unit, entry.getValue())
                    : entry.getValue();
        } catch (IllegalArgumentException e) {
            throw invalid(
                    "%d of %s in the unit %s is not an amount that can be counted. Use a unit such as Mi or G, and a smaller number."
                            .formatted(entry.getValue(), entry.getKey(), Problem.quote(entry.getUnits())));
        }
    }

    private long scaled(int index, long amount) {
        ResourceTypes.Type type = types.get(index);
        if (amount < 0) {
            throw invalid("A size cannot be negative, but this one has %d of %s.".formatted(amount, type.name()));
        }
        return amount == 0 ? 0 : Math.min(amount, Resources.UNLIMITED / Resources.WHOLE) * type.scale();
    }

    private static RefusedException invalid(String message) {
        return new RefusedException(RefusedException.Code.INVALID_ASK, message);
    }

    public ResourceProto onWire(Resources size) {
        ResourceProto.Builder wire =
                ResourceProto.newBuilder().setMemory(memoryMib(size)).setVirtualCores(cores(size));
        for (int index = FIRST_EXTRA; index < types.count(); index++) {
            ResourceTypes.Type type = types.get(index);
            wire.addResourceValueMap(ResourceInformationProto.newBuilder()
                    .setKey(type.name())
                    .setValue(size.get(index) / type.scale())
                    .setUnits(type.unit())
                    .setType(ResourceTypesProto.COUNTABLE));
        }
        return wire.build();
    }

    /** Older clients read memory as an int, so "unlimited" must fit one. */
    static long memoryMib(Resources size) {
        return size.memoryMib() >= Resources.UNLIMITED / 2 ? Integer.MAX_VALUE : size.memoryMib();
    }

    static int cores(Resources size) {
        return (int) Math.min(Integer.MAX_VALUE, size.milliCores() / Resources.WHOLE);
    }

    public List<ResourceTypeInfoProto> typesOnWire() {
        return types.all().stream()
                .map(type -> ResourceTypeInfoProto.newBuilder()
                        .setName(type.name())
                        .setUnits(type.unit())
                        .setType(ResourceTypesProto.COUNTABLE)
                        .build())
                .toList();
    }
}
