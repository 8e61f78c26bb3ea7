package dev.heddle.console;

import dev.heddle.api.Encryption;
import dev.heddle.api.Gate;
import dev.heddle.console.json.ApiRoutes;
import dev.heddle.console.json.RelayRoutes;
import dev.heddle.console.pages.Pages;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.stock.StockRoutes;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/**
 * A manager's or a router's web port. The {@link Doorman} stands before every request. Requests run on the console's own threads.
 */
public final class Console implements AutoCloseable {
    private final WebServer server;

    private Console(WebServer server) {
        this.server = server;
    }

    /**
     * Starts serving for a manager.
     *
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

    /** Starts serving for a router, whose gate gives {@link dev.heddle.api.ManyClusters}. */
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
        Optional<SSLContext> tls = encryption.map(Encryption::client);
        return new Console(WebServer.start("console", address, encryption, routes -> {
            routes.before(Console::confineBrowsers);
            doorman.addTo(routes);
            new ApiRoutes().addTo(routes);
            new StockRoutes().addTo(routes);
            new Pages().addTo(routes);
            new Probes().addTo(routes);
            new ShellRelay(tls).addTo(routes);
            ownRoutes.accept(routes);
            new Refusals(doorman, peers, tls).addTo(routes);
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

    /**
     * A second line of defence behind the templates' escaping: only the console's own scripts run, nothing loads from
     * outside, and no other site frames a page.
     */
    private static void confineBrowsers(Context request) {
        request.header(
                "Content-Security-Policy",
                "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'");
        request.header("X-Content-Type-Options", "nosniff");
        request.header("Referrer-Policy", "same-origin");
        request.header("Cache-Control", "no-store");
    }
}
