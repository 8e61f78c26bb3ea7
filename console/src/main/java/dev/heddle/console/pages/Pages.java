package dev.heddle.console.pages;

import static dev.heddle.console.request.Doorman.cluster;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ApiException;
import dev.heddle.api.Gate;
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

/** Adds every page's routes, and holds what pages share: rendering, refusals and signing in. */
public final class Pages {
    public void addTo(Javalin routes) {
        routes.get(
                "/",
                request -> render(
                        request,
                        "overview",
                        Overview.of(cluster(request), Parameters.query(request).only(List.of("span")))));
        routes.get("/signed-in", Pages::signIn);
        routes.post(
                "/sign-out",
                request -> request.header("Set-Cookie", Doorman.visit(request).endSession()));
        new ApplicationPages().addTo(routes);
        new QueuePages().addTo(routes);
        new NodePages().addTo(routes);
        new FleetPages().addTo(routes);
        new Redirects().addTo(routes);
        new Assets().addTo(routes);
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
