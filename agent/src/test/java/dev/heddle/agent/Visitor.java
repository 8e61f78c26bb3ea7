package dev.heddle.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.yarn.shell.Farewell;
import dev.heddle.yarn.shell.Ticket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** A client of the agent's shells, which keeps what it is sent. */
final class Visitor implements WebSocket.Listener {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    final AtomicLong received = new AtomicLong();
    private final StringBuffer screen = new StringBuffer();
    private final CompletableFuture<Farewell> end = new CompletableFuture<>();
    private volatile boolean isReading = true;
    private WebSocket socket;

    static Ticket ticket(TestNode node, ContainerId container, Instant issued) {
        return new Ticket(UUID.randomUUID(), container.toString(), node.id().toString(), "alice", "192.0.2.7", issued);
    }

    static String signed(TestNode node, Ticket ticket) {
        return ticket.signed(node.manager.signingKey());
    }

    static Visitor of(TestNode node, ContainerId container, boolean onTerminal) {
        // A container can print before the agent has noted that it runs.
        TestNode.eventually()
                .until(() ->
                        node.get("/ws/v1/node/containers/" + container).body().contains("\"RUNNING\""));
        return with(node, signed(node, ticket(node, container, Instant.now())), onTerminal);
    }

    static Visitor with(TestNode node, String ticket, boolean onTerminal) {
        Visitor visitor = new Visitor();
        String address = node.uri("/shell?terminal=" + onTerminal).toString().replaceFirst("http", "ws");
        visitor.socket = HTTP.newWebSocketBuilder()
                .header("Authorization", "Bearer " + ticket)
                .buildAsync(URI.create(address), visitor)
                .join();
        return visitor;
    }

    /** Runs a script with no terminal, and returns its output. */
    static String run(TestNode node, ContainerId container, String script) throws Exception {
        Visitor visitor = of(node, container, false).type(script).order("{\"end\":true}");
        assertThat(visitor.farewell()).as(visitor::screen).isEqualTo(Farewell.exited(0));
        return visitor.screen().strip();
    }

    Visitor type(String keys) {
        socket.sendBinary(UTF_8.encode(keys), true).join();
        return this;
    }

    Visitor order(String text) {
        socket.sendText(text, true).join();
        return this;
    }

    String screen() {
        return screen.toString();
    }

    /** Waits for the pattern, and returns its last group. */
    String sees(String regex) {
        TestNode.eventually().untilAsserted(() -> assertThat(screen()).containsPattern(regex));
        Matcher match = Pattern.compile(regex).matcher(screen());
        return match.results().findFirst().orElseThrow().group(match.groupCount());
    }

    Farewell farewell() throws Exception {
        return end.get(60, TimeUnit.SECONDS);
    }

    void pause() {
        isReading = false;
    }

    void resume() {
        isReading = true;
        socket.request(1);
    }

    void vanish() {
        socket.abort();
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean isLast) {
        if (received.addAndGet(data.remaining()) < 1 << 20) {
            screen.append(UTF_8.decode(data));
        }
        if (isReading) {
            from.request(1);
        }
        return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
        end.complete(new Farewell(code, reason));
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        end.completeExceptionally(error);
    }
}
