package dev.heddle.console;

import dev.heddle.api.ApiException;
import dev.heddle.api.ShellTicket;
import dev.heddle.console.request.Doorman;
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
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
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
    private static final int MAX_SHELLS_FOR_A_USER = 16;

    /** The agents' close code for a refusal. */
    private static final int REFUSED = 4_000;

    private record Offer(String user, ShellTicket ticket) {}

    private record Joined(String user, WebSocket agent) {}

    private final Optional<SSLContext> tls;
    private final Map<String, Offer> offered = new ConcurrentHashMap<>();
    private final Map<String, Joined> agents = new ConcurrentHashMap<>();
    private @Nullable HttpClient client;

    ShellRelay(Optional<SSLContext> tls) {
        this.tls = tls;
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
        String user = Doorman.visit(request).user().orElseThrow();
        long own = Stream.concat(
                        offered.values().stream().map(Offer::user),
                        agents.values().stream().map(Joined::user))
                .filter(user::equals)
                .count();
        if (own >= MAX_SHELLS_FOR_A_USER || agents.size() + offered.size() >= MAX_SHELLS) {
            throw new ApiException(
                    ApiException.Code.TOO_MANY,
                    "The console has too many shells open: the limits are %d for a user and %d in all. Close one, or use heddle shell."
                            .formatted(MAX_SHELLS_FOR_A_USER, MAX_SHELLS));
        }
        String key = UUID.randomUUID().toString();
        offered.put(key, new Offer(user, Doorman.cluster(request).openShell(request.pathParam("id"))));
        CompletableFuture.delayedExecutor(ADDRESS_LIFE.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> offered.remove(key));
        request.result("/shells/" + key);
    }

    private void connect(WsContext browser) {
        Offer offer = offered.remove(browser.pathParam("key"));
        if (offer == null) {
            browser.closeSession(REFUSED, "This address has been used, or has expired.");
            return;
        }
        try {
            WebSocket agent = client().newWebSocketBuilder()
                    .connectTimeout(PATIENCE)
                    .header("Authorization", "Bearer " + offer.ticket().secret())
                    .buildAsync(
                            URI.create((tls.isPresent() ? "wss://" : "ws://")
                                    + offer.ticket().agent() + "/shell"),
                            new FromAgent(browser))
                    .join();
            agents.put(browser.sessionId(), new Joined(offer.user(), agent));
            if (browser.session.isOpen()) {
                browser.enableAutomaticPings();
            } else {
                hangUp(browser); // The agent was quicker to go than this thread to count it.
            }
        } catch (CompletionException e) {
            browser.closeSession(REFUSED, "The container's agent does not answer, or offers no shell.");
        }
    }

    private Optional<WebSocket> agentOf(WsContext browser) {
        return Optional.ofNullable(agents.get(browser.sessionId())).map(Joined::agent);
    }

    private void hangUp(WsContext browser) {
        Optional.ofNullable(agents.remove(browser.sessionId()))
                .map(Joined::agent)
                .ifPresent(WebSocket::abort);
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

    /** Made with the first shell. */
    private synchronized HttpClient client() {
        if (client == null) {
            HttpClient.Builder builder = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY);
            tls.ifPresent(builder::sslContext);
            client = builder.build();
        }
        return client;
    }
}
