package dev.heddle.cli.shell;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows of text in aligned columns. An empty cell shows as a dash. */
public final class Table {
    private static final String GAP = "  ";

    /** One long cell must not push every other row's columns off the screen. */
    private static final int MAX_PADDED_WIDTH = 60;

    private final List<List<String>> rows = new ArrayList<>();

    public Table row(Object... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> cell.toString().isBlank() ? "-" : Escapes.oneLine(cell.toString()))
                .toList());
        return this;
    }

    public void printTo(Terminal terminal) {
        int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
        for (List<String> row : rows) {
            for (int i = 0; i < row.size(); i++) {
                widths[i] = Math.max(widths[i], Math.min(row.get(i).length(), MAX_PADDED_WIDTH));
            }
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                line.append(row.get(i))
                        .append(" ".repeat(Math.max(0, widths[i] - row.get(i).length())))
                        .append(GAP);
            }
            terminal.println(line.toString().stripTrailing());
        }
    }
}
