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
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The routes about nodes and their labels. */
final class NodeRoutes {
    private static final String ROOT = StockRoutes.ROOT;

    /** Stock's states. Callers may filter by all of them, though no node here is ever NEW or REBOOTED. */
    enum State {
        NEW,
        RUNNING,
        UNHEALTHY,
        DECOMMISSIONING,
        DECOMMISSIONED,
        LOST,
        REBOOTED,
        SHUTDOWN;

        static State of(NodeView.State state) {
            return switch (state) {
                case RUNNING -> RUNNING;
                case UNHEALTHY, QUARANTINED -> UNHEALTHY;
                case DRAINING -> DECOMMISSIONING;
                case DECOMMISSIONED -> DECOMMISSIONED;
                case LOST -> LOST;
                case SHUTDOWN -> SHUTDOWN;
            };
        }
    }

    void addTo(Javalin routes) {
        routes.get(ROOT + "/nodes", request -> {
            Set<State> states = Parameters.query(request).choices("states", State.class);
            Amounts amounts = amounts(request);
            Doc.of(
                            "node",
                            Page.collect(cluster(request)::nodes).stream()
                                    .filter(node -> states.isEmpty() || states.contains(State.of(node.state())))
                                    .map(node -> node(node, amounts)))
                    .send(request, "nodes");
        });
        routes.get(
                ROOT + "/nodes/{id}",
                request -> node(cluster(request).node(request.pathParam("id")), amounts(request))
                        .send(request, "node"));
        routes.post(ROOT + "/nodes/{id}/resource", this::resize);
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
                        .addLabels(required(Body.of(request), "nodeLabelInfo").stream()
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
                        .labelNodes(required(Body.of(request), "nodeToLabels").stream()
                                .map(Body::values)
                                .collect(toMap(
                                        node -> key(node.required("nodeId")),
                                        NodeRoutes::onlyLabel,
                                        (first, second) -> second))));
        routes.post(
                ROOT + "/nodes/{id}/replace-labels",
                request -> cluster(request)
                        .labelNodes(Map.of(key(request.pathParam("id")), onlyLabel(Parameters.query(request)))));
    }

    private static Doc node(NodeView node, Amounts amounts) {
        Size available = node.capacity().less(node.used());
        Optional<Size> measured = Optional.ofNullable(node.measured());
        return Doc.of("rack", node.rack())
                .with("state", State.of(node.state()))
                .with("id", node.id())
                .with("cluster", node.cluster())
                .with("nodeHostName", node.host())
                .with("nodeHTTPAddress", node.httpAddress())
                .with("lastHealthUpdate", node.lastContactAtMillis())
                .with("version", node.version())
                .with("healthReport", node.note())
                .with("numContainers", node.containers())
                .with("usedMemoryMB", node.used().memoryMb())
                .with("availMemoryMB", node.capacity().memoryMb() - node.used().memoryMb())
                .with("usedVirtualCores", Amounts.cores(node.used()))
                .with("availableVirtualCores", (long) node.capacity().cores() - Amounts.cores(node.used()))
                .with(
                        "memUtilization",
                        measured.map(size -> Amounts.percent(size, node.capacity()))
                                .orElse(null))
                .with(
                        "cpuUtilization",
                        measured.map(size -> Amounts.percent(
                                        size.cores(), node.capacity().cores()))
                                .orElse(null))
                // There are no opportunistic containers.
                .with("numRunningOpportContainers", 0)
                .with("usedMemoryOpportGB", 0)
                .with("usedVirtualCoresOpport", 0)
                .with("numQueuedContainers", 0)
                .with("nodeLabels", node.partition().isEmpty() ? null : List.of(node.partition()))
                .with(
                        "resourceUtilization",
                        measured.map(size -> Doc.of("aggregatedContainersPhysicalMemoryMB", size.memoryMb())
                                        .with("containersCPUUsage", size.cores()))
                                .orElse(null))
                .with("usedResource", amounts.of(node.used()))
                .with("availableResource", amounts.of(available))
                .with(
                        "nodeAttributesInfo",
                        Doc.of(
                                "nodeAttributeInfo",
                                node.attributes().entrySet().stream()
                                        .map(NodeRoutes::attribute)
                                        .toList()))
                .with("totalResource", amounts.of(node.capacity()));
    }

    private static Doc attribute(Map.Entry<String, String> attribute) {
        int slash = attribute.getKey().indexOf('/');
        return Doc.of("prefix", attribute.getKey().substring(0, Math.max(0, slash)))
                .with("name", attribute.getKey().substring(slash + 1))
                .with("type", "STRING")
                .with("value", attribute.getValue());
    }

    private void resize(Context request) throws IOException {
        Body option = Body.of(request);
        if (option.values().number("overCommitTimeout", -1, Long.MAX_VALUE).orElse(-1L) >= 0) {
            throw Parameters.wrong(
                    "Heddle does not kill containers to shrink a node. Leave overCommitTimeout out, or drain the node.");
        }
        Body resource = required(option, "resource").get(0);
        Stream.of("memory", "vCores").forEach(resource.values()::required);
        cluster(request).resize(request.pathParam("id"), Amounts.read(resource));
        amounts(request)
                .of(cluster(request).node(request.pathParam("id")).capacity())
                .send(request, "resourceInfo");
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
                amounts(request)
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

    private static List<Body> required(Body body, String name) {
        if (body.list(name).isEmpty()) {
            throw Parameters.wrong(name + " is missing");
        }
        return body.list(name);
    }

    /** Stock gives a host alone as port 0. */
    private static String key(String id) {
        return id.replaceFirst(":0$", "");
    }

    private static String id(String key) {
        return key.matches(".*:\\d+") ? key : key + ":0";
    }

    private Amounts amounts(Context request) {
        return new Amounts(cluster(request).software().units());
    }
}
