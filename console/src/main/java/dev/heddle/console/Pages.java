package dev.heddle.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Objects;

/** The pages for people. The templates escape whatever they print. */
public final class Pages {
    private final Operations operations;

    Pages(Operations operations) {
        this.operations = operations;
    }

    void addTo(Javalin routes) {
        routes.get("/", this::overview);
        routes.get("/applications/{id}", this::application);
        routes.get(
                "/console.css",
                request -> request.contentType("text/css")
                        .result(Objects.requireNonNull(Pages.class.getResourceAsStream("console.css"))));
        // Engines print stock's addresses.
        routes.get("/cluster", request -> request.redirect("/"));
        routes.get(
                "/cluster/app/{id}",
                request -> request.redirect("/applications/"
                        + operations
                                .application(request.pathParam("id"))
                                .application()
                                .id()));
    }

    private void overview(Context request) {
        Page<ApplicationView> applications = operations.applications(ApplicationFilter.ALL, ApiRoutes.page(request));
        render(request, "overview.jte", Map.of("cluster", operations.cluster(), "applications", applications));
    }

    private void application(Context request) {
        String id = request.pathParam("id");
        render(
                request,
                "application.jte",
                Map.of(
                        "detail", operations.application(id),
                        "why", operations.why(id),
                        "containers", operations.containers(id, ApiRoutes.page(request))));
    }

    static void refuse(Context request, ApiException refusal) {
        render(request, "refusal.jte", Map.of("message", refusal.body().message()));
    }

    private static void render(Context request, String template, Map<String, Object> parameters) {
        StringOutput html = new StringOutput();
        Templates.ENGINE.render(template, parameters, html);
        request.contentType("text/html; charset=utf-8").result(html.toString().getBytes(UTF_8));
    }

    /** The agent's page of a container's logs. */
    public static String logsLink(String nodeHttpAddress, String container, String user) {
        return "http://%s/node/containerlogs/%s/%s"
                .formatted(nodeHttpAddress, container, URLEncoder.encode(user, UTF_8));
    }

    /** Loaded with the first page. */
    private static final class Templates {
        static final TemplateEngine ENGINE = TemplateEngine.createPrecompiled(ContentType.Html);
    }
}
