package dev.heddle.store.history;

import static java.util.stream.Collectors.joining;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.store.HistoryFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jdbi.v3.core.Handle;

/**
 * One page of a search. It walks the marks of the search's rarest facet, newest first, and probes for the others. A database's
 * own planner would guess at that choice, and a wrong guess reads the whole week.
 */
record PageQuery(Handle sql, HistoryFormat format, Search search, Position below, int limit) {
    /** Counting stops here: among facets this common, any serves. */
    private static final int COMMON = 50_000;

    /** Each value of the leading facet takes a query. */
    private static final int MAX_LEADING_VALUES = 32;

    private static final String SAME_PLACE = "o.submitted = d.submitted AND o.stamp = d.stamp AND o.number = d.number";

    static String withBodies(String ids) {
        return "SELECT e.body FROM (%s) p JOIN heddle_entries e ON e.stamp = p.stamp AND e.number = p.number AND e.kind = '%s'"
                .formatted(ids, HistoryFormat.APPLICATION);
    }

    List<Entry.Application> run() {
        List<List<Long>> facets = new ArrayList<>();
        withHours()
                .facets()
                .forEach((facet, values) ->
                        facets.add(values.stream().map(facet::mark).toList()));
        Optional<List<Long>> leading = facets.stream()
                .filter(marks -> marks.size() <= MAX_LEADING_VALUES)
                .map(marks -> Map.entry(marks, facets.size() == 1 ? 0 : count(marks)))
                .min(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
        leading.ifPresent(facets::remove);

        NavigableMap<Position, Entry.Application> found = new TreeMap<>(Comparator.reverseOrder());
        for (String index : leading.map(marks -> marks.stream()
                        .map(mark -> "heddle_marks d WHERE d.mark = " + mark + " AND")
                        .toList())
                .orElse(List.of("heddle_applications d WHERE"))) {
            walk(index, facets, leading.isEmpty())
                    .forEach(application -> found.put(Position.of(application.status()), application));
        }
        return found.values().stream().limit(limit).toList();
    }

    /** The order of submissions says little about a short span of ends, but the marks of its hours do. */
    private Search withHours() {
        long first = Facet.hourOf(search.ended().fromMillis());
        long last = Facet.hourOf(Math.min(search.ended().toMillis(), System.currentTimeMillis())) + 1;
        return last - first >= MAX_LEADING_VALUES
                ? search
                : search.with(
                        Facet.HOUR,
                        LongStream.rangeClosed(first, Math.max(first, last))
                                .mapToObj(String::valueOf)
                                .toList());
    }

    private int count(List<Long> marks) {
        return sql.createQuery("SELECT count(*) FROM (SELECT 1 FROM heddle_marks WHERE mark IN (%s) LIMIT %d) c"
                        .formatted(listed(marks), COMMON))
                .mapTo(Integer.class)
                .one();
    }

    /** Only numbers are written into the statement. The user's text is a parameter. */
    private List<Entry.Application> walk(String index, List<List<Long>> others, boolean hasNames) {
        // Nothing ends before it was submitted.
        long latest = Math.min(search.submitted().toMillis(), search.ended().toMillis());
        Position top = latest < below.submittedMillis() ? new Position(latest + 1, new ApplicationKey(0, 0)) : below;
        StringBuilder ids = new StringBuilder(
                "SELECT d.stamp, d.number FROM " + index
                        + " (d.submitted, d.stamp, d.number) < (:top, :stamp, :number) AND d.submitted >= :since AND d.ended BETWEEN :from AND :to");
        others.forEach(marks -> ids.append(" AND EXISTS (SELECT 1 FROM heddle_marks o WHERE o.mark IN (%s) AND %s)"
                .formatted(listed(marks), SAME_PLACE)));
        if (!search.text().isEmpty()) {
            ids.append(
                    hasNames
                            ? " AND d.name LIKE :text ESCAPE '!'"
                            : " AND EXISTS (SELECT 1 FROM heddle_applications o WHERE o.name LIKE :text ESCAPE '!' AND "
                                    + SAME_PLACE + ")");
        }
        return sql.createQuery(
                        withBodies(ids + " ORDER BY d.submitted DESC, d.stamp DESC, d.number DESC LIMIT " + limit))
                .bind("top", top.submittedMillis())
                .bind("stamp", top.id().clusterTimestamp())
                .bind("number", top.id().number())
                .bind("since", search.submitted().fromMillis())
                .bind("from", search.ended().fromMillis())
                .bind("to", search.ended().toMillis())
                .bind("text", "%" + search.text().replaceAll("[!%_]", "!$0") + "%")
                .map((row, context) -> format.application(row.getBytes(1)))
                .list();
    }

    private static String listed(List<Long> marks) {
        return marks.stream().map(String::valueOf).collect(joining(", "));
    }
}
