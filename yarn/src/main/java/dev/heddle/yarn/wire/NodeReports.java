package dev.heddle.yarn.wire;

import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeUpdateTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.YarnClusterMetricsProto;

/** Nodes as YARN's clients and masters see them. */
public final class NodeReports {
    private NodeReports() {}

    /** YARN has no quarantine. To an operator such a node is unhealthy, and its report says why. */
    public static NodeStateProto state(NodeState state) {
        return switch (state) {
            case RUNNING -> NodeStateProto.NS_RUNNING;
            case UNHEALTHY, QUARANTINED -> NodeStateProto.NS_UNHEALTHY;
            case DRAINING -> NodeStateProto.NS_DECOMMISSIONING;
            case DECOMMISSIONED -> NodeStateProto.NS_DECOMMISSIONED;
            case LOST -> NodeStateProto.NS_LOST;
            case SHUTDOWN -> NodeStateProto.NS_SHUTDOWN;
        };
    }

    public static NodeReportProto.Builder report(NodeStatus node, Sizes sizes) {
        NodeReportProto.Builder report = NodeReportProto.newBuilder()
                .setNodeId(Ids.onWire(node.address().id()))
                .setHttpAddress(node.address().httpAddress())
                .setRackName(node.address().rack())
                .setNodeState(state(node.state()))
                .setCapability(sizes.onWire(node.capacity()))
                .setUsed(sizes.onWire(node.granted()))
                .setNumContainers(node.containers())
                .setHealthReport(node.note())
                .setLastHealthReportTime(node.changedMillis())
                .addAllNodeAttributes(Attributes.onWire(node.attributes()));
        return node.partition().isEmpty() ? report : report.addNodeLabels(node.partition());
    }

    /** A change, for a master. A quarantined node is still usable: told otherwise, MapReduce would run its maps again. */
    public static NodeReportProto change(NodeStatus node, Sizes sizes) {
        NodeReportProto.Builder report = report(node, sizes);
        return (switch (node.state()) {
                    case RUNNING, QUARANTINED ->
                        report.setNodeState(NodeStateProto.NS_RUNNING)
                                .setNodeUpdateType(NodeUpdateTypeProto.NODE_USABLE);
                    case DRAINING -> report.setNodeUpdateType(NodeUpdateTypeProto.NODE_DECOMMISSIONING);
                    case UNHEALTHY, DECOMMISSIONED, LOST, SHUTDOWN ->
                        report.setNodeUpdateType(NodeUpdateTypeProto.NODE_UNUSABLE);
                })
                .build();
    }

    public static YarnClusterMetricsProto metrics(Collection<NodeStatus> nodes) {
        Map<NodeStateProto, Integer> counts = new EnumMap<>(NodeStateProto.class);
        nodes.forEach(node -> counts.merge(state(node.state()), 1, Integer::sum));
        ToIntFunction<NodeStateProto> count = state -> counts.getOrDefault(state, 0);
        return YarnClusterMetricsProto.newBuilder()
                .setNumNodeManagers((int)
                        nodes.stream().filter(node -> !node.state().gone()).count())
                .setNumActiveNms(count.applyAsInt(NodeStateProto.NS_RUNNING))
                .setNumUnhealthyNms(count.applyAsInt(NodeStateProto.NS_UNHEALTHY))
                .setNumDecommissioningNms(count.applyAsInt(NodeStateProto.NS_DECOMMISSIONING))
                .setNumDecommissionedNms(count.applyAsInt(NodeStateProto.NS_DECOMMISSIONED))
                .setNumLostNms(count.applyAsInt(NodeStateProto.NS_LOST))
                .setNumShutdownNms(count.applyAsInt(NodeStateProto.NS_SHUTDOWN))
                .build();
    }
}
