package dev.heddle.console.stock;

import static dev.heddle.console.request.Doorman.cluster;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.heddle.api.Management;
import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import dev.heddle.api.Size;
import dev.heddle.console.request.Body;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The routes about labels, and the nodes that carry them. */
final class LabelRoutes {
    private static final String ROOT = StockRoutes.ROOT;

    void addTo(Javalin routes) {
        routes.get(ROOT + "/get-node-labels", request -> labels(request, false).sendBare(request, "nodeLabelsInfo"));
        routes.get(
                ROOT + "/get-rm-node-labels", request -> labels(request, true).sendBare(request, "nodeLabelsInfo"));
        routes.get(ROOT + "/get-node-to-labels", this::nodesToLabels);
        routes.get(ROOT + "/label-mappings", this::labelsToNodes);
        routes.get(ROOT + "/nodes/{id}/get-labels", request -> {
            Management.Labels labels = cluster(request).labels();
            Doc.of(
                            "nodeLabelInfo",
                            Stream.ofNullable(labels.byNode().get(key(request.pathParam("id"))))
                                    .map(name -> label(name, labels))
                                    .toList())
                    .sendBare(request, "nodeLabelsInfo");
        });
        routes.post(
                ROOT + "/add-node-labels",
                request -> cluster(request)
                        .addLabels(Body.of(request).requiredList("nodeLabelInfo").stream()
                                .map(Body::values)
                                .collect(toMap(
                                        label -> label.required("name"),
                                        label -> label.flag("exclusivity"),
                                        (first, second) -> second))));
        routes.post(
                ROOT + "/remove-node-labels",
                request ->
                        cluster(request).removeLabels(Parameters.query(request).list("labels")));
        routes.post(
                ROOT + "/replace-node-to-labels",
                request -> cluster(request)
                        .labelNodes(Body.of(request).requiredList("nodeToLabels").stream()
                                .map(Body::values)
                                .collect(toMap(
                                        node -> key(node.required("nodeId")),
                                        LabelRoutes::onlyLabel,
                                        (first, second) -> second))));
        routes.post(
                ROOT + "/nodes/{id}/replace-labels",
                request -> cluster(request)
                        .labelNodes(Map.of(key(request.pathParam("id")), onlyLabel(Parameters.query(request)))));
    }

    private Doc labels(Context request, boolean withNodes) {
        Management.Labels labels = cluster(request).labels();
        Map<String, List<NodeView>> nodes = servingByLabel(request);
        return Doc.of(
                "nodeLabelInfo",
                Stream.concat(withNodes ? Stream.of("") : Stream.of(), labels.exclusive().keySet().stream())
                        .map(name -> label(name, labels)
                                .with("partitionInfo", partition(request, nodes, name))
                                .with(
                                        "activeNMs",
                                        withNodes
                                                ? nodes.getOrDefault(name, List.of())
                                                        .size()
                                                : null))
                        .toList());
    }

    private void nodesToLabels(Context request) {
        Management.Labels labels = cluster(request).labels();
        Map<String, Doc> byNode = new TreeMap<>();
        labels.byNode()
                .forEach((node, name) -> byNode.put(id(node), Doc.of("nodeLabelInfo", List.of(label(name, labels)))));
        Doc.of("nodeToLabels", byNode.isEmpty() ? null : Doc.entries(byNode)).sendBare(request, "nodeToLabelsInfo");
    }

    private void labelsToNodes(Context request) {
        Set<String> wanted = Parameters.query(request).list("labels");
        Management.Labels labels = cluster(request).labels();
        Map<String, List<NodeView>> nodes = servingByLabel(request);
        Map<Doc, Doc> byLabel = new LinkedHashMap<>();
        labels.byNode().entrySet().stream()
                .filter(node -> wanted.isEmpty() || wanted.contains(node.getValue()))
                .collect(groupingBy(
                        Map.Entry::getValue,
                        TreeMap::new,
                        Collectors.mapping(node -> id(node.getKey()), Collectors.toList())))
                .forEach((name, ids) -> byLabel.put(
                        label(name, labels),
                        Doc.of("nodes", ids).with("partitionInfo", partition(request, nodes, name))));
        Doc.of("labelsToNodes", byLabel.isEmpty() ? null : Doc.entries(byLabel)).sendBare(request, "labelsToNodesInfo");
    }

    private Map<String, List<NodeView>> servingByLabel(Context request) {
        return Page.collect(cluster(request)::nodes).stream()
                .filter(node -> node.state() == NodeView.State.RUNNING)
                .collect(groupingBy(NodeView::partition));
    }

    /** Despite its name, stock gives the partition's whole size here. */
    private Doc partition(Context request, Map<String, List<NodeView>> nodes, String label) {
        return Doc.of(
                "resourceAvailable",
                Amounts.forRequest(request)
                        .of(nodes.getOrDefault(label, List.of()).stream()
                                .map(NodeView::capacity)
                                .reduce(Size.NONE, Size::plus)));
    }

    private static Doc label(String name, Management.Labels labels) {
        return Doc.of("name", name.isEmpty() ? "<DEFAULT_PARTITION>" : name)
                .with("exclusivity", labels.exclusive().getOrDefault(name, true));
    }

    private static String onlyLabel(Parameters node) {
        Set<String> labels = node.list("labels");
        if (labels.size() > 1) {
            throw Parameters.wrong("labels has %d, but a node can carry only one".formatted(labels.size()));
        }
        return String.join("", labels);
    }

    /** Stock gives a host alone as port 0. */
    private static String key(String id) {
        return id.replaceFirst(":0$", "");
    }

    private static String id(String key) {
        return key.matches(".*:\\d+") ? key : key + ":0";
    }
}
