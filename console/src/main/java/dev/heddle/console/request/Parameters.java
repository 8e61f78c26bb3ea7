package dev.heddle.console.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.LogQuery;
import dev.heddle.api.PageRequest;
import io.javalin.http.Context;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query or a form. A blank value counts as none, since that is what a form's empty field sends. A refusal names the parameter. */
public record Parameters(Map<String, List<String>> values) {
    public static final List<String> OF_A_PAGE = List.of("limit", "after");
    public static final List<String> OF_A_FILTER = List.of(
            "state",
            "verdict",
            "user",
            "queue",
            "type",
            "tag",
            "name",
            "text",
            "cause",
            "submittedFrom",
            "submittedTo",
            "endedFrom",
            "endedTo");
    public static final List<String> OF_LOGS = List.of("container", "file", "text", "tailBytes", "follow");

    /** At a router, it narrows any route to one cluster. */
    public static final String CLUSTER = "cluster";

    private static final List<String> OF_ANY_ROUTE = List.of("user.name", "doAs", CLUSTER);
    private static final int DEFAULT_LIMIT = 100;
    private static final Pattern BAD_ESCAPE = Pattern.compile("(?:^|&)([^&=]*+)[^&]*?%(?!\\p{XDigit}{2})");

    public static Parameters query(Context request) {
        // Javalin would drop such a value, and with it a filter.
        Matcher malformed = BAD_ESCAPE.matcher(Objects.toString(request.queryString(), ""));
        if (malformed.find()) {
            throw wrong("%s has a %% that is not followed by two hexadecimal digits. Write %%25 for it."
                    .formatted(malformed.group(1)));
        }
        return new Parameters(request.queryParamMap());
    }

    public static Parameters form(Context request) {
        return new Parameters(request.formParamMap());
    }

    /** Refuses any other: a misspelt filter would let everything through. */
    public Parameters only(Collection<String> known) {
        values.keySet().stream()
                .filter(name -> !name.isEmpty() && !known.contains(name) && !OF_ANY_ROUTE.contains(name))
                .findAny()
                .ifPresent(name -> {
                    throw wrong("There is no parameter '%s' here. There are: %s"
                            .formatted(name, known.isEmpty() ? "none" : String.join(", ", known)));
                });
        return this;
    }

    public @Nullable String text(String name) {
        return all(name)
                .filter(value -> !value.isBlank())
                .distinct()
                .reduce((one, another) -> {
                    throw wrong(name + " is given twice, and takes one value");
                })
                .orElse(null);
    }

    public String text(String name, String fallback) {
        return Objects.requireNonNullElse(text(name), fallback);
    }

    public String required(String name) {
        return Optional.ofNullable(text(name)).orElseThrow(() -> wrong(name + " is missing"));
    }

    /** Between commas, or repeated. */
    public Set<String> list(String name) {
        return all(name)
                .flatMap(value -> Stream.of(value.split(",", -1)))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** A list of an enum's names, in any case. */
    public <E extends Enum<E>> Set<E> choices(String name, Class<E> type) {
        Set<E> chosen = EnumSet.noneOf(type);
        for (String item : list(name)) {
            chosen.add(EnumSet.allOf(type).stream()
                    .filter(each -> each.name().equalsIgnoreCase(item))
                    .findAny()
                    .orElseThrow(() ->
                            wrong("%s has '%s', which is not one of %s".formatted(name, item, EnumSet.allOf(type)))));
        }
        return chosen;
    }

    public <E extends Enum<E>> E choice(String name, E fallback) {
        return choices(name, fallback.getDeclaringClass()).stream().findFirst().orElse(fallback);
    }

    public Optional<Long> number(String name, long least, long most) {
        return Optional.ofNullable(text(name)).map(String::strip).map(text -> {
            BigInteger number = text.matches("-?\\d{1,19}") ? new BigInteger(text) : null;
            if (number == null
                    || number.bitLength() >= Long.SIZE
                    || number.longValue() < least
                    || number.longValue() > most) {
                throw wrong("%s is '%s', but must be a whole number from %d%s"
                        .formatted(name, text, least, most == Long.MAX_VALUE ? " up" : " to " + most));
            }
            return number.longValue();
        });
    }

    public boolean flag(String name) {
        String text = text(name, "false");
        if (!text.matches("(?i)true|false")) {
            throw wrong("%s is '%s', but must be true or false".formatted(name, text));
        }
        return Boolean.parseBoolean(text);
    }

    public ApplicationFilter.Span span(String from, String to) {
        long start = number(from, 0, Long.MAX_VALUE).orElse(0L);
        return new ApplicationFilter.Span(
                start, number(to, start, Long.MAX_VALUE).orElse(Long.MAX_VALUE));
    }

    public PageRequest page() {
        return new PageRequest(
                text("after"),
                number("limit", 1, PageRequest.MAX_LIMIT).map(Long::intValue).orElse(DEFAULT_LIMIT));
    }

    public ApplicationFilter filter() {
        return new ApplicationFilter(
                choices("state", ApplicationView.State.class),
                choices("verdict", ApplicationView.Verdict.class),
                text("user"),
                text("queue"),
                list("type"),
                list("tag"),
                text("name"),
                text("text"),
                text("cause"),
                span("submittedFrom", "submittedTo"),
                span("endedFrom", "endedTo"));
    }

    public LogQuery logQuery() {
        return new LogQuery(
                text("container"),
                text("file"),
                text("text"),
                number("tailBytes", 0, Long.MAX_VALUE).orElse(null),
                flag("follow"));
    }

    /** These as a query, with one replaced, or left out if its value is null. */
    public String with(String name, @Nullable Object value) {
        Map<String, List<String>> changed = new TreeMap<>(values);
        changed.put(name, value == null ? List.of() : List.of(value.toString()));
        return changed.entrySet().stream()
                .flatMap(each -> each.getValue().stream()
                        .filter(text -> !text.isBlank())
                        .map(text -> URLEncoder.encode(each.getKey(), UTF_8) + "=" + URLEncoder.encode(text, UTF_8)))
                .collect(joining("&", "?", ""));
    }

    private Stream<String> all(String name) {
        return values.getOrDefault(name, List.of()).stream();
    }

    public static ApiException wrong(String message) {
        return new ApiException(ApiException.Code.BAD_REQUEST, message);
    }
}
