package dev.heddle.store.history;

import static java.util.stream.Collectors.toSet;

import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.reason.RefusedException;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which applications to list, in memory and in history alike.
 *
 * @param facets for each, the values of which an application must have one
 * @param text what its name must contain, in any case
 * @param ended one that still runs counts as having ended at zero, as in YARN
 */
public record Search(Map<Facet, Set<String>> facets, String text, Span submitted, Span ended) {
    public static final Search ALL = new Search(Map.of(), "", Span.ALWAYS, Span.ALWAYS);

    /** Each is written into a query as a number, so this bounds the query's length. */
    public static final int MAX_VALUES = 1_000;

    /** Both ends are in it. */
    public record Span(long fromMillis, long toMillis) {
        public static final Span ALWAYS = new Span(0, Long.MAX_VALUE);

        boolean contains(long millis) {
            return millis >= fromMillis && millis <= toMillis;
        }
    }

    public Search {
        text = folded(text);
    }

    /** Narrowed to those that have one of the values. With no values it stays as it is. */
    public Search with(Facet facet, Collection<String> values) {
        if (values.size() > MAX_VALUES) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "A filter has %d values, and the limit is %d. Send fewer.".formatted(values.size(), MAX_VALUES));
        }
        Map<Facet, Set<String>> narrower = new EnumMap<>(Facet.class);
        narrower.putAll(facets);
        if (!values.isEmpty()) {
            narrower.put(facet, values.stream().map(facet::normal).collect(toSet()));
        }
        return new Search(narrower, text, submitted, ended);
    }

    public boolean matches(ApplicationStatus status) {
        ApplicationRecord stored = status.stored();
        return submitted.contains(stored.submittedMillis())
                && ended.contains(stored.endedMillis())
                && facets.entrySet().stream()
                        .allMatch(facet -> facet.getKey().of(status).anyMatch(facet.getValue()::contains))
                && (text.isEmpty() || folded(stored.submission().name()).contains(text));
    }

    /** False if history cannot hold a match. */
    public boolean allowsEnded() {
        Set<String> states = facets.get(Facet.STATE);
        return states == null
                || Stream.of(ApplicationState.values())
                        .anyMatch(state -> state.ended() && states.contains(state.name()));
    }

    /** PostgreSQL's text cannot hold a zero byte. */
    static String folded(String name) {
        return name.toLowerCase(Locale.ROOT).replace('\0', ' ');
    }
}
