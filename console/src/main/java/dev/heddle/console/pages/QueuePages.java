package dev.heddle.console.pages;

import static dev.heddle.console.request.Doorman.cluster;

import dev.heddle.api.ApiException;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The queue tree, and its editor. The only button that applies a text is on the plan of that very text. */
public final class QueuePages {
    private static final int MAX_ROWS = 500;

    /**
     * The tree on the nodes of one label.
     *
     * @param total those nodes together, which is the width of every bar
     */
    public record Tree(
            Parameters query,
            String label,
            Measure by,
            Set<String> labels,
            Size total,
            List<QueueView> queues,
            long omitted) {}

    public record Planned(Plan plan, String text, long version) {}

    void addTo(Javalin routes) {
        routes.get("/queues", this::tree);
        routes.get("/queues/edit", request -> Pages.render(request, "queueEditor", Map.of()));
        routes.get("/queues/draft", request -> {
            Pages.render(request, "queueDraft", cluster(request).queuesInForce());
        });
        routes.post("/queues/plan", request -> {
            QueueDraft draft = draft(request);
            Pages.render(
                    request, "queuePlan", new Planned(cluster(request).plan(draft), draft.text(), version(request)));
        });
        routes.post("/queues/apply", request -> {
            cluster(request).replaceQueues(draft(request), version(request));
            request.header("HX-Redirect", "/queues");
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
        Pages.render(
                request,
                "queues",
                new Tree(
                        query,
                        label,
                        query.choice("by", Measure.MEMORY),
                        labels,
                        root.on(label).maximum(),
                        top.flattened().limit(MAX_ROWS).toList(),
                        top.flattened().skip(MAX_ROWS).count()));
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
