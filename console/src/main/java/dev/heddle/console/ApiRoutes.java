package dev.heddle.console;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Json;
import dev.heddle.api.Operations;
import dev.heddle.api.PageRequest;
import dev.heddle.api.QueueDraft;
import io.javalin.Javalin;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code /api/v1}: one route for each method of {@link Operations}. */
final class ApiRoutes {
    private static final int DEFAULT_LIMIT = 100;

    private static final int MAX_DRAFT_BYTES = 64 << 20;

    private final Operations operations;

    ApiRoutes(Operations operations) {
        this.operations = operations;
    }

    void addTo(Javalin routes) {
        get(routes, "cluster", request -> operations.cluster());
        get(routes, "applications", request -> operations.applications(filter(request), page(request)));
        get(routes, "applications/{id}", request -> operations.application(request.pathParam("id")));
        get(
                routes,
                "applications/{id}/containers",
                request -> operations.containers(request.pathParam("id"), page(request)));
        get(routes, "applications/{id}/why", request -> operations.why(request.pathParam("id")));
        get(routes, "nodes", request -> operations.nodes(page(request)));
        get(routes, "nodes/{id}", request -> operations.node(request.pathParam("id")));
        get(routes, "queues", request -> operations.queues());
        get(
                routes,
                "usage",
                request -> operations.usage(
                        request.queryParam("application"), page(request).limit()));
        get(routes, "advice", request -> operations.advice(jobName(request), request.queryParam("user")));
        routes.post("/api/v1/plan", request -> reply(request, operations.plan(draft(request))));
        routes.post(
                "/api/v1/applications/{id}/kill", request -> reply(request, operations.kill(request.pathParam("id"))));
        routes.post(
                "/api/v1/nodes/{id}/drain",
                request -> reply(request, operations.drain(request.pathParam("id"), timeout(request))));
        routes.delete(
                "/api/v1/nodes/{id}/drain", request -> reply(request, operations.cancelDrain(request.pathParam("id"))));
    }

    private static void get(Javalin routes, String path, Function<Context, Object> view) {
        routes.get("/api/v1/" + path, request -> reply(request, view.apply(request)));
    }

    static void reply(Context request, Object body) {
        try {
            request.contentType(ContentType.APPLICATION_JSON).result(Json.MAPPER.writeValueAsBytes(body));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static PageRequest page(Context request) {
        String limit = request.queryParam("limit");
        try {
            return new PageRequest(
                    request.queryParam("after"), limit == null ? DEFAULT_LIMIT : Integer.parseInt(limit));
        } catch (NumberFormatException e) {
            throw new ApiException(
                    Code.BAD_REQUEST,
                    "limit is '%s', but must be a number from 1 to %d".formatted(limit, PageRequest.MAX_LIMIT));
        }
    }

    private static String jobName(Context request) {
        String name = request.queryParam("name");
        if (name == null || name.isBlank()) {
            throw new ApiException(Code.BAD_REQUEST, "name is missing: give a job's name, its tag, or the id of a run");
        }
        return name;
    }

    private static QueueDraft draft(Context request) throws IOException {
        byte[] body = request.bodyInputStream().readNBytes(MAX_DRAFT_BYTES);
        try {
            QueueDraft draft = Json.MAPPER
                    .readerFor(QueueDraft.class)
                    .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .readValue(body);
            if (draft != null
                    && !draft.text().isEmpty()
                    && !draft.includes().containsValue(null)
                    && Stream.concat(Stream.of(draft.file()), draft.includes().keySet().stream())
                            .allMatch(name -> name.matches("[^\\x00]{1,4096}"))) {
                return draft;
            }
        } catch (JsonProcessingException malformed) {
            // Jackson's message would speak of Java's classes.
        }
        throw new ApiException(
                Code.BAD_REQUEST,
                "The body must be JSON of up to %d MiB, with kind (FAIR or CAPACITY), file, text and includes"
                        .formatted(MAX_DRAFT_BYTES >> 20));
    }

    private static @Nullable Duration timeout(Context request) {
        String seconds = request.queryParam("timeoutSeconds");
        if (seconds != null && !seconds.matches("\\d{1,9}")) {
            throw new ApiException(
                    Code.BAD_REQUEST,
                    "timeoutSeconds is '%s', but must be a whole number of up to nine digits".formatted(seconds));
        }
        return seconds == null ? null : Duration.ofSeconds(Long.parseLong(seconds));
    }

    private static ApplicationFilter filter(Context request) {
        return new ApplicationFilter(
                choices(request, "state", ApplicationView.State.class),
                request.queryParam("user"),
                request.queryParam("queue"));
    }

    /** Reads a parameter that lists an enum's names, in any case, between commas. */
    static <E extends Enum<E>> Set<E> choices(Context request, String parameter, Class<E> type) {
        Set<E> chosen = EnumSet.noneOf(type);
        for (String name : String.join(",", request.queryParams(parameter)).split(",", -1)) {
            try {
                if (!name.isBlank()) {
                    chosen.add(Enum.valueOf(type, name.strip().toUpperCase(Locale.ROOT)));
                }
            } catch (IllegalArgumentException e) {
                throw new ApiException(
                        Code.BAD_REQUEST,
                        "%s has '%s', which is not one of %s".formatted(parameter, name, EnumSet.allOf(type)));
            }
        }
        return chosen;
    }
}
