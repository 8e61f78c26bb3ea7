package dev.heddle.console.pages;

import static dev.heddle.console.request.Doorman.cluster;
import static java.util.stream.Collectors.groupingBy;

import dev.heddle.api.ApiException;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The queue tree, and its editor. The only button that applies a text is on the plan of that very text. */
public final class QueuePages {
    private static final int MAX_ROWS = 500;

    /**
     * The tree on the nodes of one label.
     *
     * @param total those nodes together in the largest cluster, which is the width of every bar
     */
    public record Tree(
            Parameters query, String label, Measure by, Set<String> labels, Size total, List<Row> rows, long omitted) {}

    /** At a router, a queue has a row for each cluster that has it. */
    public record Row(QueueView queue, @Nullable String cluster) {}

    public record Planned(Plan plan, String text, long version) {}

    void addTo(Javalin routes) {
        routes.get("/queues", this::tree);
        routes.get("/queues/edit", request -> Pages.render(request, "queueEditor", Map.of()));
        routes.get(
                "/queues/draft",
                request -> Pages.render(request, "queueDraft", cluster(request).queuesInForce()));
        routes.post("/queues/plan", request -> {
            QueueDraft draft = draft(request);
            Pages.render(
                    request, "queuePlan", new Planned(cluster(request).plan(draft), draft.text(), version(request)));
        });
        routes.post("/queues/apply", request -> {
            cluster(request).replaceQueues(draft(request), version(request));
            request.header("HX-Redirect", Links.in(Doorman.chosen(request).orElse(null), "/queues"));
        });
    }

    private void tree(Context request) {
        Parameters query = Parameters.query(request).only(List.of("label", "by", "under"));
        String label = query.text("label", "");
        String under = query.text("under", "root");
        Set<String> labels = cluster(request).labels().exclusive().keySet();
        if (!label.isEmpty() && !labels.contains(label)) {
            throw Parameters.wrong("label is '%s', which is not one of %s".formatted(label, labels));
        }
        QueueView root = cluster(request).queues();
        QueueView top = root.flattened()
                .filter(queue -> queue.path().equals(under))
                .findAny()
                .orElseThrow(() -> new ApiException(ApiException.Code.NOT_FOUND, "No such queue: " + under));
        Map<String, QueueView> trees = Objects.requireNonNullElse(root.byCluster(), Map.of("", root));
        Map<String, List<Row>> byPath = trees.entrySet().stream()
                .flatMap(tree -> tree.getValue()
                        .flattened()
                        .map(queue -> new Row(queue, tree.getKey().isEmpty() ? null : tree.getKey())))
                .collect(groupingBy(row -> row.queue().path()));
        List<Row> rows = top.flattened()
                .flatMap(queue -> byPath.getOrDefault(queue.path(), List.of()).stream())
                .toList();
        Measure by = query.choice("by", Measure.MEMORY);
        Size total = trees.values().stream()
                .map(tree -> tree.on(label).maximum())
                .max(Comparator.comparingDouble(by::of))
                .orElseThrow();
        Pages.render(
                request,
                "queues",
                new Tree(
                        query,
                        label,
                        by,
                        labels,
                        total,
                        rows.subList(0, Math.min(MAX_ROWS, rows.size())),
                        Math.max(0, rows.size() - MAX_ROWS)));
    }

    private QueueDraft draft(Context request) {
        QueueDraft present = cluster(request).queuesInForce().draft();
        return new QueueDraft(
                present.kind(),
                present.file(),
                Parameters.form(request).required("text").replace("\r\n", "\n"),
                present.includes());
    }

    private static long version(Context request) {
        return Parameters.form(request).number("version", 0, Long.MAX_VALUE).orElse(0L);
    }
}
