package dev.heddle.api;

import com.fasterxml.jackson.core.JacksonException;
import dev.heddle.api.ApiClient.Credential;
import dev.heddle.api.ApiClient.Manager;
import dev.heddle.api.ApiException.Code;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * HTTP to whichever of a cluster's managers is active. It holds no connection or thread, and any thread may call it. It uses
 * {@code HttpURLConnection} because {@code HttpClient} takes longer to start than a command to run.
 */
public final class Line {
    public static final Duration USUAL_PATIENCE = Duration.ofSeconds(8);

    /** For a plan, or a search of logs. */
    public static final Duration LONG_PATIENCE = Duration.ofSeconds(90);

    /** Twice the default ZooKeeper session, whose end is what lets a standby take over. */
    public static final Duration LONGEST_ELECTION = Duration.ofSeconds(20);

    private static final String NOT_HEDDLE =
            " is not a Heddle manager. For a stock ResourceManager, use the yarn command.";

    private static final Duration BETWEEN_ROUNDS = Duration.ofMillis(250);

    /**
     * One request.
     *
     * @param target its path and query
     * @param signsIn whether the manager's credentials are shown
     * @param body sent as JSON
     */
    public record Request(
            String method,
            String target,
            boolean signsIn,
            @Nullable Object body,
            Duration patience) {}

    /** Takes a reply that was served. */
    public interface Reader<T> {
        T read(HttpURLConnection reply) throws IOException;
    }

    private final List<Manager> managers;
    private volatile Manager active;

    public Line(List<Manager> managers) {
        this.managers = List.copyOf(managers);
        this.active = managers.get(0);
    }

    /** The one that answered last. */
    Manager active() {
        return active;
    }

    /** Asks each manager in turn, the last active one first. While one is on standby, an election may still end well. */
    public <T> T read(Request request, Reader<T> reader) {
        Instant deadline = Instant.now().plus(LONGEST_ELECTION);
        while (true) {
            List<String> excuses = new ArrayList<>();
            boolean hasStandby = false;
            for (Manager manager : Stream.concat(Stream.of(active), managers.stream())
                    .distinct()
                    .toList()) {
                try {
                    T answer = call(manager, request, reader);
                    active = manager;
                    return answer;
                } catch (IOException e) {
                    excuses.add(silence(manager, e));
                } catch (ApiException e) {
                    if (e.code() != Code.STANDBY) {
                        throw e;
                    }
                    hasStandby = true;
                    excuses.add("The manager at %s is on standby.".formatted(manager.console()));
                }
            }
            if (!hasStandby
                    || Instant.now().isAfter(deadline)
                    || Thread.currentThread().isInterrupted()) {
                excuses.add(
                        hasStandby
                                ? "Check ZooKeeper, or make one active with yarn rmadmin -transitionToActive."
                                : "Start a manager, or check yarn.resourcemanager.webapp.address.");
                throw new ApiException(Code.UNAVAILABLE, String.join(" ", excuses));
            }
            LockSupport.parkNanos(BETWEEN_ROUNDS.toNanos());
        }
    }

    /** Goes only to the manager that answered last. So {@link #read} first, which also reports an absent manager as such. */
    public <T> T change(Request request, Reader<T> reader) {
        Manager manager = active;
        try {
            return call(manager, request, reader);
        } catch (IOException e) {
            throw new ApiException(
                    Code.UNAVAILABLE, silence(manager, e) + " The change may have been made. It is safe to repeat.");
        }
    }

    /** A request that is refused as unauthorised has changed nothing, so it is safe to send again. */
    private static <T> T call(Manager manager, Request request, Reader<T> reader) throws IOException {
        ApiException refusal = null;
        for (Credential credential : request.signsIn() ? manager.credentials() : List.<Credential>of()) {
            try {
                Optional<String> authorization = authorization(credential);
                if (authorization.isPresent()) {
                    return send(manager, request, authorization.get(), reader);
                }
            } catch (ApiException e) {
                if (e.code() != Code.UNAUTHORIZED) {
                    throw e;
                }
                refusal = e;
            }
        }
        if (refusal != null) {
            throw refusal;
        }
        return send(manager, request, null, reader);
    }

    static Optional<String> authorization(Credential credential) {
        try {
            return credential.authorization();
        } catch (IOException e) {
            throw new ApiException(Code.UNAUTHORIZED, String.valueOf(e.getMessage()));
        }
    }

    private static <T> T send(Manager manager, Request request, @Nullable String authorization, Reader<T> reader)
            throws IOException {
        URI console = manager.console();
        HttpURLConnection connection =
                ApiClient.open(console.resolve(request.target()).toURL(), manager.tls());
        connection.setReadTimeout((int) request.patience().toMillis());
        connection.setRequestMethod(request.method());
        if (authorization != null) {
            connection.setRequestProperty("Authorization", authorization);
        }
        if (request.body() != null) {
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setDoOutput(true);
            Json.MAPPER.writeValue(connection.getOutputStream(), request.body());
        }
        int status = connection.getResponseCode();
        try {
            if (status == HttpURLConnection.HTTP_OK) {
                return reader.read(connection);
            }
            try (InputStream body = connection.getErrorStream()) {
                ApiException.Body refusal = body == null ? null : Json.MAPPER.readValue(body, ApiException.Body.class);
                throw refusal == null || refusal.code() == null
                        ? notHeddle(console, status)
                        : new ApiException(refusal.code(), refusal.message());
            }
        } catch (JacksonException e) {
            throw notHeddle(console, status);
        }
    }

    private static String silence(Manager manager, IOException e) {
        if (e instanceof SSLException) {
            return "No secure connection to %s can be made (%s). Check yarn.http.policy, and the trust store in ssl-client.xml."
                    .formatted(manager.console(), e.getMessage());
        }
        return "The manager at %s does not answer (%s)."
                .formatted(manager.console(), e instanceof UnknownHostException ? "unknown host" : e.getMessage());
    }

    /** Whether the refusal is that the server spoke no word of Heddle's. */
    public static boolean isNotHeddle(ApiException refusal) {
        return refusal.code() == Code.UNSUPPORTED
                && String.valueOf(refusal.getMessage()).endsWith(NOT_HEDDLE);
    }

    /** The highest statuses are those of a load balancer that has nothing behind it. */
    private static ApiException notHeddle(URI console, int status) {
        return status >= HttpURLConnection.HTTP_BAD_GATEWAY
                ? new ApiException(
                        Code.UNAVAILABLE, "The server at %s answers only with status %d.".formatted(console, status))
                : new ApiException(Code.UNSUPPORTED, "The server at " + console + NOT_HEDDLE);
    }
}
