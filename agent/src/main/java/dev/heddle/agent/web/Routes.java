package dev.heddle.agent.web;

import io.javalin.Javalin;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.HttpResponseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ServerSocketChannel;
import java.util.function.Function;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The running HTTP server, and every route that it has.  */
final class Routes implements AutoCloseable {
    /** Beside one for each shell, whose input may block it. */
    private static final int MAX_THREADS = 48;

    private final Javalin server;

    Routes(ServerSocketChannel port, NodeView node) {
        StatusRoutes status = new StatusRoutes(node);
        LogRoutes logs = new LogRoutes(node);
        NodePage page = new NodePage(node, status);
        MonitorRoutes monitor = new MonitorRoutes(node);
        server = serverOn(port, MAX_THREADS + node.shells().limits().most())
                .get("/health", MonitorRoutes::health)
                .get("/ready", monitor::ready)
                .get("/metrics", monitor::metrics)
                .ws("/shell", new ShellSocket(node.shells())::configure)
                .get("/ws/v1/node", status::info)
                .get("/ws/v1/node/info", status::info)
                .get("/ws/v1/node/apps", status::applications)
                .get("/ws/v1/node/apps/{application}", status::application)
                .get("/ws/v1/node/containers", status::containers)
                .get("/ws/v1/node/containers/{container}", status::container)
                .get("/ws/v1/node/containers/{container}/logs", logs::list)
                .get("/ws/v1/node/containers/{container}/logs/{file}", logs::framed)
                .get("/ws/v1/node/containerlogs/{container}/{file}", logs::framed)
                .get("/ws/v1/node/auxiliaryservices", StatusRoutes::services)
                .get("/", page::all)
                .get("/node", page::all)
                .get("/node/node", page::all)
                .get("/node/allApplications", page::all)
                .get("/node/allContainers", page::all)
                .get("/node/application/{application}", page::application)
                .get("/node/container/{container}", page::container)
                .get("/node/containerlogs/{container}", logs.orConsole(logs::page))
                .get("/node/containerlogs/{container}/{user}", logs.orConsole(logs::page))
                .get("/node/containerlogs/{container}/{user}/{file}", logs.orConsole(logs::plain))
                // Hadoop's client asks this of every address first, to learn whether it must log in.
                .options("/*", request -> request.header("Allow", "GET, OPTIONS"))
                // Logs are users' text, which a browser must never run.
                .before(request -> request.header("X-Content-Type-Options", "nosniff")
                        .header("Content-Security-Policy", "default-src 'none'"))
                .exception(HttpResponseException.class, Replies::refuse)
                .start();
    }

    private static Javalin serverOn(ServerSocketChannel port, int maxThreads) {
        QueuedThreadPool threads = new QueuedThreadPool(maxThreads, 2);
        threads.setName("agent-http");
        threads.setDaemon(true);
        threads.setStopTimeout(0);
        return Javalin.create(config -> {
            config.showJavalinBanner = false;
            config.startupWatcherEnabled = false;
            config.http.disableCompression();
            config.jetty.threadPool = threads;
            config.jetty.addConnector((jetty, http) -> {
                ServerConnector connector = new ServerConnector(jetty, 1, 1, new HttpConnectionFactory(http));
                try {
                    connector.open(port);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                return connector;
            });
        });
    }

    static <T> T parsed(String text, String expected, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new BadRequestResponse("'" + text + "' is not " + expected + ".");
        }
    }

    @Override
    public void close() {
        server.stop();
    }
}
