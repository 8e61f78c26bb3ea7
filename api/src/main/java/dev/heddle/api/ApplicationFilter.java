package dev.heddle.api;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which applications to list. An empty set and a null each allow everything.
 *
 * @param queue with those beneath it
 * @param tags of which it must have one
 * @param name the whole of it
 * @param text any part of its name, in any case
 * @param cause any link of its origin
 */
public record ApplicationFilter(
        Set<ApplicationView.State> states,
        Set<ApplicationView.Verdict> verdicts,
        @Nullable String user,
        @Nullable String queue,
        Set<String> types,
        Set<String> tags,
        @Nullable String name,
        @Nullable String text,
        @Nullable String cause,
        Span submitted,
        Span ended) {
    public static final ApplicationFilter ALL = of(Set.of(), null, null);
    public static final ApplicationFilter LIVE =
            of(Set.of(ApplicationView.State.ACCEPTED, ApplicationView.State.RUNNING), null, null);

    /** Both ends are in it. */
    public record Span(long fromMillis, long toMillis) {
        public static final Span ALWAYS = new Span(0, Long.MAX_VALUE);
    }

    public static ApplicationFilter of(
            Set<ApplicationView.State> states, @Nullable String user, @Nullable String queue) {
        return new ApplicationFilter(
                states, Set.of(), user, queue, Set.of(), Set.of(), null, null, null, Span.ALWAYS, Span.ALWAYS);
    }

    public static ApplicationFilter ofTypes(Set<String> types) {
        return new ApplicationFilter(
                Set.of(), Set.of(), null, null, types, Set.of(), null, null, null, Span.ALWAYS, Span.ALWAYS);
    }

    public static ApplicationFilter causedBy(String cause) {
        return new ApplicationFilter(
                Set.of(), Set.of(), null, null, Set.of(), Set.of(), null, null, cause, Span.ALWAYS, Span.ALWAYS);
    }

    public ApplicationFilter inStates(Set<ApplicationView.State> others) {
        return new ApplicationFilter(others, verdicts, user, queue, types, tags, name, text, cause, submitted, ended);
    }

    public ApplicationFilter withVerdicts(Set<ApplicationView.Verdict> others) {
        return new ApplicationFilter(states, others, user, queue, types, tags, name, text, cause, submitted, ended);
    }

    /** As the query of {@code /api/v1/applications} spells it. */
    public Map<String, String> parameters() {
        Map<String, String> all = new TreeMap<>();
        Map.of("state", states, "verdict", verdicts, "type", types, "tag", tags)
                .forEach((key, values) -> all.put(
                        key, values.stream().map(Object::toString).sorted().collect(joining(","))));
        all.put("user", Objects.toString(user, ""));
        all.put("queue", Objects.toString(queue, ""));
        all.put("name", Objects.toString(name, ""));
        all.put("text", Objects.toString(text, ""));
        all.put("cause", Objects.toString(cause, ""));
        Map.of("submitted", submitted, "ended", ended).forEach((key, span) -> {
            all.put(key + "From", span.fromMillis() == 0 ? "" : String.valueOf(span.fromMillis()));
            all.put(key + "To", span.toMillis() == Long.MAX_VALUE ? "" : String.valueOf(span.toMillis()));
        });
        all.values().removeIf(String::isEmpty);
        return all;
    }
}
