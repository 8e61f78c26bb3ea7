package dev.heddle.yarn.wire;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.scheduler.reason.RefusedException;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.ContainerUpdateTypeProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateContainerErrorProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateContainerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdatedContainerProto;

/** YARN's container updates. Masters compare the words of an error, so those are stock's. */
public final class Resizes {
    private Resizes() {}

    public static Command.Resize read(AttemptKey attempt, UpdateContainerRequestProto update, Sizes sizes) {
        boolean larger = update.getUpdateType() == ContainerUpdateTypeProto.INCREASE_RESOURCE;
        if (!larger && update.getUpdateType() != ContainerUpdateTypeProto.DECREASE_RESOURCE) {
            throw new RefusedException(
                    RefusedException.Code.DENIED, "Heddle does not change a container's execution type.");
        }
        return new Command.Resize(
                attempt,
                Ids.container(update.getContainerId()),
                update.getContainerVersion(),
                sizes.asked(update.getCapability()),
                larger);
    }

    /** The version is the container's own, or -1 if there is no such container. */
    public static UpdateContainerErrorProto error(
            UpdateContainerRequestProto update, RefusedException refusal, int version) {
        String reason = switch (refusal.code()) {
            case UNKNOWN_CONTAINER -> "INVALID_CONTAINER_ID";
            case STALE_VERSION -> "INCORRECT_CONTAINER_VERSION_ERROR";
            case CONFLICT -> "UPDATE_OUTSTANDING_ERROR";
            case INVALID_ASK -> "RESOURCE_OUTSIDE_ALLOWED_RANGE";
            default -> String.valueOf(refusal.getMessage());
        };
        return UpdateContainerErrorProto.newBuilder()
                .setReason(reason)
                .setUpdateRequest(update)
                .setCurrentContainerVersion(version)
                .build();
    }

    public static UpdatedContainerProto done(ContainerProto container, boolean larger) {
        return UpdatedContainerProto.newBuilder()
                .setUpdateType(
                        larger
                                ? ContainerUpdateTypeProto.INCREASE_RESOURCE
                                : ContainerUpdateTypeProto.DECREASE_RESOURCE)
                .setContainer(container)
                .build();
    }
}
