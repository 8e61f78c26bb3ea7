package dev.heddle.sim.swarm;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.sim.rpc.Decoder;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAttemptIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;

/** Reads YARN's ids where they lie. */
final class Ids {
    private Ids() {}

    static long numberOf(Decoder containerId) {
        return containerId.number(ContainerIdProto.ID_FIELD_NUMBER, -1);
    }

    static Decoder attemptOf(Decoder containerId) {
        return containerId.content(ContainerIdProto.APP_ATTEMPT_ID_FIELD_NUMBER);
    }

    /** A container's id has an optional field that says nothing new, so unequal bytes are not the last word. */
    static boolean same(Decoder containerId, byte[] other) {
        if (containerId.matches(other)) {
            return true;
        }
        Decoder otherId = new Decoder(other);
        return numberOf(containerId) == numberOf(otherId)
                && attemptOf(containerId).matches(attemptOf(otherId).copy());
    }

    /** Whether the text is the node's {@code host:port}. */
    static boolean isAddressOf(Decoder text, Decoder nodeId) {
        return text.text()
                .equals(nodeId.content(NodeIdProto.HOST_FIELD_NUMBER).text() + ":"
                        + nodeId.number(NodeIdProto.PORT_FIELD_NUMBER, 0));
    }

    static String describe(byte[] containerId) {
        ContainerIdProto id = new Decoder(containerId).as(ContainerIdProto.parser());
        ApplicationAttemptIdProto attempt = id.getAppAttemptId();
        ApplicationKey application = new ApplicationKey(
                attempt.getApplicationId().getClusterTimestamp(),
                attempt.getApplicationId().getId());
        return new ContainerKey(application.attempt(attempt.getAttemptId()), id.getId()).toString();
    }
}
