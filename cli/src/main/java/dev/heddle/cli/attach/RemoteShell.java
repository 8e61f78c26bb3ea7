package dev.heddle.cli.attach;

import static java.util.Objects.requireNonNull;

import dev.heddle.api.ShellTicket;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.yarn.shell.Farewell;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Joins this process's standard streams to a shell. Each direction takes its next bytes only when the last have gone. */
public final class RemoteShell implements WebSocket.Listener {
    private static final Duration CONNECT_LIMIT = Duration.ofSeconds(20);
    private static final int FRAME_BYTES = 32 << 10;

    /** Java has no public way to hear SIGWINCH, so the size is polled. */
    private static final Duration SIZE_POLL = Duration.ofMillis(500);

    /** An agent pings every 20 s. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

    private final String agent;
    private final CompletableFuture<Farewell> end = new CompletableFuture<>();
    private volatile long heardNanos = System.nanoTime();
    private volatile boolean isPrinting;
    private volatile boolean isTyping;

    private RemoteShell(String agent) {
        this.agent = agent;
    }

    /** Returns the shell's exit status, and throws {@link Failure} for any other end. */
    public static int attach(ShellTicket ticket, Optional<SSLContext> tls) throws IOException, InterruptedException {
        Optional<Keyboard> keyboard = Keyboard.find();
        RemoteShell shell = new RemoteShell(ticket.agent());
        Farewell farewell;
        try (Cleanup cleanup = new Cleanup()) {
            WebSocket socket = shell.connect(ticket, tls, keyboard.isPresent());
            if (keyboard.isPresent()) {
                cleanup.open(keyboard.get()::makeRaw);
            }
            farewell = shell.converse(socket, keyboard);
        }
        return farewell.exitStatus().orElseThrow(() -> new Failure(farewell.reason()));
    }

    private WebSocket connect(ShellTicket ticket, Optional<SSLContext> tls, boolean onTerminal)
            throws InterruptedException {
        HttpClient.Builder client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY);
        tls.ifPresent(client::sslContext);
        try {
            return client.build()
                    .newWebSocketBuilder()
                    .connectTimeout(CONNECT_LIMIT)
                    .header("Authorization", "Bearer " + ticket.secret())
                    .buildAsync(
                            URI.create("%s://%s/shell?terminal=%b"
                                    .formatted(tls.isPresent() ? "wss" : "ws", agent, onTerminal)),
                            this)
                    .get();
        } catch (ExecutionException e) {
            throw new Failure(
                    e.getCause() instanceof WebSocketHandshakeException
                            ? "The agent at %s offers no shells. Upgrade it.".formatted(agent)
                            : "The agent at %s cannot be reached from here (%s). The console's shell goes by way of the manager."
                                    .formatted(agent, e.getCause()));
        }
    }

    private Farewell converse(WebSocket socket, Optional<Keyboard> keyboard) throws IOException, InterruptedException {
        Optional<Keyboard.Size> size = resize(socket, keyboard, Optional.empty());
        Thread typist = new Thread(() -> sendInput(socket), "input");
        typist.setDaemon(true);
        typist.start();
        while (true) {
            try {
                return end.get(SIZE_POLL.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillOpen) {
                if (!isPrinting && System.nanoTime() - heardNanos > LONGEST_SILENCE.toNanos()) {
                    return lost();
                }
                // While input is held up, so would this be, and nothing would watch for silence.
                size = isTyping ? size : resize(socket, keyboard, size);
            } catch (ExecutionException e) {
                throw (Terminal.ClosedException) requireNonNull(e.getCause());
            }
        }
    }

    private Optional<Keyboard.Size> resize(
            WebSocket socket, Optional<Keyboard> keyboard, Optional<Keyboard.Size> before) throws IOException {
        Optional<Keyboard.Size> now = keyboard.isPresent() ? keyboard.get().size() : Optional.empty();
        if (now.isPresent() && !now.equals(before)) {
            String order = "{\"columns\":%s,\"rows\":%s}"
                    .formatted(now.get().columns(), now.get().rows());
            send(() -> socket.sendText(order, true));
        }
        return now;
    }

    private void sendInput(WebSocket socket) {
        byte[] buffer = new byte[FRAME_BYTES];
        try {
            for (int count = System.in.read(buffer); count >= 0; count = System.in.read(buffer)) {
                ByteBuffer frame = ByteBuffer.wrap(buffer, 0, count);
                isTyping = true;
                boolean isSent = send(() -> socket.sendBinary(frame, true));
                isTyping = false;
                if (!isSent) {
                    return;
                }
            }
            send(() -> socket.sendText("{\"end\":true}", true));
        } catch (IOException e) {
            end.complete(Farewell.ended("Standard input cannot be read: " + e.getMessage()));
        }
    }

    /** One frame at a time, as the socket demands. Why one could not be sent is for the listener to hear. */
    private synchronized boolean send(Supplier<CompletableFuture<WebSocket>> frame) {
        return frame.get().handle((socket, failure) -> failure == null).join();
    }

    /** The shell's bytes are meant for a terminal, so unlike a log's they are not escaped. */
    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean isLast) {
        byte[] bytes = new byte[data.remaining()];
        data.get(bytes);
        isPrinting = true;
        try {
            Terminal.OUT.write(bytes);
        } catch (Terminal.ClosedException e) {
            end.completeExceptionally(e);
        }
        heard(socket);
        isPrinting = false;
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onPing(WebSocket socket, ByteBuffer message) {
        heard(socket);
        return null;
    }

    private void heard(WebSocket socket) {
        heardNanos = System.nanoTime();
        socket.request(1);
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
        end.complete(reason.isEmpty() ? lost() : new Farewell(code, reason));
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
        end.complete(lost());
    }

    private Farewell lost() {
        return Farewell.ended("The connection to the agent at %s was lost.".formatted(agent));
    }
}
