package dev.heddle.console;

import dev.heddle.api.ApiClient;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.Encryption;
import dev.heddle.api.Gate;
import dev.heddle.api.relay.Relay;
import dev.heddle.console.json.ApiRoutes;
import dev.heddle.console.json.RelayRoutes;
import dev.heddle.console.pages.Pages;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.stock.StockRoutes;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.router.EndpointNotFound;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A manager's or a router's web port. The {@link Doorman} stands before every request. Requests run on the console's own threads.
 */
public final class Console implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Console.class);

    private final WebServer server;

    private Console(WebServer server) {
        this.server = server;
    }

    /**
     * Starts serving for a manager.
     * @param peers the consoles of the cluster's other managers, to which readers are sent while this one is on standby
     * @throws IOException if the address cannot be bound
     */
    public static Console start(
            InetSocketAddress address, Optional<Encryption> encryption, Gate gate, MasterProxy proxy, List<URI> peers)
            throws IOException {
        return start(address, encryption, gate, peers, routes -> {
            new RelayRoutes().addTo(routes);
            routes.get("/proxy/*", proxy::redirect);
        });
    }

    /** Starts serving for a router, whose gate gives {@link ManyClusters}. */
    public static Console startOverMany(InetSocketAddress address, Optional<Encryption> encryption, Gate gate)
            throws IOException {
        return start(address, encryption, gate, List.of(), routes -> routes.get("/proxy/*", MasterProxy::redirectHome));
    }

    private static Console start(
            InetSocketAddress address,
            Optional<Encryption> encryption,
            Gate gate,
            List<URI> peers,
            Consumer<Javalin> ownRoutes)
            throws IOException {
        Doorman doorman = new Doorman(gate);
        return new Console(WebServer.start("console", address, encryption, routes -> {
            routes.before(Console::confineBrowsers);
            doorman.addTo(routes);
            new ApiRoutes().addTo(routes);
            new StockRoutes().addTo(routes);
            new Pages().addTo(routes);
            new Probes().addTo(routes);
            new ShellRelay(encryption.map(Encryption::client)).addTo(routes);
            ownRoutes.accept(routes);
            routes.exception(
                    ApiException.class,
                    (refusal, request) -> activePeer(refusal, request, peers, encryption)
                            .ifPresentOrElse(
                                    peer -> request.redirect(
                                            peer.getScheme() + "://" + peer.getRawAuthority() + request.path()
                                                    + MasterProxy.query(request),
                                            HttpStatus.TEMPORARY_REDIRECT),
                                    () -> refuse(refusal, request, doorman)));
            routes.exception(
                    EndpointNotFound.class,
                    (e, request) -> refuse(
                            new ApiException(
                                    Code.NOT_FOUND,
                                    "Heddle does not serve %s %s".formatted(request.method(), request.path())),
                            request,
                            doorman));
            routes.exception(Exception.class, (e, request) -> {
                if (request.res().isCommitted()) {
                    LOG.debug("The reply to {} was cut short", request.path(), e);
                    return;
                }
                LOG.error("Failed to serve {} {}", request.method(), request.path(), e);
                refuse(
                        new ApiException(Code.INTERNAL, "The server failed to serve this. Its log has the cause."),
                        request,
                        doorman);
            });
        }));
    }

    public InetSocketAddress address() {
        return server.address();
    }

    /** Every route, as its method and its path. */
    public List<String> routes() {
        return server.routes();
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
        request.header("Referrer-Policy", "same-origin");
        request.header("Cache-Control", "no-store");
    }

    /** Callers of {@code /api} are left to try the other managers themselves, since each has a token of its own. */
    private static Optional<URI> activePeer(
            ApiException refusal, Context request, List<URI> peers, Optional<Encryption> encryption) {
        return refusal.code() == Code.STANDBY && !isJson(request)
                ? peers.stream()
                        .filter(peer -> ApiClient.isActive(peer, encryption.map(Encryption::client)))
                        .findFirst()
                : Optional.empty();
    }

    /** Words a refusal in the form that the route's callers read. */
    private static void refuse(ApiException refusal, Context request, Doorman doorman) {
        doorman.setStatus(request, refusal);
        if (isJson(request)) {
            ApiRoutes.reply(request, refusal.body());
        } else if (request.path().startsWith("/ws/")) {
            StockRoutes.refuse(request, refusal);
        } else {
            Pages.refuse(request, refusal);
        }
    }

    private static boolean isJson(Context request) {
        return request.path().startsWith("/api/") || request.path().startsWith(Relay.PATH);
    }
}
