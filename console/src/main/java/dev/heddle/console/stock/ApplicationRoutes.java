package dev.heddle.console.stock;

import static dev.heddle.console.request.Doorman.cluster;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Management;
import dev.heddle.api.Page;
import dev.heddle.console.request.Body;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The routes that read applications, attempts and containers, and change an application. */
final class ApplicationRoutes {
    /** These lists cannot be paged. All that memory holds fits, and the newest of history. */
    private static final int MAX_ENDED = 10_000;

    private static final int MAX_LISTED = 100_000;

    private static final String ONE = StockRoutes.ROOT + "/apps/{id}";
    private static final Set<String> DESELECTABLE =
            Set.of("resourceRequests", "timeouts", "appNodeLabelExpression", "amNodeLabelExpression", "resourceInfo");

    /** Stock's states. Callers may filter by all of them, though here an application is ACCEPTED from the start. */
    private enum State {
        NEW,
        NEW_SAVING,
        SUBMITTED,
        ACCEPTED,
        RUNNING,
        FINISHED,
        FAILED,
        KILLED
    }

    private interface Change {
        void make(Management cluster, ApplicationView view, Body body);
    }

    void addTo(Javalin routes) {
        routes.get(StockRoutes.ROOT + "/apps", this::list);
        routes.get(StockRoutes.ROOT + "/appstatistics", this::statistics);
        routes.get(ONE, request -> {
            ApplicationView view = view(request);
            ApplicationShapes.of(cluster(request), view)
                    .application(view)
                    .without(deselected(request))
                    .send(request, "app");
        });
        routes.get(ONE + "/appattempts", request -> {
            ApplicationDetail detail = detail(request);
            ApplicationShapes shapes = ApplicationShapes.of(cluster(request), detail.application());
            Doc.of(
                            "appAttempt",
                            detail.attempts().stream()
                                    .map(attempt -> shapes.attemptInList(attempt, detail.application())))
                    .send(request, "appAttempts");
        });
        routes.get(ONE + "/appattempts/{attempt}", request -> {
            AttemptView attempt = attempt(request);
            ApplicationView view = view(request);
            ApplicationShapes.of(cluster(request), view).attempt(attempt, view).send(request, "appAttempt");
        });
        routes.get(ONE + "/appattempts/{attempt}/containers", this::containers);
        routes.get(ONE + "/appattempts/{attempt}/containers/{container}", request -> {
            String id = request.pathParam("container");
            if (!id.contains(attempt(request).id().replaceAll("appattempt|\\d+$", ""))) {
                throw Parameters.wrong(id + " is not a container of this application");
            }
            ApplicationView view = view(request);
            ApplicationShapes.of(cluster(request), view)
                    .container(cluster(request).container(id), view)
                    .send(request, "container");
        });
        property(
                routes,
                "/state",
                request -> Doc.of("state", view(request).state()).sendBare(request, "appstate"),
                ApplicationRoutes::kill);
        property(
                routes,
                "/queue",
                request -> Doc.of("queue", view(request).queue()).sendBare(request, "appqueue"),
                (cluster, view, body) -> {
                    if (!body.values().required("queue").equals(view.queue())) {
                        cluster.move(view.id(), body.text("queue"));
                    }
                });
        property(
                routes,
                "/priority",
                request -> Doc.of("priority", view(request).priority()).sendBare(request, "applicationpriority"),
                (cluster, view, body) -> cluster.setPriority(
                        view.id(),
                        body.values()
                                .number("priority", Integer.MIN_VALUE, Integer.MAX_VALUE)
                                .orElseThrow(() -> Parameters.wrong("priority is missing"))
                                .intValue()));
        routes.get(
                ONE + "/timeouts",
                request -> ApplicationShapes.timeouts(view(request)).send(request, "timeouts"));
        routes.get(ONE + "/timeouts/{type}", request -> {
            requireLifetime(request.pathParam("type"));
            ApplicationShapes.timeout(view(request)).send(request, "timeout");
        });
        routes.put(ONE + "/timeout", this::setTimeout);
    }

    /** A change is answered as a read would be afterwards. */
    private void property(Javalin routes, String path, Consumer<Context> read, Change change) {
        routes.get(ONE + path, read::accept);
        routes.put(ONE + path, request -> {
            change.make(cluster(request), view(request), Body.of(request));
            read.accept(request);
        });
    }

    private void list(Context request) {
        Parameters query = Parameters.query(request);
        Set<State> states = query.choices("states", State.class);
        states.addAll(query.choices("state", State.class));
        ApplicationFilter filter = new ApplicationFilter(
                ours(states),
                query.choices("finalStatus", ApplicationView.Verdict.class),
                query.text("user"),
                query.text("queue"),
                query.list("applicationTypes"),
                query.list("applicationTags"),
                query.text("name"),
                null,
                null,
                query.span("startedTimeBegin", "startedTimeEnd"),
                query.span("finishedTimeBegin", "finishedTimeEnd"));
        long limit = query.number("limit", 1, Long.MAX_VALUE).orElse(Long.MAX_VALUE);
        Set<String> deselected = deselected(request);
        List<ApplicationView> found = matching(cluster(request), filter, limit);
        ApplicationShapes shapes = ApplicationShapes.of(cluster(request));
        Doc.of(
                        "app",
                        found.isEmpty()
                                ? null
                                : found.stream()
                                        .map(view -> shapes.application(view).without(deselected)))
                .send(request, "apps");
    }

    /** The live ones are listed apart, so that however many have ended since, an old one that still runs is never left out. */
    private List<ApplicationView> matching(Management cluster, ApplicationFilter filter, long limit) {
        Map<String, ApplicationView> found = new HashMap<>();
        for (boolean ended : List.of(false, true)) {
            Set<ApplicationView.State> states = filter.states().stream()
                    .filter(state -> state.hasEnded() == ended)
                    .collect(toSet());
            if (!states.isEmpty()) {
                Page.<ApplicationView>collect(
                                page -> cluster.applications(filter.inStates(states), page),
                                Math.min(limit, ended ? MAX_ENDED : MAX_LISTED))
                        .forEach(view -> found.put(view.id(), view));
            }
        }
        return found.values().stream()
                .sorted(Comparator.comparingLong(ApplicationView::submittedAtMillis)
                        .thenComparing(ApplicationView::id)
                        .reversed())
                .limit(limit)
                .toList();
    }

    private static Set<ApplicationView.State> ours(Set<State> states) {
        return Stream.of(ApplicationView.State.values())
                .filter(state -> states.isEmpty() || states.contains(State.valueOf(state.name())))
                .collect(toSet());
    }

    private void statistics(Context request) {
        Parameters query = Parameters.query(request);
        Set<State> states = query.choices("states", State.class);
        Set<String> types = query.list("applicationTypes");
        if (types.size() > 1) {
            throw Parameters.wrong("applicationTypes may name only one type");
        }
        Map<State, Long> counts = cluster(request).countByState(types).entrySet().stream()
                .collect(toMap(each -> State.valueOf(each.getKey().name()), Map.Entry::getValue));
        String type = types.stream().findAny().orElse("*").toLowerCase(Locale.ROOT);
        Doc.of(
                        "statItem",
                        (states.isEmpty() ? EnumSet.allOf(State.class) : states)
                                .stream()
                                        .map(state -> Doc.of("state", state)
                                                .with("type", type)
                                                .with("count", counts.getOrDefault(state, 0L))))
                .send(request, "appStatInfo");
    }

    /** Of a live attempt, the live ones. Of an ended one, those that it ran. */
    private void containers(Context request) {
        AttemptView attempt = attempt(request);
        ApplicationView view = view(request);
        ApplicationShapes shapes = ApplicationShapes.of(cluster(request), view);
        Doc.of(
                        "container",
                        Page.<ContainerView>collect(page -> cluster(request).containers(view.id(), page), MAX_LISTED)
                                .stream()
                                .filter(container -> attempt.endedAtMillis() == null
                                        ? container.state() != ContainerView.State.ENDED
                                        : container.id().matches(".*_0*" + attempt.number() + "_\\d+"))
                                .map(container -> shapes.container(container, view))
                                .toList())
                .sendBare(request, "containers");
    }

    private static void kill(Management cluster, ApplicationView view, Body body) {
        String state = body.values().required("state");
        if (state.equals("KILLED")) {
            cluster.kill(view.id(), body.text("diagnostics"));
        } else if (!state.equals(view.state().name())) {
            throw Parameters.wrong("state is '%s', but an application can only be KILLED".formatted(state));
        }
    }

    private void setTimeout(Context request) throws IOException {
        Body body = Body.of(request);
        Parameters timeout = (body.has("timeout") ? body.at("timeout") : body).values();
        requireLifetime(timeout.required("type"));
        try {
            cluster(request)
                    .setDeadline(
                            view(request).id(),
                            OffsetDateTime.parse(timeout.required("expiryTime").strip(), ApplicationShapes.EXPIRY)
                                    .toInstant()
                                    .toEpochMilli());
        } catch (DateTimeException | ArithmeticException e) {
            throw Parameters.wrong("expiryTime is '%s', but must be like 2030-01-31T23:59:00.000+0000"
                    .formatted(timeout.required("expiryTime")));
        }
        ApplicationShapes.timeout(view(request)).send(request, "timeout");
    }

    private static void requireLifetime(String type) {
        if (!type.strip().equalsIgnoreCase(ApplicationShapes.LIFETIME)) {
            throw Parameters.wrong("type is '%s', but the only timeout is LIFETIME".formatted(type));
        }
    }

    private static Set<String> deselected(Context request) {
        return Parameters.query(request).list("deSelects").stream()
                .map(name -> DESELECTABLE.stream()
                        .filter(name::equalsIgnoreCase)
                        .findAny()
                        .orElseThrow(() -> Parameters.wrong("deSelects has '%s', which is not one of %s"
                                .formatted(name, new TreeSet<>(DESELECTABLE)))))
                .collect(toSet());
    }

    private static String id(Context request) {
        String id = request.pathParam("id");
        if (!id.matches("application_\\d+_\\d+")) {
            throw Parameters.wrong("'%s' is not an application's id".formatted(id));
        }
        return id;
    }

    private ApplicationDetail detail(Context request) {
        return cluster(request).application(id(request));
    }

    private ApplicationView view(Context request) {
        return cluster(request).summary(id(request));
    }

    private AttemptView attempt(Context request) {
        String id = request.pathParam("attempt");
        return detail(request).attempts().stream()
                .filter(attempt -> attempt.id().equals(id))
                .findAny()
                .orElseThrow(() -> new ApiException(ApiException.Code.NOT_FOUND, "No such attempt: " + id));
    }
}
