package dev.heddle.agent.web;

import dev.heddle.yarn.security.Tls;
import io.javalin.Javalin;
import io.javalin.http.ContentTooLargeResponse;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ServerSocketChannel;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The running HTTP server, with each {@link Route} behind the {@link Guard}. */
final class Routes implements AutoCloseable {
    /** Beside one for each log that is being sent, and one for each shell, whose input may block it. */
    private static final int SPARE_THREADS = 16;

    /** Room for a Kerberos ticket that lists many groups. */
    private static final int MAX_HEADER_BYTES = 64 << 10;

    private final NodeView node;
    private final Guard guard;
    private final StatusRoutes status;
    private final LogRoutes logs;
    private final NodePage page;
    private final MonitorRoutes monitor;
    private final Javalin server;

    Routes(ServerSocketChannel port, NodeView node) throws IOException {
        this.node = node;
        guard = new Guard(node);
        status = new StatusRoutes(node, guard);
        logs = new LogRoutes(node);
        page = new NodePage(node, status);
        monitor = new MonitorRoutes(node);
        server = serverOn(
                port,
                node.access().config().tls(),
                SPARE_THREADS + LogRoutes.MAX_STREAMS + node.shells().limits().most());
        for (Route route : Route.values()) {
            route.paths().forEach(path -> add(route, path));
        }
        // Logs are users' text, which a browser must never run, and a shared cache never keep.
        server.before(request -> request.header("X-Content-Type-Options", "nosniff")
                        .header("Content-Security-Policy", "default-src 'none'")
                        .header("Cache-Control", "no-store"))
                .before(Routes::refuseBody)
                .exception(HttpResponseException.class, Replies::refuse)
                .start();
    }

    private void add(Route route, String path) {
        if (route.need() == Route.Need.TICKET) {
            server.ws(path, new ShellSocket(node.shells())::configure);
        } else {
            Handler handler = handlerOf(route);
            server.addHttpHandler(
                    route == Route.OPTIONS ? HandlerType.OPTIONS : HandlerType.GET,
                    path,
                    request -> serve(route, handler, request));
        }
    }

    private Handler handlerOf(Route route) {
        return switch (route) {
            case HEALTH -> MonitorRoutes::health;
            case READY -> monitor::ready;
            case METRICS -> monitor::metrics;
            case SHELL -> throw new IllegalArgumentException("a shell is a WebSocket");
            case OPTIONS -> request -> request.header("Allow", "GET, OPTIONS");
            case INFO -> status::info;
            case SERVICES -> StatusRoutes::services;
            case APPLICATIONS -> status::applications;
            case CONTAINERS -> status::containers;
            case NODE_PAGE -> page::all;
            case APPLICATION -> status::application;
            case APPLICATION_PAGE -> page::application;
            case CONTAINER -> status::container;
            case CONTAINER_PAGE -> page::container;
            case LOGS -> logs::list;
            case LOGS_PAGE -> logs::page;
            case FRAMED_LOG -> logs::framed;
            case PLAIN_LOG -> logs::plain;
        };
    }

    private void serve(Route route, Handler handler, Context request) throws Exception {
        try {
            guard.admit(route, request);
            handler.handle(request);
        } catch (NotFoundResponse gone) {
            if (!route.leadsToConsole()
                    || !Objects.requireNonNullElse(request.header("Accept"), "").contains("text/html")) {
                throw gone;
            }
            request.redirect(node.consoleUrl().get() + "/cluster/container/" + Parameters.containerId(request));
        }
    }

    private static void refuseBody(Context request) {
        if (request.req().getContentLengthLong() > 0 || request.header("Transfer-Encoding") != null) {
            throw new ContentTooLargeResponse("No route of an agent takes a body.");
        }
    }

    private static Javalin serverOn(ServerSocketChannel port, Optional<Tls.Server> tls, int maxThreads) {
        QueuedThreadPool threads = new QueuedThreadPool(maxThreads, 2);
        threads.setName("agent-http");
        threads.setDaemon(true);
        threads.setStopTimeout(0);
        return Javalin.create(config -> {
            config.showJavalinBanner = false;
            config.startupWatcherEnabled = false;
            config.http.disableCompression();
            config.jetty.threadPool = threads;
            config.jetty.addConnector((jetty, http) -> connector(jetty, http, port, tls));
        });
    }

    private static ServerConnector connector(
            Server jetty, HttpConfiguration http, ServerSocketChannel port, Optional<Tls.Server> tls) {
        http.setRequestHeaderSize(MAX_HEADER_BYTES);
        http.setDelayDispatchUntilContent(false);
        // Whether the certificate fits the host's name is for the caller to judge.
        tls.ifPresent(unused -> http.addCustomizer(new SecureRequestCustomizer(false)));
        ServerConnector connector = new ServerConnector(
                jetty,
                1,
                1,
                AbstractConnectionFactory.getFactories(
                        tls.map(Routes::forJetty).orElse(null), new HttpConnectionFactory(http)));
        try {
            connector.open(port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return connector;
    }

    private static SslContextFactory.Server forJetty(Tls.Server tls) {
        SslContextFactory.Server factory = new SslContextFactory.Server();
        factory.setSslContext(tls.context());
        factory.setIncludeProtocols(tls.parameters().getProtocols());
        factory.setIncludeCipherSuites(tls.parameters().getCipherSuites());
        factory.setNeedClientAuth(tls.parameters().getNeedClientAuth());
        return factory;
    }

    @Override
    public void close() {
        server.stop();
    }
}
