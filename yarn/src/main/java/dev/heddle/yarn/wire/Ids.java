package dev.heddle.yarn.wire;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAttemptIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;

/** YARN's ids, to and from the core's keys. */
public final class Ids {
    private Ids() {}

    public static ApplicationKey application(ApplicationIdProto id) {
        return new ApplicationKey(id.getClusterTimestamp(), id.getId());
    }

    public static AttemptKey attempt(ApplicationAttemptIdProto id) {
        return new AttemptKey(application(id.getApplicationId()), id.getAttemptId());
    }

    public static ContainerKey container(ContainerIdProto id) {
        return new ContainerKey(attempt(id.getAppAttemptId()), id.getId());
    }

    public static NodeKey node(NodeIdProto id) {
        return new NodeKey(id.getHost(), id.getPort());
    }

    public static ApplicationIdProto onWire(ApplicationKey key) {
        return ApplicationIdProto.newBuilder()
                .setId(key.number())
                .setClusterTimestamp(key.clusterTimestamp())
                .build();
    }

    public static ApplicationAttemptIdProto onWire(AttemptKey key) {
        return ApplicationAttemptIdProto.newBuilder()
                .setApplicationId(onWire(key.application()))
                .setAttemptId(key.number())
                .build();
    }

    public static ContainerIdProto onWire(ContainerKey key) {
        return ContainerIdProto.newBuilder()
                .setAppAttemptId(onWire(key.attempt()))
                .setId(key.number())
                .build();
    }

    public static NodeIdProto onWire(NodeKey key) {
        return NodeIdProto.newBuilder().setHost(key.host()).setPort(key.port()).build();
    }

    /** Masters and agents count their calls in 31 bits. */
    public static int nextResponseId(int id) {
        return (id + 1) & Integer.MAX_VALUE;
    }
}
