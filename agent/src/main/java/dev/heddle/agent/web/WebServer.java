package dev.heddle.agent.web;

import dev.heddle.agent.threads.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The agent's HTTP port. It is bound at once, and the server behind it is loaded when the first caller connects: no engine
 * uses it, and it would be a large part of an idle agent's memory and start-up time.
 */
public final class WebServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
    private static final int BACKLOG = 1024;

    private final ServerSocketChannel port;
    private final Selector firstCaller;
    private @Nullable Routes routes;

    public WebServer(InetSocketAddress address) throws IOException {
        port = ServerSocketChannel.open();
        try {
            port.socket().setReuseAddress(true);
            port.socket().bind(address, BACKLOG);
            firstCaller = Selector.open();
            port.configureBlocking(false).register(firstCaller, SelectionKey.OP_ACCEPT);
        } catch (IOException e) {
            port.close();
            throw e;
        }
    }

    public int port() {
        return port.socket().getLocalPort();
    }

    public void start(NodeView node) {
        Threads.named("http").newThread(() -> awaitCaller(node)).start();
    }

    private void awaitCaller(NodeView node) {
        try {
            firstCaller.select();
            firstCaller.close();
            // Jetty's acceptor waits in accept().
            port.configureBlocking(true);
            serve(node);
        } catch (ClosedSelectorException | ClosedChannelException closedFirst) {
            LOG.debug("Closed before any caller came");
        } catch (IOException | RuntimeException e) {
            LOG.error("Cannot serve HTTP on port {}", port(), e);
        }
    }

    private synchronized void serve(NodeView node) throws IOException {
        if (port.isOpen()) {
            routes = new Routes(port, node);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (routes != null) {
            routes.close();
        }
        port.close();
        firstCaller.close();
    }
}
