package dev.heddle.yarn.token;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Tags;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Sizes;
import java.time.Duration;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ExecutionTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.ContainerTokenIdentifierProto;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.NMTokenIdentifierProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.NMTokenProto;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;

/**
 * Signs the tokens that agents check: a node token lets an attempt call a node, and a container token starts one
 * container there. Any thread may call it.
 *
 * <p>A token's service is the node's id as it stands. Stock resolves it to an address for every token, but clients
 * overwrite the service with the address that they dial.
 *
 * @param clusterTimestamp an agent refuses a container token from any run of the manager but the one that it registered with
 * @param lifetime of a container token
 */
public record AgentTokens(RollingKey nodeKey, RollingKey containerKey, long clusterTimestamp, Duration lifetime) {
    private static final String NODE_KIND = NMTokenIdentifier.KIND.toString();
    private static final String CONTAINER_KIND = ContainerTokenIdentifier.KIND.toString();

    public NMTokenProto forNode(AttemptKey attempt, String user, NodeKey node) {
        SigningKey key = nodeKey.current();
        NodeIdProto nodeId = Ids.onWire(node);
        NMTokenIdentifierProto identifier = NMTokenIdentifierProto.newBuilder()
                .setAppAttemptId(Ids.onWire(attempt))
                .setNodeId(nodeId)
                .setAppSubmitter(user)
                .setKeyId(key.id())
                .build();
        return NMTokenProto.newBuilder()
                .setNodeId(nodeId)
                .setToken(key.token(identifier, NODE_KIND, node.toString()))
                .build();
    }

    /**
     * The container as its master sees it, with the token that starts it.
     *
     * @param launch holds the application's wishes for its logs, if it stated any
     */
    public ContainerProto grant(
            ContainerInfo info, String user, ApplicationSubmissionContextProto launch, Sizes sizes, long wallMillis) {
        SigningKey key = containerKey.current();
        String node = info.node().id().toString();
        ContainerProto.Builder container = Containers.onWire(info, sizes);
        ContainerTokenIdentifierProto.Builder identifier = ContainerTokenIdentifierProto.newBuilder()
                .setContainerId(container.getId())
                .setNmHostAddr(node)
                .setAppSubmitter(user)
                .setResource(container.getResource())
                .setExpiryTimeStamp(wallMillis + lifetime.toMillis())
                .setMasterKeyId(key.id())
                .setRmIdentifier(clusterTimestamp)
                .setPriority(container.getPriority())
                .setCreationTime(info.createdMillis())
                .setNodeLabelExpression(info.partition())
                .setContainerType(info.master() ? ContainerTypeProto.APPLICATION_MASTER : ContainerTypeProto.TASK)
                .setExecutionType(ExecutionTypeProto.GUARANTEED)
                .setAllocationRequestId(info.ask().requestId());
        if (info.version() > 0) {
            identifier.setVersion(info.version());
        }
        Containers.tagsInToken(info).forEach(identifier::addAllocationTags);
        if (launch.getApplicationTagsList().contains(Tags.SHIP_LOGS)) {
            identifier.addAllocationTags(Tags.SHIP_LOGS);
        }
        if (launch.hasLogAggregationContext()) {
            identifier.setLogAggregationContext(launch.getLogAggregationContext());
        }
        return container
                .setContainerToken(key.token(identifier.build(), CONTAINER_KIND, node))
                .build();
    }
}
