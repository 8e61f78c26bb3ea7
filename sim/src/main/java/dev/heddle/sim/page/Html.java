package dev.heddle.sim.page;

import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a page, its tables and its charts. Every string that is passed in is text, but for a page's body. */
public final class Html {
    private static final int WIDTH = 800;
    private static final int HEIGHT = 160;
    private static final List<String> COLOURS = List.of("#1f77d0", "#e07b00", "#2a9d55", "#888888");

    public record Point(double x, double y) {}

    public record Line(String name, List<Point> points) {}

    private Html() {}

    public static String page(String title, String body) {
        return """
                <!DOCTYPE html>
                <html lang="en"><meta charset="utf-8"><title>%1$s</title>
                <style>
                :root { color-scheme: light dark; font: 15px system-ui, sans-serif }
                body { max-width: 56em; margin: 2em auto; padding: 0 1em }
                table { border-collapse: collapse }
                th, td { padding: .25em 1.5em .25em 0; text-align: left; border-bottom: 1px solid #8884 }
                svg { width: 100%%; font-size: 12px } text { fill: currentColor } polyline { fill: none; stroke-width: 1.5 }
                </style>
                <h1>%1$s</h1>
                <p>Simulated under virtual time. Where the trace is silent, tasks' sizes and times are assumptions.</p>
                %2$s</html>
                """.formatted(escapeHtml4(title), body);
    }

    /** The first row is the heading. */
    public static String table(List<List<String>> rows) {
        StringBuilder html = new StringBuilder("<table>\n");
        for (int index = 0; index < rows.size(); index++) {
            String tag = index == 0 ? "<th>" : "<td>";
            html.append(rows.get(index).stream()
                    .map(cell -> tag + escapeHtml4(cell))
                    .collect(Collectors.joining("", "<tr>", "\n")));
        }
        return html.append("</table>\n").toString();
    }

    /** Up to four lines. Both axes begin at zero, and the one below ends at {@code right}, in the given unit. */
    public static String chart(String title, double right, String unit, List<Line> lines) {
        double top = Math.max(
                1,
                Math.ceil(lines.stream()
                        .flatMap(line -> line.points().stream())
                        .mapToDouble(Point::y)
                        .max()
                        .orElse(0)));
        StringBuilder legend = new StringBuilder();
        StringBuilder drawn = new StringBuilder();
        for (int index = 0; index < lines.size(); index++) {
            String points = lines.get(index).points().stream()
                    .map(point ->
                            Math.round(WIDTH * point.x() / right) + "," + Math.round(HEIGHT * (1 - point.y() / top)))
                    .collect(Collectors.joining(" "));
            drawn.insert(0, "<polyline stroke=\"%s\" points=\"%s\"/>".formatted(COLOURS.get(index), points));
            legend.append("<span style=\"color: %s\">&#9632;</span> %s "
                    .formatted(COLOURS.get(index), escapeHtml4(lines.get(index).name())));
        }
        return String.format(
                Locale.ROOT,
                """
                <h2>%1$s</h2><p>%2$s</p>
                <svg role="img" aria-label="%1$s" viewBox="-70 -10 %3$d %4$d"><path d="M0 0V%6$dH%5$d" fill="none" stroke="#888"/>%7$s
                <g text-anchor="end"><text x="-6" y="4">%8$,.0f</text><text x="-6" y="%6$d">0</text><text x="%5$d" y="%6$d" dy="16">%9$,.1f %10$s</text></g>%11$s</svg>
                """,
                escapeHtml4(title),
                legend,
                WIDTH + 80,
                HEIGHT + 34,
                WIDTH,
                HEIGHT,
                drawn,
                top,
                right,
                escapeHtml4(unit),
                marks(right));
    }

    /** Labels the axis below at each fifth. */
    private static String marks(double right) {
        return IntStream.range(1, 5)
                .mapToObj(fifth -> String.format(
                        Locale.ROOT,
                        "<path d=\"M%1$d 0V%2$d\" stroke=\"#8884\"/><text x=\"%1$d\" y=\"%2$d\" dy=\"16\" text-anchor=\"middle\">%3$,.1f</text>",
                        WIDTH * fifth / 5,
                        HEIGHT,
                        right * fifth / 5))
                .collect(Collectors.joining());
    }
}
