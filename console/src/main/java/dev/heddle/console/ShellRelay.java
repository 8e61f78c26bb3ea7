package dev.heddle.console;

import dev.heddle.api.ApiException;
import dev.heddle.api.Management;
import dev.heddle.api.ShellTicket;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.websocket.WsContext;
import java.io.EOFException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.websocket.api.StatusCode;
import org.jspecify.annotations.Nullable;

/**
 * Joins a browser's terminal to an agent's shell, frame for frame. A browser can put no token on a WebSocket, so it first trades
 * the token for an address that works once. Each side is read only as fast as the other takes it.
 */
final class ShellRelay {
    private static final Duration ADDRESS_LIFE = Duration.ofSeconds(30);
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final int MAX_SHELLS = 64;

    /** The agents' close code for a refusal. */
    private static final int REFUSED = 4_000;

    private final Management cluster;
    private final Map<String, ShellTicket> offered = new ConcurrentHashMap<>();
    private final Map<String, WebSocket> agents = new ConcurrentHashMap<>();

    ShellRelay(Management cluster) {
        this.cluster = cluster;
    }

    void addTo(Javalin routes) {
        routes.post("/containers/{id}/shell", this::offer);
        routes.ws("/shells/{key}", socket -> {
            socket.onConnect(this::connect);
            socket.onBinaryMessage(browser -> agentOf(browser)
                    .ifPresent(agent -> agent.sendBinary(
                                    ByteBuffer.wrap(browser.data(), browser.offset(), browser.length()), true)
                            .join()));
            socket.onMessage(browser -> agentOf(browser)
                    .ifPresent(agent -> agent.sendText(browser.message(), true).join()));
            socket.onClose(this::hangUp);
            socket.onError(this::hangUp);
        });
    }

    private void offer(Context request) {
        if (agents.size() + offered.size() >= MAX_SHELLS) {
            throw new ApiException(
                    ApiException.Code.UNAVAILABLE,
                    "The console has %d shells open, which is the limit. Close one, or use heddle shell."
                            .formatted(MAX_SHELLS));
        }
        String key = UUID.randomUUID().toString();
        offered.put(key, cluster.openShell(request.pathParam("id"), request.ip()));
        CompletableFuture.delayedExecutor(ADDRESS_LIFE.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> offered.remove(key));
        request.result("/shells/" + key);
    }

    private void connect(WsContext browser) {
        ShellTicket ticket = offered.remove(browser.pathParam("key"));
        if (ticket == null) {
            browser.closeSession(REFUSED, "This address has been used, or has expired.");
            return;
        }
        try {
            agents.put(
                    browser.sessionId(),
                    Client.HTTP
                            .newWebSocketBuilder()
                            .connectTimeout(PATIENCE)
                            .header("Authorization", "Bearer " + ticket.secret())
                            .buildAsync(URI.create("ws://" + ticket.agent() + "/shell"), new FromAgent(browser))
                            .join());
            browser.enableAutomaticPings();
        } catch (CompletionException e) {
            browser.closeSession(REFUSED, "The container's agent does not answer, or offers no shell.");
        }
    }

    private Optional<WebSocket> agentOf(WsContext browser) {
        return Optional.ofNullable(agents.get(browser.sessionId()));
    }

    private void hangUp(WsContext browser) {
        Optional.ofNullable(agents.remove(browser.sessionId())).ifPresent(WebSocket::abort);
    }

    private record FromAgent(WsContext browser) implements WebSocket.Listener {
        @Override
        public @Nullable CompletionStage<?> onBinary(WebSocket agent, ByteBuffer bytes, boolean last) {
            browser.send(bytes);
            agent.request(1);
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onClose(WebSocket agent, int code, String reason) {
            if (reason.isEmpty()) {
                onError(agent, new EOFException());
            } else {
                browser.closeSession(code, reason);
            }
            return null;
        }

        @Override
        public void onError(WebSocket agent, Throwable failure) {
            browser.closeSession(StatusCode.SERVER_ERROR, "The connection to the agent was lost.");
        }
    }

    /** Loaded with the first shell. */
    private static final class Client {
        static final HttpClient HTTP =
                HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    }
}
