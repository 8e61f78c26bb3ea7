package dev.heddle.console;

import dev.heddle.api.ApiClient;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.Management;
import dev.heddle.api.Operations;
import dev.heddle.api.OperatorToken;
import dev.heddle.console.json.ApiRoutes;
import dev.heddle.console.pages.Pages;
import dev.heddle.console.request.ChangeGuard;
import dev.heddle.console.stock.StockRoutes;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.router.EndpointNotFound;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The manager's web port. Anyone may read; {@link ChangeGuard} stands before every other request. Requests run on the
 * console's own threads, which call {@link Operations}.
 */
public final class Console implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Console.class);

    private final WebServer server;

    private Console(WebServer server) {
        this.server = server;
    }

    /**
     * Starts serving.
     * @param peers the consoles of the cluster's other managers, to which readers are sent while this one is on standby
     * @throws IOException if the address cannot be bound
     */
    public static Console start(
            InetSocketAddress address, Management operations, OperatorToken token, MasterProxy proxy, List<URI> peers)
            throws IOException {
        return new Console(WebServer.start("console", address, routes -> {
            routes.before(Console::confineBrowsers);
            ChangeGuard guard = new ChangeGuard(token);
            routes.before(guard);
            new ApiRoutes(operations).addTo(routes);
            new StockRoutes(operations, guard).addTo(routes);
            new Pages(operations, guard).addTo(routes);
            new Probes(operations).addTo(routes);
            new ShellRelay(operations).addTo(routes);
            routes.get("/proxy/*", request -> proxy.redirect(request, operations));
            routes.exception(ApiException.class, (refusal, request) -> redirectOrRefuse(refusal, request, peers));
            routes.exception(
                    EndpointNotFound.class,
                    (e, request) -> refuse(
                            new ApiException(
                                    Code.NOT_FOUND,
                                    "Heddle does not serve %s %s".formatted(request.method(), request.path())),
                            request));
            routes.exception(Exception.class, (e, request) -> {
                if (request.res().isCommitted()) {
                    LOG.debug("The reply to {} was cut short", request.path(), e);
                    return;
                }
                LOG.error("Failed to serve {} {}", request.method(), request.path(), e);
                refuse(
                        new ApiException(Code.INTERNAL, "The manager failed to serve this. Its log has the cause."),
                        request);
            });
        }));
    }

    public InetSocketAddress address() {
        return server.address();
    }

    @Override
    public void close() {
        server.close();
    }

    /** A second line of defence behind the templates' escaping: only the console's own scripts run, nothing loads from outside, and no other site frames a page. */
    private static void confineBrowsers(Context request) {
        request.header(
                "Content-Security-Policy",
                "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'");
        request.header("X-Content-Type-Options", "nosniff");
    }

    /** Callers of {@code /api} are left to try the other managers themselves, since each has a token of its own. */
    private static void redirectOrRefuse(ApiException refusal, Context request, List<URI> peers) {
        Optional<URI> active = refusal.code() == Code.STANDBY && !request.path().startsWith("/api/")
                ? peers.stream().filter(ApiClient::isActive).findFirst()
                : Optional.empty();
        active.ifPresentOrElse(
                peer -> request.redirect(
                        "http://" + peer.getRawAuthority() + request.path() + MasterProxy.query(request),
                        HttpStatus.TEMPORARY_REDIRECT),
                () -> refuse(refusal, request));
    }

    /** Words a refusal in the form that the route's callers read. */
    private static void refuse(ApiException refusal, Context request) {
        request.status(refusal.code().status());
        if (request.path().startsWith("/api/")) {
            ApiRoutes.reply(request, refusal.body());
        } else if (request.path().startsWith("/ws/")) {
            StockRoutes.refuse(request, refusal);
        } else {
            Pages.refuse(request, refusal);
        }
    }
}
