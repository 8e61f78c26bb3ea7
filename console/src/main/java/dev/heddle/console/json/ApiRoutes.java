package dev.heddle.console.json;

import static dev.heddle.console.request.Doorman.cluster;
import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.heddle.api.AccessToken;
import dev.heddle.api.Advice;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Demand;
import dev.heddle.api.Gap;
import dev.heddle.api.Json;
import dev.heddle.api.LogLines;
import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.QueueView;
import dev.heddle.api.Trace;
import dev.heddle.api.Usage;
import dev.heddle.api.Why;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** {@code /api/v1}: one route for each method of {@link Operations}, and the logs. */
public final class ApiRoutes {
    private static final int MAX_DRAFT_BYTES = 64 << 20;
    private static final long MAX_TIMEOUT_SECONDS = 999_999_999;

    public void addTo(Javalin server) {
        for (Route route : routes()) {
            server.addHttpHandler(route.method(), "/api/v1/" + route.path(), request -> {
                Object answer =
                        route.answer().to(request, Parameters.query(request).only(route.parameters()));
                if (answer != null) {
                    reply(request, answer);
                }
            });
        }
        server.get(
                "/api/v1/openapi.json",
                request -> reply(request, describe(Doorman.clusters(request).isPresent())));
    }

    /** In OpenAPI. */
    public Map<String, Object> describe(boolean isRouter) {
        return new OpenApi(isRouter).describe(routes());
    }

    private List<Route> routes() {
        List<String> none = List.of();
        List<String> paged = Parameters.OF_A_PAGE;
        return List.of(
                route(
                        GET,
                        "cluster",
                        "The cluster's totals",
                        none,
                        ClusterView.class,
                        (request, query) -> cluster(request).cluster()),
                route(
                        GET,
                        "applications",
                        "Applications, newest first, those in history included",
                        Stream.concat(Parameters.OF_A_FILTER.stream(), paged.stream())
                                .toList(),
                        new TypeReference<Page<ApplicationView>>() {}.getType(),
                        (request, query) -> cluster(request).applications(query.filter(), query.page())),
                route(
                        GET,
                        "applications/{id}",
                        "An application and its attempts",
                        none,
                        ApplicationDetail.class,
                        (request, query) -> cluster(request).application(id(request))),
                route(
                        GET,
                        "applications/{id}/containers",
                        "An application's containers, live and ended",
                        paged,
                        new TypeReference<Page<ContainerView>>() {}.getType(),
                        (request, query) -> cluster(request).containers(id(request), query.page())),
                route(
                        GET,
                        "applications/{id}/why",
                        "What an application waits for",
                        none,
                        Why.class,
                        (request, query) -> cluster(request).why(id(request))),
                route(
                        GET,
                        "applications/{id}/logs",
                        "An application's logs, as one JSON object a line",
                        Parameters.OF_LOGS,
                        LogLines.class,
                        (request, query) -> {
                            new LogStream(request).send(cluster(request), id(request), query.logQuery());
                            return null;
                        }),
                route(
                        POST,
                        "applications/{id}/kill",
                        "Kills an application",
                        none,
                        ApplicationView.class,
                        (request, query) -> cluster(request).kill(id(request))),
                route(
                        GET,
                        "nodes",
                        "Nodes in every state",
                        paged,
                        new TypeReference<Page<NodeView>>() {}.getType(),
                        (request, query) -> cluster(request).nodes(query.page())),
                route(
                        GET,
                        "nodes/{id}",
                        "One node, by host:port",
                        none,
                        NodeView.class,
                        (request, query) -> cluster(request).node(id(request))),
                route(
                        POST,
                        "nodes/{id}/drain",
                        "Drains a node",
                        List.of("timeoutSeconds"),
                        NodeView.class,
                        (request, query) -> cluster(request)
                                .drain(
                                        id(request),
                                        query.number("timeoutSeconds", 0, MAX_TIMEOUT_SECONDS)
                                                .map(Duration::ofSeconds)
                                                .orElse(null))),
                route(
                        DELETE,
                        "nodes/{id}/drain",
                        "Lets a node take work again",
                        none,
                        NodeView.class,
                        (request, query) -> cluster(request).cancelDrain(id(request))),
                route(
                        GET,
                        "queues",
                        "The queue tree",
                        none,
                        QueueView.class,
                        (request, query) -> cluster(request).queues()),
                route(
                        GET,
                        "demand",
                        "What waits that more nodes would help, and what holds each node",
                        List.of("partition"),
                        Demand.class,
                        (request, query) -> cluster(request).demand(Objects.toString(query.text("partition"), ""))),
                route(
                        GET,
                        "usage",
                        "What containers use now",
                        List.of("application", "limit"),
                        Usage.class,
                        (request, query) -> cluster(request)
                                .usage(query.text("application"), query.page().limit())),
                route(
                        GET,
                        "advice",
                        "The size that a recurring job needs",
                        List.of("name", "user"),
                        Advice.class,
                        (request, query) -> cluster(request).advice(query.required("name"), query.text("user"))),
                route(
                        GET,
                        "trace",
                        "Who caused a job, and what it has caused",
                        List.of("subject"),
                        Trace.class,
                        (request, query) -> cluster(request).trace(query.required("subject"))),
                route(
                        GET,
                        "tokens",
                        "The caller's access tokens",
                        paged,
                        new TypeReference<Page<AccessToken>>() {}.getType(),
                        (request, query) -> cluster(request).accessTokens(query.page())),
                route(
                        POST,
                        "tokens",
                        "Makes an access token",
                        List.of("name", "user", "lifeSeconds"),
                        AccessToken.Issued.class,
                        (request, query) -> cluster(request)
                                .issueAccessToken(
                                        query.required("name"),
                                        query.text("user"),
                                        query.number("lifeSeconds", 1, MAX_TIMEOUT_SECONDS)
                                                .map(Duration::ofSeconds)
                                                .orElse(null))),
                route(
                        DELETE,
                        "tokens/{id}",
                        "Revokes an access token",
                        none,
                        AccessToken.class,
                        (request, query) -> cluster(request).revokeAccessToken(id(request))),
                new Route(
                        POST,
                        "plan",
                        "What a queue file would do",
                        none,
                        QueueDraft.class,
                        Plan.class,
                        (request, query) -> {
                            cluster(request).requireAdministrator("a plan");
                            return cluster(request).plan(draft(request));
                        }));
    }

    private static Route route(
            HandlerType method, String path, String summary, List<String> parameters, Type reply, Route.Answer answer) {
        return new Route(method, path, summary, parameters, null, reply, answer);
    }

    private static String id(Context request) {
        return request.pathParam("id");
    }

    public static void reply(Context request, Object body) {
        Object said = Gap.addTo(body, Doorman.declareGaps(request));
        try {
            request.contentType(ContentType.APPLICATION_JSON).result(Json.MAPPER.writeValueAsBytes(said));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static QueueDraft draft(Context request) throws IOException {
        byte[] body = request.bodyInputStream()
                .readNBytes(request.req().getContentLengthLong() > MAX_DRAFT_BYTES ? 0 : MAX_DRAFT_BYTES);
        try {
            QueueDraft draft = Json.MAPPER
                    .readerFor(QueueDraft.class)
                    .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .readValue(body);
            if (draft != null && isWhole(draft)) {
                return draft;
            }
        } catch (IOException malformed) {
            // Jackson's message would speak of Java's classes.
        }
        throw Parameters.wrong(
                "The body must be JSON of up to %d MiB, with kind (FAIR or CAPACITY), file, text and includes"
                        .formatted(MAX_DRAFT_BYTES >> 20));
    }

    static boolean isWhole(QueueDraft draft) {
        return !draft.text().isEmpty()
                && !draft.includes().containsValue(null)
                && Stream.concat(Stream.of(draft.file()), draft.includes().keySet().stream())
                        .allMatch(name -> name.matches("[^\\x00]{1,4096}"));
    }
}
