package dev.heddle.console.pages;

import static dev.heddle.console.request.Doorman.cluster;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.heddle.api.ContainerView;
import dev.heddle.api.Management;
import dev.heddle.api.ManyClusters;
import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import dev.heddle.api.Size;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The nodes together, one node, and the labels. */
public final class NodePages {
    /** What colours the heat map. */
    public enum Heat {
        MEMORY_GRANTED,
        MEMORY_USED,
        CORES_GRANTED,
        CORES_USED;

        /** Less than zero where it is not known. */
        public int percent(NodeView node) {
            Measure measure = this == MEMORY_GRANTED || this == MEMORY_USED ? Measure.MEMORY : Measure.CORES;
            Size part = this == MEMORY_GRANTED || this == CORES_GRANTED ? node.used() : node.measured();
            return part == null
                    ? -1
                    : (int) Math.round(100 * measure.of(part) / Math.max(1, measure.of(node.capacity())));
        }
    }

    /** The heat map has all that match, and the table a page of them. */
    public record Nodes(Parameters query, Heat heat, List<NodeView> matching, Page<NodeView> table) {
        /** A line for each: its id, its state, its heat and its page. */
        public String cells() {
            return matching.stream()
                    .map(node -> node.id() + "\t" + node.state() + "\t" + heat.percent(node) + "\t"
                            + Links.in(node.cluster(), Links.node(node.id())))
                    .collect(joining("\n"));
        }
    }

    public record Node(NodeView node, List<ContainerView> containers, Set<String> labels) {}

    /** A label of one cluster, with its nodes that are in service. */
    public record Label(@Nullable String cluster, String name, boolean exclusive, List<NodeView> nodes) {}

    private interface Change {
        void make(Management cluster, String id, Parameters form);
    }

    void addTo(Javalin routes) {
        routes.get("/nodes", this::list);
        routes.get("/nodes/{id}", this::node);
        routes.get("/labels", this::labels);
        change(
                routes,
                "/nodes/{id}/drain",
                (cluster, id, form) -> cluster.drain(
                        id,
                        form.number("minutes", 0, 1_000_000)
                                .map(Duration::ofMinutes)
                                .orElse(null)));
        change(routes, "/nodes/{id}/undrain", (cluster, id, form) -> cluster.cancelDrain(id));
        change(
                routes,
                "/nodes/{id}/label",
                (cluster, id, form) ->
                        cluster.labelNodes(Map.of(cluster.node(id).id(), form.text("label", ""))));
        change(
                routes,
                "/nodes/{id}/size",
                (cluster, id, form) ->
                        cluster.resize(id, size(form, cluster.node(id).capacity())));
        change(routes, "/nodes/{id}/own-size", (cluster, id, form) -> cluster.resize(id, null));
        change(
                routes,
                "/labels",
                (cluster, id, form) ->
                        cluster.addLabels(Map.of(form.required("name").strip(), form.flag("exclusive"))));
        change(routes, "/labels/{id}/remove", (cluster, id, form) -> cluster.removeLabels(Set.of(id)));
    }

    private static void change(Javalin routes, String path, Change change) {
        routes.post(path, request -> {
            cluster(request).requireAdministrator(request.path());
            change.make(cluster(request), request.pathParamMap().getOrDefault("id", ""), Parameters.form(request));
            Pages.reload(request);
        });
    }

    private void node(Context request) {
        NodeView node = cluster(request).node(request.pathParam("id"));
        Management owner = cluster(request) instanceof ManyClusters many
                ? many.only(requireNonNull(node.cluster()))
                : cluster(request);
        Pages.render(
                request,
                "node",
                new Node(
                        node,
                        Pages.ifOffered(() -> owner.containersOn(node.id())).orElse(List.of()),
                        owner.labels().exclusive().keySet()));
    }

    private void labels(Context request) {
        Management cluster = cluster(request);
        Pages.render(
                request,
                "labels",
                cluster instanceof ManyClusters many
                        ? many.fromEach(NodePages::labelsOf).entrySet().stream()
                                .flatMap(each -> each.getValue().stream()
                                        .map(label -> new Label(
                                                each.getKey(), label.name(), label.exclusive(), label.nodes())))
                                .sorted(Comparator.comparing(Label::name))
                                .toList()
                        : labelsOf(cluster));
    }

    private static List<Label> labelsOf(Management cluster) {
        Map<String, List<NodeView>> nodes = Page.collect(cluster::nodes).stream()
                .filter(node -> node.state() == NodeView.State.RUNNING)
                .collect(groupingBy(NodeView::partition));
        return cluster.labels().exclusive().entrySet().stream()
                .map(label -> new Label(
                        null, label.getKey(), label.getValue(), nodes.getOrDefault(label.getKey(), List.of())))
                .toList();
    }

    private void list(Context request) {
        Parameters query = Parameters.query(request).only(List.of("text", "state", "label", "heat", "limit", "after"));
        Set<NodeView.State> states = query.choices("state", NodeView.State.class);
        String text = query.text("text", "").strip();
        String label = query.text("label");
        String after = query.text("after", "");
        List<NodeView> matching = Page.collect(cluster(request)::nodes).stream()
                .filter(node -> (states.isEmpty() || states.contains(node.state()))
                        && (label == null || label.equals(node.partition()))
                        && (node.id().contains(text) || node.rack().contains(text)))
                .toList();
        Pages.render(
                request,
                "nodes",
                new Nodes(
                        query,
                        query.choice("heat", Heat.MEMORY_GRANTED),
                        matching,
                        Page.of(
                                matching.stream().filter(node -> node.id().compareTo(after) > 0),
                                query.page(),
                                NodeView::id)));
    }

    private static Size size(Parameters form, Size present) {
        Map<String, Long> others = new TreeMap<>(present.others());
        others.replaceAll(
                (type, amount) -> form.number(type, 0, Integer.MAX_VALUE).orElse(amount));
        return new Size(
                form.number("memoryMb", 0, Integer.MAX_VALUE).orElse(present.memoryMb()),
                form.number("cores", 0, Integer.MAX_VALUE)
                        .map(Long::doubleValue)
                        .orElse(present.cores()),
                others);
    }
}
