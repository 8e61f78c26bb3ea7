package dev.heddle.console.stock;

import static dev.heddle.console.request.Doorman.cluster;

import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import dev.heddle.api.Size;
import dev.heddle.console.request.Body;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The routes that read nodes, and resize one. */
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
            Amounts amounts = Amounts.forRequest(request);
            Doc.of(
                            "node",
                            Page.collect(cluster(request)::nodes).stream()
                                    .filter(node -> states.isEmpty() || states.contains(State.of(node.state())))
                                    .map(node -> node(node, amounts)))
                    .send(request, "nodes");
        });
        routes.get(
                ROOT + "/nodes/{id}",
                request -> node(cluster(request).node(request.pathParam("id")), Amounts.forRequest(request))
                        .send(request, "node"));
        routes.post(ROOT + "/nodes/{id}/resource", this::resize);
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
        Body resource = option.requiredList("resource").get(0);
        Stream.of("memory", "vCores").forEach(resource.values()::required);
        cluster(request).resize(request.pathParam("id"), Amounts.read(resource));
        Amounts.forRequest(request)
                .of(cluster(request).node(request.pathParam("id")).capacity())
                .send(request, "resourceInfo");
    }
}
