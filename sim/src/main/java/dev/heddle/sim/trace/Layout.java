package dev.heddle.sim.trace;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The columns of one kind of table.
 *
 * @param kind for messages, such as "A SWIM trace"
 * @param columns in the order that they have in a file with no header
 * @param closed whether any other column is a mistake
 */
public record Layout(String kind, List<String> columns, Set<String> optional, boolean closed) {
    List<String> required() {
        return columns.stream().filter(column -> !optional.contains(column)).toList();
    }

    String describe() {
        return "%s has the columns %s."
                .formatted(
                        kind,
                        columns.stream()
                                .map(column -> optional.contains(column) ? "[" + column + "]" : column)
                                .collect(Collectors.joining(", ")));
    }
}
