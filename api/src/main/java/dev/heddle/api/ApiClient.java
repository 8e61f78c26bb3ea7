package dev.heddle.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.heddle.api.ApiException.Code;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The active manager's {@link Operations}, reached through {@code /api/v1}. It holds no connection or thread, and any thread may
 * call it. It uses {@code HttpURLConnection} because {@code HttpClient} takes longer to start than a command to run.
 */
public final class ApiClient implements Operations {
    private static final String BEARER = "Bearer ";
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
    private static final int READ_TIMEOUT_MILLIS = 8_000;

    private static final int PLAN_TIMEOUT_MILLIS = 90_000;

    /** Twice the default ZooKeeper session, whose end is what lets a standby take over. */
    private static final Duration LONGEST_ELECTION = Duration.ofSeconds(20);

    private static final Duration BETWEEN_ROUNDS = Duration.ofMillis(250);

    /** A way to sign in. */
    public interface Credential {
        /** The {@code Authorization} header for one request, or nothing if this way is not open. */
        Optional<String> authorization() throws IOException;

        /** The operator's token in that data folder, if it can be read. */
        static Credential operatorOf(Supplier<Path> dataDir) {
            return () -> OperatorToken.find(dataDir.get()).map(OperatorToken::authorization);
        }
    }

    /**
     * One of a cluster's managers.
     *
     * @param credentials tried in turn until one is accepted. With none, the caller is anonymous.
     */
    public record Manager(URI console, List<Credential> credentials, Optional<SSLContext> tls) {
        /** Over plain HTTP, as its operator. */
        public Manager(URI console, Path dataDir) {
            this(console, List.of(Credential.operatorOf(() -> dataDir)), Optional.empty());
        }
    }

    private final List<Manager> managers;
    private volatile Manager active;

    public ApiClient(List<Manager> managers) {
        this.managers = List.copyOf(managers);
        this.active = managers.get(0);
    }

    /** Whether the manager with this console serves requests now. */
    public static boolean isActive(URI console, Optional<SSLContext> tls) {
        try {
            HttpURLConnection connection = open(console.resolve("/isActive").toURL(), tls);
            boolean isActive = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
            connection.disconnect();
            return isActive;
        } catch (IOException e) {
            return false;
        }
    }

    /** A connection that goes through no proxy, follows no redirect, and trusts what the site trusts. */
    public static HttpURLConnection open(URL url, Optional<SSLContext> tls) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
        connection.setReadTimeout(READ_TIMEOUT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        if (connection instanceof HttpsURLConnection secure && tls.isPresent()) {
            secure.setSSLSocketFactory(tls.get().getSocketFactory());
        }
        return connection;
    }

    /** For the active manager's console. It is the plain address for a user whom the browser can sign in by Kerberos. */
    public String signInLink() {
        cluster();
        Manager manager = active;
        String authorization = manager.credentials().stream()
                .flatMap(credential -> authorization(credential).stream())
                .findFirst()
                .orElseThrow(
                        () -> new ApiException(
                                Code.UNAUTHORIZED,
                                "There is no token to sign in with. Run this on the manager's machine as the manager's user, who can read its operator.token, or set HEDDLE_TOKEN."));
        // The token is in the fragment, which no request, log or referrer carries.
        return manager.console().resolve("/")
                + (authorization.startsWith(BEARER) ? "#token=" + authorization.substring(BEARER.length()) : "");
    }

    @Override
    public ClusterView cluster() {
        return get("cluster", new TypeReference<ClusterView>() {});
    }

    @Override
    public Page<ApplicationView> applications(ApplicationFilter filter, PageRequest page) {
        String query = query(page)
                + filter.parameters().entrySet().stream()
                        .map(each -> parameter(each.getKey(), each.getValue()))
                        .collect(Collectors.joining());
        return get("applications" + query, new TypeReference<Page<ApplicationView>>() {});
    }

    @Override
    public ApplicationDetail application(String id) {
        return get(applicationPath(id), new TypeReference<ApplicationDetail>() {});
    }

    @Override
    public Page<ContainerView> containers(String applicationId, PageRequest page) {
        return get(
                applicationPath(applicationId) + "/containers" + query(page),
                new TypeReference<Page<ContainerView>>() {});
    }

    @Override
    public Page<NodeView> nodes(PageRequest page) {
        return get("nodes" + query(page), new TypeReference<Page<NodeView>>() {});
    }

    @Override
    public NodeView node(String id) {
        return get(nodePath(id), new TypeReference<NodeView>() {});
    }

    @Override
    public QueueView queues() {
        return get("queues", new TypeReference<QueueView>() {});
    }

    @Override
    public Why why(String applicationId) {
        return get(applicationPath(applicationId) + "/why", new TypeReference<Why>() {});
    }

    @Override
    public Demand demand(String partition) {
        return get("demand?partition=" + URLEncoder.encode(partition, UTF_8), new TypeReference<Demand>() {});
    }

    @Override
    public Usage usage(@Nullable String applicationId, int limit) {
        return get("usage?limit=" + limit + parameter("application", applicationId), new TypeReference<Usage>() {});
    }

    @Override
    public Advice advice(String name, @Nullable String user) {
        return get(
                "advice?name=" + URLEncoder.encode(name, UTF_8) + parameter("user", user),
                new TypeReference<Advice>() {});
    }

    @Override
    public Trace trace(String subject) {
        return get("trace?subject=" + URLEncoder.encode(subject, UTF_8), new TypeReference<Trace>() {});
    }

    @Override
    public Plan plan(QueueDraft draft) {
        cluster();
        Manager manager = active;
        try {
            return call(manager, "POST", "plan", draft, new TypeReference<Plan>() {});
        } catch (IOException e) {
            throw new ApiException(Code.UNAVAILABLE, silence(manager, e));
        }
    }

    @Override
    public ApplicationView kill(String applicationId) {
        return change("POST", applicationPath(applicationId) + "/kill", new TypeReference<ApplicationView>() {});
    }

    @Override
    public NodeView drain(String nodeId, @Nullable Duration timeout) {
        String query = timeout == null ? "" : "?timeoutSeconds=" + timeout.toSeconds();
        return change("POST", nodePath(nodeId) + "/drain" + query, new TypeReference<NodeView>() {});
    }

    @Override
    public NodeView cancelDrain(String nodeId) {
        return change("DELETE", nodePath(nodeId) + "/drain", new TypeReference<NodeView>() {});
    }

    @Override
    public Page<AccessToken> accessTokens(PageRequest page) {
        return get("tokens" + query(page), new TypeReference<Page<AccessToken>>() {});
    }

    @Override
    public AccessToken.Issued issueAccessToken(String name, @Nullable String user, @Nullable Duration life) {
        String query = "?name=" + URLEncoder.encode(name, UTF_8) + parameter("user", user)
                + (life == null ? "" : "&lifeSeconds=" + life.toSeconds());
        return change("POST", "tokens" + query, new TypeReference<AccessToken.Issued>() {});
    }

    @Override
    public AccessToken revokeAccessToken(String id) {
        if (!id.matches("\\p{XDigit}{1,16}")) {
            throw ApiException.noSuchToken();
        }
        return change("DELETE", "tokens/" + id, new TypeReference<AccessToken>() {});
    }

    /** Text such as {@code ..} or {@code a/b} names no application, and in a path it would name another route. */
    private static String applicationPath(String id) {
        if (!id.matches("\\w{1,100}")) {
            throw ApiException.noSuchApplication(id);
        }
        return "applications/" + id;
    }

    private static String nodePath(String id) {
        if (!id.matches("[^/\\s]{1,255}:\\d{1,5}")) {
            throw ApiException.noSuchNode(id);
        }
        return "nodes/" + URLEncoder.encode(id, UTF_8);
    }

    private static String query(PageRequest page) {
        return "?limit=" + page.limit() + parameter("after", page.after());
    }

    private static String parameter(String name, @Nullable String value) {
        return value == null ? "" : "&" + name + "=" + URLEncoder.encode(value, UTF_8);
    }

    /** Asks each manager in turn, the last active one first. While one is on standby, an election may still end well. */
    private <T> T get(String path, TypeReference<T> type) {
        Instant deadline = Instant.now().plus(LONGEST_ELECTION);
        while (true) {
            List<String> excuses = new ArrayList<>();
            boolean hasStandby = false;
            for (Manager manager : Stream.concat(Stream.of(active), managers.stream())
                    .distinct()
                    .toList()) {
                try {
                    T answer = call(manager, "GET", path, null, type);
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

    /** Reads first, so that the change goes to the active manager, and an absent manager is reported as such. */
    private <T> T change(String method, String path, TypeReference<T> type) {
        cluster();
        Manager manager = active;
        try {
            return call(manager, method, path, null, type);
        } catch (IOException e) {
            throw new ApiException(
                    Code.UNAVAILABLE, silence(manager, e) + " The change may have been made. It is safe to repeat.");
        }
    }

    /** A request that is refused as unauthorised has changed nothing, so it is safe to send again. */
    private static <T> T call(
            Manager manager, String method, String path, @Nullable QueueDraft draft, TypeReference<T> type)
            throws IOException {
        ApiException refusal = null;
        for (Credential credential : manager.credentials()) {
            try {
                Optional<String> authorization = authorization(credential);
                if (authorization.isPresent()) {
                    return send(manager, method, path, authorization.get(), draft, type);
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
        return send(manager, method, path, null, draft, type);
    }

    private static Optional<String> authorization(Credential credential) {
        try {
            return credential.authorization();
        } catch (IOException e) {
            throw new ApiException(Code.UNAUTHORIZED, String.valueOf(e.getMessage()));
        }
    }

    private static <T> T send(
            Manager manager,
            String method,
            String path,
            @Nullable String authorization,
            @Nullable QueueDraft draft,
            TypeReference<T> type)
            throws IOException {
        URI console = manager.console();
        HttpURLConnection connection = open(console.resolve("/api/v1/" + path).toURL(), manager.tls());
        connection.setReadTimeout(draft == null ? READ_TIMEOUT_MILLIS : PLAN_TIMEOUT_MILLIS);
        connection.setRequestMethod(method);
        if (authorization != null) {
            connection.setRequestProperty("Authorization", authorization);
        }
        if (draft != null) {
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setDoOutput(true);
            Json.MAPPER.writeValue(connection.getOutputStream(), draft);
        }
        boolean served = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
        try (InputStream body = served ? connection.getInputStream() : connection.getErrorStream()) {
            if (served) {
                return Json.MAPPER.readValue(body, type);
            }
            ApiException.Body refusal = body == null ? null : Json.MAPPER.readValue(body, ApiException.Body.class);
            throw refusal == null || refusal.code() == null
                    ? notHeddle(console)
                    : new ApiException(refusal.code(), refusal.message());
        } catch (JacksonException e) {
            throw notHeddle(console);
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

    private static ApiException notHeddle(URI console) {
        return new ApiException(
                Code.INTERNAL,
                "The server at %s is not a Heddle manager. For a stock ResourceManager, use the yarn command."
                        .formatted(console));
    }
}
