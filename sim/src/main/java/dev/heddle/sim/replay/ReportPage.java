package dev.heddle.sim.replay;

import dev.heddle.sim.page.Html;
import java.util.function.ToDoubleFunction;

/** A {@link Comparison} as one HTML page. */
public final class ReportPage {
    private ReportPage() {}

    public static String render(String traceName, Comparison comparison) {
        return Html.page(
                "Replay of " + traceName,
                Html.table(comparison.totals())
                        + chart(
                                comparison,
                                "Memory used, %",
                                moment -> 100 * moment.used().memory())
                        + chart(
                                comparison,
                                "Cores used, %",
                                moment -> 100 * moment.used().cores())
                        + chart(comparison, "Containers waiting", Outcome.Moment::waitingContainers)
                        + "<h2>Queues</h2>\n"
                        + Html.table(comparison.queues()));
    }

    private static String chart(Comparison comparison, String title, ToDoubleFunction<Outcome.Moment> value) {
        double seconds = Math.max(
                1,
                comparison.outcomes().stream()
                        .mapToDouble(Outcome::seconds)
                        .max()
                        .orElseThrow());
        return Html.chart(
                title,
                seconds / 3600,
                "hours",
                comparison.outcomes().stream()
                        .map(outcome -> new Html.Line(
                                "%s, %,d nodes".formatted(outcome.setup(), outcome.nodes()),
                                outcome.timeline().stream()
                                        .map(moment ->
                                                new Html.Point(moment.seconds() / 3600, value.applyAsDouble(moment)))
                                        .toList()))
                        .toList());
    }
}
