package dev.heddle.manager.clients;

import dev.heddle.manager.nodes.Overrides;
import dev.heddle.manager.published.Published;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.wire.Attributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.proto.YarnProtos.AttributeToNodesProto;
import org.apache.hadoop.yarn.proto.YarnProtos.LabelsToNodeIdsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeAttributeTypeProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetAttributesToNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetAttributesToNodesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodeAttributesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodeAttributesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodeLabelsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetLabelsToNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetLabelsToNodesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNodesToAttributesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNodesToAttributesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNodesToLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNodesToLabelsResponseProto;

/** The client calls that read labels and attributes: those of the nodes that are in touch, and those set ahead for others. */
record LabelQueries(Published published) {
    void addTo(Endpoint endpoint) {
        endpoint.now(GetClusterNodeLabelsRequestProto.class, request -> labels())
                .now(GetNodesToLabelsRequestProto.class, request -> nodesToLabels())
                .now(GetLabelsToNodesRequestProto.class, this::labelsToNodes)
                .now(GetClusterNodeAttributesRequestProto.class, request -> attributes())
                .now(GetNodesToAttributesRequestProto.class, this::nodesToAttributes)
                .now(GetAttributesToNodesRequestProto.class, this::attributesToNodes);
    }

    private GetClusterNodeLabelsResponseProto labels() {
        GetClusterNodeLabelsResponseProto.Builder reply = GetClusterNodeLabelsResponseProto.newBuilder();
        published
                .nodeSettings()
                .partitions()
                .forEach((name, exclusive) ->
                        reply.addNodeLabelsBuilder().setName(name).setIsExclusive(exclusive));
        return reply.build();
    }

    private GetNodesToLabelsResponseProto nodesToLabels() {
        GetNodesToLabelsResponseProto.Builder reply = GetNodesToLabelsResponseProto.newBuilder();
        published
                .labelByNode()
                .forEach((node, label) -> reply.addNodeToLabelsBuilder()
                        .setNodeId(Overrides.onWire(node))
                        .addNodeLabels(label));
        return reply.build();
    }

    private GetLabelsToNodesResponseProto labelsToNodes(GetLabelsToNodesRequestProto request) {
        Set<String> wanted = Set.copyOf(request.getNodeLabelsList());
        GetLabelsToNodesResponseProto.Builder reply = GetLabelsToNodesResponseProto.newBuilder();
        Map<String, LabelsToNodeIdsProto.Builder> entries = new HashMap<>();
        published.labelByNode().forEach((node, label) -> {
            if (wanted.isEmpty() || wanted.contains(label)) {
                entries.computeIfAbsent(
                                label, name -> reply.addLabelsToNodesBuilder().setNodeLabels(name))
                        .addNodeId(Overrides.onWire(node));
            }
        });
        return reply.build();
    }

    private GetClusterNodeAttributesResponseProto attributes() {
        GetClusterNodeAttributesResponseProto.Builder reply = GetClusterNodeAttributesResponseProto.newBuilder();
        attributesByHost().values().stream()
                .flatMap(attributes -> attributes.keySet().stream())
                .distinct()
                .forEach(name -> reply.addNodeAttributesBuilder()
                        .setAttributeKey(Attributes.key(name))
                        .setAttributeType(NodeAttributeTypeProto.STRING));
        return reply.build();
    }

    private GetNodesToAttributesResponseProto nodesToAttributes(GetNodesToAttributesRequestProto request) {
        Set<String> wanted = Set.copyOf(request.getHostnamesList());
        GetNodesToAttributesResponseProto.Builder reply = GetNodesToAttributesResponseProto.newBuilder();
        attributesByHost().forEach((host, attributes) -> {
            if (wanted.isEmpty() || wanted.contains(host)) {
                reply.addNodesToAttributesBuilder().setNode(host).addAllNodeAttributes(Attributes.onWire(attributes));
            }
        });
        return reply.build();
    }

    private GetAttributesToNodesResponseProto attributesToNodes(GetAttributesToNodesRequestProto request) {
        Set<String> wanted =
                request.getNodeAttributesList().stream().map(Attributes::name).collect(Collectors.toSet());
        GetAttributesToNodesResponseProto.Builder reply = GetAttributesToNodesResponseProto.newBuilder();
        Map<String, AttributeToNodesProto.Builder> entries = new HashMap<>();
        attributesByHost()
                .forEach((host, attributes) -> attributes.forEach((name, value) -> {
                    if (wanted.isEmpty() || wanted.contains(name)) {
                        entries.computeIfAbsent(
                                        name,
                                        key -> reply.addAttributesToNodesBuilder()
                                                .setNodeAttribute(Attributes.key(key)))
                                .addNodeValueMapBuilder()
                                .setHostname(host)
                                .setAttributeValue(value);
                    }
                }));
        return reply.build();
    }

    private Map<String, Map<String, String>> attributesByHost() {
        Map<String, Map<String, String>> attributes = new TreeMap<>();
        published.nodeSettings().overrides().forEach((key, override) -> attributes.put(key, override.attributes()));
        published.liveNodes().forEach(node -> attributes.put(node.address().id().host(), node.attributes()));
        attributes.values().removeIf(Map::isEmpty);
        return attributes;
    }
}
