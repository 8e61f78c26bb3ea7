package dev.heddle.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.ApiException.Code;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The active manager's {@link Operations}, or a router's, reached through {@code /api/v1}. Any thread may call it. */
public final class ApiClient implements Operations {
    private static final String BEARER = "Bearer ";
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
    private static final String ROOT = "/api/v1/";

    /** A router first has to find the cluster that a change is for. */
    private static final Duration CHANGE_PATIENCE = Duration.ofSeconds(30);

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

    private final Line line;
    private final Map<String, Gap> gaps = new ConcurrentSkipListMap<>();

    public ApiClient(List<Manager> managers) {
        this.line = new Line(managers);
    }

    @Override
    public List<Gap> gaps() {
        return List.copyOf(gaps.values());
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
        connection.setReadTimeout((int) Line.USUAL_PATIENCE.toMillis());
        connection.setInstanceFollowRedirects(false);
        if (connection instanceof HttpsURLConnection secure && tls.isPresent()) {
            secure.setSSLSocketFactory(tls.get().getSocketFactory());
        }
        return connection;
    }

    /** For the active manager's console. It is the plain address for a user whom the browser can sign in by Kerberos. */
    public String signInLink() {
        cluster();
        Manager manager = line.active();
        String authorization = manager.credentials().stream()
                .flatMap(credential -> Line.authorization(credential).stream())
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
        return line.change(
                new Line.Request("POST", ROOT + "plan", true, draft, Line.LONG_PATIENCE),
                reply -> read(reply, new TypeReference<Plan>() {}));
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

    private <T> T get(String path, TypeReference<T> type) {
        return line.read(
                new Line.Request("GET", ROOT + path, true, null, Line.USUAL_PATIENCE), reply -> read(reply, type));
    }

    private <T> T change(String method, String path, TypeReference<T> type) {
        cluster();
        return line.change(
                new Line.Request(method, ROOT + path, true, null, CHANGE_PATIENCE), reply -> read(reply, type));
    }

    private <T> T read(HttpURLConnection reply, TypeReference<T> type) throws IOException {
        try (InputStream body = reply.getInputStream()) {
            if (reply.getHeaderField(Gap.HEADER) == null) {
                return Json.MAPPER.readValue(body, type);
            }
            JsonNode partial = Json.MAPPER.readTree(body);
            for (JsonNode each : partial.path("gaps")) {
                Gap gap = Json.MAPPER.treeToValue(each, Gap.class);
                gaps.put(gap.cluster(), gap);
            }
            return Json.MAPPER.treeToValue(partial, type);
        }
    }
}
