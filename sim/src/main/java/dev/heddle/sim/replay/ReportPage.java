package dev.heddle.sim.replay;

import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** A {@link Comparison} as one HTML page, which has no script and loads nothing. */
public final class ReportPage {
    private static final int WIDTH = 800;
    private static final int HEIGHT = 160;
    private static final List<String> COLOURS = List.of("#1f77d0", "#e07b00");

    private final Comparison comparison;

    private ReportPage(Comparison comparison) {
        this.comparison = comparison;
    }

    public static String render(String traceName, Comparison comparison) {
        ReportPage page = new ReportPage(comparison);
        return """
                <!DOCTYPE html>
                <html lang="en"><meta charset="utf-8"><title>Replay of %1$s</title>
                <style>
                :root { color-scheme: light dark; font: 15px system-ui, sans-serif } body { max-width: 56em; margin: 2em auto; padding: 0 1em }
                table { border-collapse: collapse } th, td { padding: .25em 1.5em .25em 0; text-align: left; border-bottom: 1px solid #8884 }
                svg { width: 100%%; font-size: 12px } text { fill: currentColor } polyline { fill: none; stroke-width: 1.5 }
                </style>
                <h1>Replay of %1$s</h1>
                <p>Simulated under virtual time. Where the trace is silent, tasks' sizes and times are assumptions.</p>
                %2$s%3$s%4$s%5$s<h2>Queues</h2>
                %6$s</html>
                """.formatted(
                escapeHtml4(traceName),
                table(comparison.totals()),
                page.chart("Memory used, %", moment -> 100 * moment.used().memory()),
                page.chart("Cores used, %", moment -> 100 * moment.used().cores()),
                page.chart("Containers waiting", Outcome.Moment::waitingContainers),
                table(comparison.queues()));
    }

    private static String table(List<List<String>> rows) {
        StringBuilder html = new StringBuilder("<table>\n");
        for (int index = 0; index < rows.size(); index++) {
            String tag = index == 0 ? "<th>" : "<td>";
            html.append(rows.get(index).stream()
                    .map(cell -> tag + escapeHtml4(cell))
                    .collect(Collectors.joining("", "<tr>", "\n")));
        }
        return html.append("</table>\n").toString();
    }

    private String chart(String title, ToDoubleFunction<Outcome.Moment> value) {
        List<Outcome> outcomes = comparison.outcomes();
        double seconds = Math.max(
                1, outcomes.stream().mapToDouble(Outcome::seconds).max().orElseThrow());
        double top = Math.max(
                1,
                Math.ceil(outcomes.stream()
                        .flatMap(outcome -> outcome.timeline().stream())
                        .mapToDouble(value)
                        .max()
                        .orElse(0)));
        StringBuilder legend = new StringBuilder();
        StringBuilder lines = new StringBuilder();
        for (int index = 0; index < outcomes.size(); index++) {
            Outcome outcome = outcomes.get(index);
            String points = outcome.timeline().stream()
                    .map(moment -> Math.round(WIDTH * moment.seconds() / seconds) + ","
                            + Math.round(HEIGHT * (1 - value.applyAsDouble(moment) / top)))
                    .collect(Collectors.joining(" "));
            lines.append("<polyline stroke=\"%s\" points=\"%s\"/>".formatted(COLOURS.get(index), points));
            legend.append("<span style=\"color: %s\">&#9632;</span> %s, %,d nodes "
                    .formatted(COLOURS.get(index), escapeHtml4(outcome.setup()), outcome.nodes()));
        }
        return String.format(
                Locale.ROOT, """
                <h2>%1$s</h2><p>%2$s</p>
                <svg role="img" aria-label="%1$s" viewBox="-70 -10 %3$d %4$d"><path d="M0 0V%6$dH%5$d" fill="none" stroke="#888"/>%7$s
                <g text-anchor="end"><text x="-6" y="4">%8$,.0f</text><text x="-6" y="%6$d">0</text><text x="%5$d" y="%6$d" dy="16">%9$,.1f hours</text></g></svg>
                """, title, legend, WIDTH + 80, HEIGHT + 34, WIDTH, HEIGHT, lines, top, seconds / 3600);
    }
}
