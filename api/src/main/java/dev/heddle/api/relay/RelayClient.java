package dev.heddle.api.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.Json;
import dev.heddle.api.Line;
import dev.heddle.api.LogLines;
import dev.heddle.api.Management;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A manager's {@link Management} for one of a router's callers. The manager decides what that caller may do. */
public final class RelayClient implements InvocationHandler {
    private final Line line;
    private final String caller;
    private final boolean signsIn;

    private RelayClient(Line line, String caller, boolean signsIn) {
        this.line = line;
        this.caller = caller;
        this.signsIn = signsIn;
    }

    public static Management anonymous(Line line) {
        return new RelayClient(line, "", false).asManagement();
    }

    /** For a name that nobody has checked. It counts only where the manager itself believes such claims. */
    public static Management claiming(Line line, String user) {
        return new RelayClient(line, "&user.name=" + encoded(user), false).asManagement();
    }

    /** With the line's own credentials, as a proxy for the user. */
    public static Management speakingFor(Line line, String user) {
        return new RelayClient(line, "&user.name=%s&doAs=%1$s".formatted(encoded(user)), true).asManagement();
    }

    private Management asManagement() {
        return (Management)
                Proxy.newProxyInstance(Management.class.getClassLoader(), new Class<?>[] {Management.class}, this);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method call, @Nullable Object @Nullable [] given) throws Throwable {
        try {
            return relay(proxy, call, given);
        } catch (ApiException e) {
            // Asking a caller to sign in who has done so would not help.
            throw e.code() != Code.UNAUTHORIZED || caller.isEmpty()
                    ? e
                    : new ApiException(
                            Code.FORBIDDEN,
                            (signsIn
                                            ? "The router has no Kerberos login or token that this cluster takes, so it cannot speak for you. "
                                            : "This cluster does not believe user.name. ")
                                    + "It says: " + e.getMessage());
        }
    }

    private @Nullable Object relay(Object proxy, Method call, @Nullable Object @Nullable [] given) throws Throwable {
        String name = call.getName();
        List<@Nullable Object> arguments = new ArrayList<>();
        for (int i = 0; given != null && i < given.length; i++) {
            arguments.add(Relay.onWire(given[i]));
        }
        if (call.getDeclaringClass() == Object.class) {
            return call.invoke(this, given);
        } else if (call.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, call, given);
        } else if (name.equals(Relay.LOGS)) {
            LogLines.Sink sink = (LogLines.Sink) requireNonNull(arguments.remove(arguments.size() - 1));
            copy(line.read(read(name, arguments, Line.LONG_PATIENCE), HttpURLConnection::getInputStream), sink);
            return null;
        } else if (Relay.isRead(name)) {
            return Relay.read(
                    line.read(read(name, arguments, Line.USUAL_PATIENCE), RelayClient::result),
                    call.getGenericReturnType());
        } else if (!Relay.isChange(name)) {
            throw new ApiException(
                    Code.UNSUPPORTED,
                    "A router does not pass this on. Ask the cluster itself, as heddle does with --cluster.");
        }
        var unused = line.read(read("queuesVersion", List.of(), Line.USUAL_PATIENCE), RelayClient::result);
        Line.Request change =
                new Line.Request("POST", target(name), signsIn, Map.of("arguments", arguments), Line.LONG_PATIENCE);
        return Relay.read(line.change(change, RelayClient::result), call.getGenericReturnType());
    }

    private Line.Request read(String call, List<@Nullable Object> arguments, Duration patience) throws IOException {
        return new Line.Request(
                "GET",
                target(call) + "&arguments=" + encoded(Json.MAPPER.writeValueAsString(arguments)),
                signsIn,
                null,
                patience);
    }

    private String target(String call) {
        return Relay.PATH + call + "?version=" + Relay.VERSION + caller;
    }

    private static JsonNode result(HttpURLConnection reply) throws IOException {
        try (InputStream body = reply.getInputStream()) {
            return Json.MAPPER.readTree(body).path("result");
        }
    }

    private static void copy(InputStream body, LogLines.Sink sink) throws IOException {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(body, UTF_8))) {
            for (JsonNode entry = next(lines); entry != null; entry = next(lines)) {
                if (entry.isMissingNode()) {
                    sink.flush();
                } else if (entry.has("code")) {
                    ApiException.Body refusal = Json.MAPPER.treeToValue(entry, ApiException.Body.class);
                    throw new ApiException(refusal.code(), refusal.message());
                } else {
                    sink.accept(Json.MAPPER.treeToValue(entry, LogLines.class));
                }
            }
        }
    }

    /** Null at the end. The manager's going must not pass for the reader's, which is an {@link IOException}. */
    private static @Nullable JsonNode next(BufferedReader lines) {
        try {
            String line = lines.readLine();
            return line == null ? null : Json.MAPPER.readTree(line);
        } catch (IOException e) {
            throw new ApiException(Code.UNAVAILABLE, "The manager stopped sending these logs. Ask again.");
        }
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
