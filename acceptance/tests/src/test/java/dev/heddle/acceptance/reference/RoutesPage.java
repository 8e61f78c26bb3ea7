package dev.heddle.acceptance.reference;

import static dev.heddle.acceptance.reference.Markdown.code;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.agent.web.Route;
import dev.heddle.api.Gate;
import dev.heddle.api.Json;
import dev.heddle.api.relay.Relay;
import dev.heddle.console.Console;
import dev.heddle.console.MasterProxy;
import dev.heddle.console.json.ApiRoutes;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;

/** Every route that a manager, a router or an agent serves. Who may call one is from the table that {@code ManagerAccessIT} proves. */
final class RoutesPage {
    private static final String API = "/api/v1";
    private static final List<String> CALLERS =
            List.of("anybody", "a user", "a viewer", "the owner", "an administrator");

    /** A route of the console's server. */
    private record Served(String method, String path, String caller) {
        String title() {
            return code(method + " " + path);
        }
    }

    private RoutesPage() {}

    static Markdown write() throws IOException {
        List<Served> left = new ArrayList<>(served());
        JsonNode api = Json.MAPPER.valueToTree(new ApiRoutes().describe(false));
        Markdown page = new Markdown().add("# Routes").add("""
                Every HTTP route of the manager and the agent. A router has the manager's, and [refuses what it cannot pass on](../console.md#over-many-clusters). [Compatibility](../compatibility.md#what-is-public) says which are public.

                "Who may" is the least that a caller needs where access lists are on and anonymous reads are off:
                a user is anybody who has signed in. A viewer and the owner are those of the application or token that the request names; if it names none, a user may. See [Security](../security.md#who-may-do-what).""");
        page.add("## /api/v1")
                .add(
                        "[HTTP](../http.md#apiv1) explains the parameters and the fields. At a router, each route also takes `cluster`.")
                .table(
                        List.of("Route", "Does", "Parameters", "Reply", "Who may"),
                        take(left, path -> path.startsWith(API)).stream()
                                .map(route -> described(route, api))
                                .toList())
                .add("### Objects")
                .add("A field with `?` may be null.")
                .table(
                        List.of("Object", "Fields"),
                        api.at("/components/schemas").properties().stream()
                                .map(schema -> List.of(schema.getKey(), fields(schema.getValue())))
                                .toList());
        add(page, "YARN's REST API", "See [YARN's REST API](../rest.md).", take(left, path -> path.startsWith("/ws/")));
        add(
                page,
                "Health and metrics",
                "See [HTTP](../http.md#health-and-metrics).",
                take(left, List.of("/health", "/ready", "/isActive", "/metrics")::contains));
        take(left, path -> path.startsWith("/assets/") || path.startsWith(Relay.PATH));
        add(
                page,
                "The console",
                "[Its pages](../console.md), their forms, and the addresses of stock's pages. Their replies may change in any release, as may `/assets/` and the managers' `/relay/`, which are not listed.",
                left);
        return page.add("## The agent")
                .add("See [The agent](../agent.md#http).")
                .table(
                        List.of("Route", "Who may"),
                        Stream.of(Route.values()).flatMap(RoutesPage::ofAgent).toList());
    }

    private static List<Served> served() throws IOException {
        InetSocketAddress any = InetSocketAddress.createUnresolved("127.0.0.1", 0);
        Gate shut = (Gate) Proxy.newProxyInstance(
                Gate.class.getClassLoader(), new Class<?>[] {Gate.class}, (gate, call, arguments) -> {
                    throw new UnsupportedOperationException("These servers only list their routes");
                });
        Map<String, String> callers = leastCallers();
        try (MasterProxy proxy = MasterProxy.start(any, Optional.empty(), shut);
                Console manager = Console.start(any, Optional.empty(), shut, proxy, List.of());
                Console router = Console.startOverMany(any, Optional.empty(), shut)) {
            assertThat(manager.routes()).as("the routes that are listed").containsAll(router.routes());
            assertThat(callers)
                    .as("the rows of manager-access.txt")
                    .containsKeys(manager.routes().toArray(String[]::new));
            return manager.routes().stream()
                    .map(route -> new Served(route.split(" ")[0], route.split(" ")[1], callers.get(route)))
                    .sorted(Comparator.comparing(Served::path).thenComparing(Served::method))
                    .toList();
        }
    }

    private static Map<String, String> leastCallers() throws IOException {
        try (InputStream table = RoutesPage.class.getResourceAsStream("/dev/heddle/acceptance/manager-access.txt")) {
            return new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.matches("[^#].*\\| [A-Z]+ /.*"))
                    .map(line -> line.split("\\s*\\|\\s*"))
                    .collect(toMap(
                            cells -> cells[1],
                            cells -> CALLERS.get((int) Stream.of(cells[0].split("\\s+"))
                                    .takeWhile(answer -> answer.matches("no|40[134]"))
                                    .limit(CALLERS.size() - 1)
                                    .count())));
        }
    }

    private static List<Served> take(List<Served> left, Predicate<String> path) {
        List<Served> taken =
                left.stream().filter(route -> path.test(route.path())).toList();
        left.removeAll(taken);
        return taken;
    }

    private static void add(Markdown page, String heading, String note, List<Served> routes) {
        page.add("## " + heading)
                .add(note)
                .table(
                        List.of("Route", "Who may"),
                        routes.stream()
                                .map(route -> List.of(route.title(), route.caller()))
                                .toList());
    }

    private static List<String> described(Served route, JsonNode api) {
        JsonNode operation = api.path("paths")
                .path(route.path().substring(API.length()))
                .path(route.method().toLowerCase(Locale.ROOT));
        if (operation.isMissingNode()) {
            return List.of(
                    route.title(),
                    "These routes, in OpenAPI " + api.path("openapi").asText(),
                    "",
                    "",
                    route.caller());
        }
        Stream<String> query = Streams.of(operation.path("parameters"))
                .filter(parameter -> parameter.path("in").asText().equals("query"))
                .map(parameter -> code(parameter.path("name").asText()));
        Stream<String> body =
                operation.path("requestBody").findValues("schema").stream().map(schema -> "the body: " + type(schema));
        return List.of(
                route.title(),
                operation.path("summary").asText(),
                Stream.concat(query, body).collect(joining(", ")),
                type(operation.at("/responses/200").findValue("schema")),
                route.caller());
    }

    private static String fields(JsonNode schema) {
        return schema.path("properties").properties().stream()
                .map(field -> code(field.getKey()) + " " + type(field.getValue()))
                .collect(joining("; "));
    }

    private static String type(JsonNode schema) {
        if (schema.has("oneOf")) {
            return type(schema.at("/oneOf/0")) + "?";
        } else if (schema.has("$ref")) {
            return schema.path("$ref").asText().replaceFirst(".*/", "");
        } else if (schema.has("enum")) {
            return Streams.of(schema.path("enum")).map(JsonNode::asText).collect(joining(", ", "(", ")"));
        } else if (schema.has("items")) {
            return "list of " + type(schema.path("items"));
        }
        return schema.has("additionalProperties")
                ? "map of " + type(schema.path("additionalProperties"))
                : schema.path("type").asText();
    }

    private static Stream<List<String>> ofAgent(Route route) {
        String method = route == Route.SHELL ? "WEBSOCKET" : route == Route.OPTIONS ? "OPTIONS" : "GET";
        String caller = switch (route.need()) {
            case NOTHING -> "anybody";
            case TICKET -> "the holder of a ticket";
            case SIGN_IN -> "a user";
            case VIEW -> "a viewer";
        };
        return route.paths().stream().map(path -> List.of(code(method + " " + path), caller));
    }
}
