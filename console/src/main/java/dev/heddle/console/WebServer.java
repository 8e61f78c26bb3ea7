package dev.heddle.console;

import dev.heddle.api.Encryption;
import io.javalin.Javalin;
import io.javalin.router.InternalRouter;
import io.javalin.router.ParsedEndpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** One listening port and its bounded pool of threads. */
final class WebServer implements AutoCloseable {
    private static final int MAX_THREADS = 64;
    private static final int MIN_THREADS = 2;
    private static final int BACKLOG = 1_024;
    private static final long MAX_FORM_BYTES = 64 << 20;

    /** A Kerberos ticket from Active Directory lists its user's groups. */
    private static final int MAX_HEADER_BYTES = 64 << 10;

    private final Javalin javalin;
    private final InetSocketAddress address;

    private WebServer(Javalin javalin, InetSocketAddress address) {
        this.javalin = javalin;
        this.address = address;
    }

    static WebServer start(
            String name, InetSocketAddress address, Optional<Encryption> encryption, Consumer<Javalin> routes)
            throws IOException {
        // Bound here, since Javalin would log a stack trace and advise on its own API if the port were taken.
        ServerSocketChannel channel = ServerSocketChannel.open();
        try {
            channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            channel.socket().bind(new InetSocketAddress(address.getHostString(), address.getPort()), BACKLOG);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
        Javalin javalin = Javalin.create(config -> {
            config.showJavalinBanner = false;
            config.startupWatcherEnabled = false;
            config.http.maxRequestSize = MAX_FORM_BYTES;
            config.jetty.threadPool = threads(name);
            config.jetty.addConnector((server, http) -> {
                http.setRequestHeaderSize(MAX_HEADER_BYTES);
                ServerConnector connector = new ServerConnector(
                        server,
                        1,
                        1,
                        AbstractConnectionFactory.getFactories(
                                encryption.map(tls -> secured(tls, http)).orElse(null),
                                new HttpConnectionFactory(http)));
                try {
                    connector.open(channel);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                return connector;
            });
        });
        routes.accept(javalin);
        javalin.start();
        return new WebServer(
                javalin,
                new InetSocketAddress(address.getHostString(), channel.socket().getLocalPort()));
    }

    /** The caller checks the certificate's name. Jetty would too, and so turn away a load balancer that calls by address. */
    private static SslContextFactory.Server secured(Encryption tls, HttpConfiguration http) {
        http.addCustomizer(new SecureRequestCustomizer(false));
        SslContextFactory.Server factory = new SslContextFactory.Server();
        factory.setSslContext(tls.server());
        factory.setIncludeProtocols(tls.parameters().getProtocols());
        factory.setIncludeCipherSuites(tls.parameters().getCipherSuites());
        factory.setNeedClientAuth(tls.parameters().getNeedClientAuth());
        return factory;
    }

    private static QueuedThreadPool threads(String name) {
        QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, MIN_THREADS);
        threads.setName(name);
        threads.setDaemon(true);
        threads.setStopTimeout(0); // A slow reader must not hold up the daemon's exit.
        return threads;
    }

    /** The address as configured, with the port that was bound. */
    InetSocketAddress address() {
        return address;
    }

    List<String> routes() {
        InternalRouter router = javalin.unsafeConfig().pvt.internalRouter;
        return Stream.concat(
                        router.allHttpHandlers().stream()
                                .map(ParsedEndpoint::getEndpoint)
                                .filter(route -> route.getMethod().isHttpMethod())
                                .map(route -> route.getMethod() + " " + route.getPath()),
                        router.allWsHandlers().stream().map(route -> "WEBSOCKET " + route.getPath()))
                .toList();
    }

    @Override
    public void close() {
        javalin.stop();
    }
}
