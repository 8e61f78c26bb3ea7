package dev.heddle.agent.web;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.heddle.agent.shell.Client;
import dev.heddle.agent.shell.Shell;
import dev.heddle.agent.shell.Shells;
import dev.heddle.yarn.shell.Farewell;
import io.javalin.websocket.WsConfig;
import io.javalin.websocket.WsContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.WriteCallback;

/** The WebSocket of a shell. Jetty reads a client's next frame only once the last has been handled. */
final class ShellSocket {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String BEARER = "Bearer ";
    private static final String SHELL = "shell";
    private static final int MAX_FRAME_BYTES = 64 << 10;
    private static final int MAX_CELLS = 10_000;

    /** For a refused client that does not answer the close frame. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Shells shells;

    ShellSocket(Shells shells) {
        this.shells = shells;
    }

    void configure(WsConfig socket) {
        socket.onConnect(this::connect);
        socket.onBinaryMessage(
                frame -> shellOf(frame).ifPresent(shell -> shell.type(frame.data(), frame.offset(), frame.length())));
        socket.onMessage(frame -> shellOf(frame).ifPresent(shell -> obey(shell, frame.message())));
        socket.onError(failure -> shellOf(failure).ifPresent(shell -> shell.end("The connection failed.")));
        socket.onClose(close -> shellOf(close).ifPresent(shell -> shell.end("Its client has left.")));
    }

    private void connect(WsContext connection) {
        Session session = connection.session;
        session.setMaxBinaryMessageSize(MAX_FRAME_BYTES);
        session.setMaxTextMessageSize(MAX_FRAME_BYTES);
        // The shell has an idle limit of its own, which pings do not put off.
        session.setIdleTimeout(shells.limits().idle().plus(PATIENCE));
        String authorization = Objects.requireNonNullElse(connection.header("Authorization"), "");
        shells.open(
                        authorization.startsWith(BEARER) ? authorization.substring(BEARER.length()) : "",
                        !"false".equals(connection.queryParam("terminal")),
                        ((InetSocketAddress) session.getRemoteAddress()).getHostString(),
                        new Connection(session))
                .ifPresent(shell -> connection.attribute(SHELL, shell));
    }

    private static Optional<Shell> shellOf(WsContext connection) {
        return Optional.ofNullable(connection.attribute(SHELL));
    }

    private static void obey(Shell shell, String text) {
        JsonNode order;
        try {
            order = JSON.readTree(text);
        } catch (JsonProcessingException e) {
            order = JSON.missingNode();
        }
        int columns = order.path("columns").asInt();
        int rows = order.path("rows").asInt();
        if (order.path("end").asBoolean()) {
            shell.endInput();
        } else if (Math.min(columns, rows) > 0 && Math.max(columns, rows) <= MAX_CELLS) {
            shell.resize(columns, rows);
        } else {
            shell.end("A text frame must give columns and rows, each from 1 to %d. Send input in binary frames."
                    .formatted(MAX_CELLS));
        }
    }

    private record Connection(Session session) implements Client {
        @Override
        public void send(ByteBuffer output) throws IOException {
            session.getRemote().sendBytes(output);
        }

        @Override
        public void ping() {
            session.getRemote().sendPing(ByteBuffer.allocate(0), WriteCallback.NOOP);
        }

        @Override
        public void close(Farewell farewell) {
            session.setIdleTimeout(PATIENCE);
            session.close(farewell.code(), farewell.reason(), WriteCallback.NOOP);
        }
    }
}
