package dev.heddle.manager.operators;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.nodes.Overrides;
import dev.heddle.manager.writer.Lane;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.wire.Attributes;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdToLabelsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeResourceMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeToAttributesProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceOptionProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.AddToClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.AddToClusterNodeLabelsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.NodesToAttributesMappingRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.NodesToAttributesMappingResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RemoveFromClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RemoveFromClusterNodeLabelsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.ReplaceLabelsOnNodeRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.ReplaceLabelsOnNodeResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.UpdateNodeResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.UpdateNodeResourceResponseProto;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The calls, from {@code yarn rmadmin} or the console, that set labels, attributes and sizes for nodes. Each is made whole or not at all. */
record NodeEdits(Active active) {
    private static final Logger LOG = LoggerFactory.getLogger(NodeEdits.class);
    private static final int MAX_LABELS = 1_000;
    private static final Pattern LABEL = Pattern.compile("[0-9a-zA-Z][0-9a-zA-Z_-]{0,254}");

    CompletableFuture<AddToClusterNodeLabelsResponseProto> addLabels(AddToClusterNodeLabelsRequestProto request) {
        Map<String, Boolean> added = new LinkedHashMap<>();
        request.getDeprecatedNodeLabelsList().forEach(name -> added.put(name, true));
        request.getNodeLabelsList().forEach(label -> added.put(label.getName().strip(), label.getIsExclusive()));
        return addLabels(added).thenApply(done -> AddToClusterNodeLabelsResponseProto.getDefaultInstance());
    }

    CompletableFuture<List<Effect>> addLabels(Map<String, Boolean> added) {
        return change(settings -> {
            Map<String, Boolean> labels = new HashMap<>(settings.partitions());
            added.forEach((name, exclusive) -> {
                if (!LABEL.matcher(name).matches()) {
                    throw refused("%s cannot be a label. Use up to 255 letters, digits, _ and -."
                            .formatted(Problem.quote(name)));
                }
                if (!labels.computeIfAbsent(name, key -> exclusive).equals(exclusive)) {
                    throw refused("The label %s exists, with exclusive=%s. To change that, remove it first."
                            .formatted(name, !exclusive));
                }
            });
            Limits.atMost(MAX_LABELS, labels.size(), "labels");
            return new NodeSettings(labels, settings.overrides());
        });
    }

    CompletableFuture<RemoveFromClusterNodeLabelsResponseProto> removeLabels(
            RemoveFromClusterNodeLabelsRequestProto request) {
        Set<String> removed =
                request.getNodeLabelsList().stream().map(String::strip).collect(Collectors.toSet());
        return removeLabels(removed).thenApply(done -> RemoveFromClusterNodeLabelsResponseProto.getDefaultInstance());
    }

    /** The nodes that carried one lose it. */
    CompletableFuture<List<Effect>> removeLabels(Set<String> removed) {
        return change(settings -> {
            Map<String, Boolean> labels = new HashMap<>(settings.partitions());
            for (String name : removed) {
                if (labels.remove(name) == null) {
                    throw refused("There is no label %s. See yarn cluster --list-node-labels."
                            .formatted(Problem.quote(name)));
                }
            }
            return Overrides.edited(
                    new NodeSettings(labels, settings.overrides()),
                    settings.overrides(),
                    (override, same) -> override.partition() != null && removed.contains(override.partition())
                            ? override.withPartition(null)
                            : override);
        });
    }

    CompletableFuture<ReplaceLabelsOnNodeResponseProto> replaceLabels(ReplaceLabelsOnNodeRequestProto request) {
        Map<String, String> labels = new HashMap<>();
        for (NodeIdToLabelsProto node : request.getNodeToLabelsList()) {
            Limits.atMost(1, node.getNodeLabelsCount(), "labels on one node");
            labels.put(
                    Overrides.key(node.getNodeId()),
                    String.join("", node.getNodeLabelsList()).strip());
        }
        return replaceLabels(labels, request.getFailOnUnknownNodes())
                .thenApply(done -> ReplaceLabelsOnNodeResponseProto.getDefaultInstance());
    }

    /** A host's label replaces those of all its nodes. */
    CompletableFuture<List<Effect>> replaceLabels(Map<String, String> labels, boolean onlyKnownNodes) {
        labels.forEach((node, label) -> {
            known(Limits.whole(node, Limits.NAME_CHARS, "host name"), onlyKnownNodes);
            Limits.whole(label, Limits.NAME_CHARS, "node label");
        });
        return change(settings -> {
            Map<String, NodeOverride> replaced = new HashMap<>(settings.overrides());
            replaced.keySet()
                    .removeIf(key -> !labels.containsKey(Overrides.onWire(key).getHost()));
            return Overrides.edited(
                    Overrides.edited(settings, replaced, (override, same) -> override.withPartition(null)),
                    labels,
                    NodeOverride::withPartition);
        });
    }

    CompletableFuture<NodesToAttributesMappingResponseProto> mapAttributes(
            NodesToAttributesMappingRequestProto request) {
        Map<String, Map<String, String>> byHost = new HashMap<>();
        for (NodeToAttributesProto node : request.getNodeToAttributesList()) {
            byHost.put(
                    known(
                            Limits.whole(node.getNode(), Limits.NAME_CHARS, "host name"),
                            request.getFailOnUnknownNodes()),
                    Attributes.read(node.getNodeAttributesList(), Attributes.OPERATORS));
        }
        return change(settings -> Overrides.edited(settings, byHost, (override, given) -> {
                    Map<String, String> attributes = new HashMap<>(override.attributes());
                    switch (request.getOperation()) {
                        case ADD -> attributes.putAll(given);
                        case REMOVE -> attributes.keySet().removeAll(given.keySet());
                        case REPLACE -> attributes = given;
                    }
                    Limits.atMost(Attributes.MAX_PER_NODE, attributes.size(), "attributes on one node");
                    return override.withAttributes(attributes);
                }))
                .thenApply(done -> NodesToAttributesMappingResponseProto.getDefaultInstance());
    }

    CompletableFuture<UpdateNodeResourceResponseProto> resize(UpdateNodeResourceRequestProto request) {
        Map<String, Resources> capacities = new HashMap<>();
        for (NodeResourceMapProto entry : request.getNodeResourceMapList()) {
            ResourceOptionProto option = entry.getResourceOption();
            if (option.hasOverCommitTimeout() && option.getOverCommitTimeout() >= 0) {
                throw refused(
                        "Heddle does not kill containers to shrink a node. Leave the overcommit timeout out, or drain the node.");
            }
            String id = Ids.node(entry.getNodeId()).toString();
            NodeStatus node = active.published().nodes().get(id);
            if (node == null) {
                throw noSuchNode(id);
            }
            // The command sends zero for each type that it was not told of.
            Resources given = active.sizes().asked(option.getResource());
            capacities.put(
                    id,
                    Resources.generate(
                            active.sizes().types().count(),
                            type -> type <= Resources.CORES || given.get(type) > 0
                                    ? given.get(type)
                                    : node.capacity().get(type)));
        }
        return resize(capacities).thenApply(done -> UpdateNodeResourceResponseProto.getDefaultInstance());
    }

    CompletableFuture<List<Effect>> resize(Map<String, Resources> capacities) {
        return change(settings -> Overrides.edited(settings, capacities, NodeOverride::withCapacity));
    }

    /** Leaves the size to the node's agent again. */
    CompletableFuture<List<Effect>> restoreSize(String node) {
        return change(settings ->
                Overrides.edited(settings, Map.of(node, node), (override, same) -> override.withCapacity(null)));
    }

    private String known(String hostOrNode, boolean required) {
        NavigableMap<String, NodeStatus> nodes = active.published().nodes();
        boolean isHost =
                Objects.toString(nodes.ceilingKey(hostOrNode + ":"), "").startsWith(hostOrNode + ":");
        if (!isHost && !nodes.containsKey(hostOrNode)) {
            if (required) {
                throw noSuchNode(hostOrNode);
            }
            LOG.warn("No node is registered as {}. What is set for it applies once one is.", Problem.quote(hostOrNode));
        }
        return hostOrNode;
    }

    private CompletableFuture<List<Effect>> change(UnaryOperator<NodeSettings> change) {
        return active.writer().submitDurably(Lane.OPERATORS, core -> core.apply(new Command.ChangeNodes(change)));
    }

    private static RefusedException noSuchNode(String name) {
        return refused("No such node: %s. See heddle nodes.".formatted(Problem.quote(name)));
    }

    private static RefusedException refused(String message) {
        return new RefusedException(RefusedException.Code.CONFLICT, message);
    }
}
