package dev.heddle.console.pages;

import static dev.heddle.console.request.Doorman.cluster;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.heddle.api.ApiException;
import dev.heddle.api.Gate;
import dev.heddle.api.PageRequest;
import dev.heddle.console.json.ApiRoutes;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.request.Parameters;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.TemplateException;
import gg.jte.output.StringOutput;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** All of the pages, their files, and the addresses that lead to them. */
public final class Pages {
    private static final String OWN = "/dev/heddle/console/pages/";
    private static final String WEBJARS = "/META-INF/resources/webjars/";

    /** Nothing else on the class path is served. */
    private static final Map<String, String> ASSETS = Stream.of(
                    OWN + "console.css",
                    OWN + "console.js",
                    OWN + "charts.js",
                    OWN + "logs.js",
                    OWN + "shell.js",
                    OWN + "icon.svg",
                    WEBJARS + "htmx.org/2.0.10/dist/htmx.min.js",
                    WEBJARS + "uplot/1.6.30/dist/uPlot.iife.min.js",
                    WEBJARS + "uplot/1.6.30/dist/uPlot.min.css",
                    WEBJARS + "xterm/4.9.0/lib/xterm.js",
                    WEBJARS + "xterm/4.9.0/css/xterm.css",
                    WEBJARS + "xterm-addon-fit/0.3.0/lib/xterm-addon-fit.js")
            .collect(toMap(path -> path.substring(path.lastIndexOf('/') + 1), path -> path));

    public void addTo(Javalin routes) {
        ASSETS.forEach((name, path) -> routes.get(
                "/assets/" + name,
                request -> request.header("Cache-Control", "max-age=300")
                        .contentType(requireNonNull(io.javalin.http.ContentType.getMimeTypeByExtension(
                                name.substring(name.lastIndexOf('.') + 1))))
                        .result(requireNonNull(Pages.class.getResourceAsStream(path)))));
        routes.get(
                "/",
                request -> render(
                        request,
                        "overview",
                        Overview.of(cluster(request), Parameters.query(request).only(List.of("span")))));
        routes.get(
                "/search",
                request -> request.redirect(
                        search(request, Parameters.query(request).text("q", "").strip())));
        routes.get("/favicon.ico", request -> request.redirect("/assets/icon.svg"));
        routes.get("/signed-in", Pages::signIn);
        routes.post(
                "/sign-out",
                request -> request.header("Set-Cookie", Doorman.visit(request).endSession()));
        new ApplicationPages().addTo(routes);
        new QueuePages().addTo(routes);
        new NodePages().addTo(routes);
        new FleetPages().addTo(routes);
        addStocksAddresses(routes);
    }

    /** Tells a page's script who is signed in, and whether the page was made before the manager knew that. */
    private static void signIn(Context request) {
        Gate.Visit visit = Doorman.visit(request);
        Optional<String> cookie = visit.startSession();
        cookie.ifPresent(header -> request.res().addHeader("Set-Cookie", header));
        ApiRoutes.reply(
                request,
                Map.of(
                        "user",
                        visit.user().orElse(""),
                        "administrator",
                        visit.isAdministrator(),
                        "isNew",
                        cookie.isPresent()));
    }

    /** Engines print these, and people have them in their bookmarks. */
    private static void addStocksAddresses(Javalin routes) {
        Map.of(
                        "/cluster",
                        "/",
                        "/ui2",
                        "/",
                        "/cluster/cluster",
                        "/",
                        "/cluster/apps",
                        "/applications",
                        "/cluster/scheduler",
                        "/queues",
                        "/cluster/nodes",
                        "/nodes",
                        "/cluster/nodelabels",
                        "/labels")
                .forEach((stock, own) -> routes.get(stock, request -> request.redirect(own)));
        routes.get(
                "/cluster/apps/{state}",
                request -> request.redirect("/applications?state="
                        + Links.encoded(
                                request.pathParam("state").replaceFirst("^(NEW|NEW_SAVING|SUBMITTED)$", "ACCEPTED"))));
        routes.get(
                "/cluster/nodes/{state}",
                request -> request.redirect("/nodes?state="
                        + Links.encoded(request.pathParam("state")
                                .replace("decommissioning", "draining")
                                .replace("rebooted", "lost"))));
        for (String path : List.of(
                "/cluster/app/{id}",
                "/cluster/appattempt/{id}",
                "/cluster/container/{id}",
                "/node/containerlogs/{id}",
                "/node/containerlogs/{id}/*")) {
            routes.get(path, request -> request.redirect(pageFor(request.pathParam("id"))));
        }
    }

    /** A node or a host is known by being there, since a job's name can look the same. */
    private String search(Context request, String text) {
        PageRequest atOrAfter = new PageRequest(text.replaceFirst("(:\\d*)\\d$", "$1"), PageRequest.MAX_LIMIT);
        return cluster(request).nodes(atOrAfter).items().stream()
                .filter(node -> node.id().equals(text) || node.host().equals(text))
                .findFirst()
                .map(node -> Links.in(node.cluster(), Links.node(node.id())))
                .orElseGet(() -> pageFor(text));
    }

    /** The page for whatever else a person has typed or pasted. */
    private static String pageFor(String text) {
        if (text.matches("container_(e\\d+_)?\\d+_\\d+_\\d+_\\d+")) {
            return Links.logs(text);
        } else if (text.matches("(application|appattempt|job)_\\d+_\\d+(_\\d+)?")) {
            return Links.application(Links.applicationOf(text));
        }
        return (text.matches("(?s).*(callerContext=|DFSClient_|_\\d{13}_\\d).*")
                        ? "/trace?subject="
                        : "/applications?text=")
                + Links.encoded(text);
    }

    /** A script that made the request shows the bare words. */
    public static void refuse(Context request, ApiException refusal) {
        if (request.header("HX-Request") == null) {
            render(request, "refusal", refusal.body());
        } else {
            request.contentType("text/plain; charset=utf-8")
                    .result(refusal.body().message().getBytes(UTF_8));
        }
    }

    static void render(Context request, String template, Object page) {
        StringOutput html = new StringOutput();
        try {
            Templates.ENGINE.render(template + ".jte", Map.of("page", page, "scope", Scope.of(request)), html);
        } catch (TemplateException e) {
            // A form shows its parameters, which checks them.
            throw e.getCause() instanceof ApiException wrong ? wrong : e;
        }
        request.contentType("text/html; charset=utf-8").result(html.toString().getBytes(UTF_8));
    }

    /** For a part of a page that a stock cluster has not. */
    static <T> Optional<T> ifOffered(Supplier<T> part) {
        try {
            return Optional.of(part.get());
        } catch (ApiException e) {
            if (e.code() != ApiException.Code.UNSUPPORTED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** The answer to a form whose change has been made. */
    static void reload(Context request) {
        request.header("HX-Refresh", "true");
    }

    /** Loaded with the first page. */
    private static final class Templates {
        static final TemplateEngine ENGINE = TemplateEngine.createPrecompiled(ContentType.Html);
    }
}
