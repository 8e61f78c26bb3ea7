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
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A manager's {@link Operations}, reached through {@code /api/v1}. It holds no connection or thread, and any thread may
 * call it. It uses {@code HttpURLConnection} because {@code HttpClient} takes longer to start than a command to run.
 */
public final class ApiClient implements Operations {
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
    private static final int READ_TIMEOUT_MILLIS = 8_000;

    private final URI console;
    private final Supplier<OperatorToken> token;

    /** The token is asked for only when a change is made, so a reader needs none. */
    public ApiClient(URI console, Supplier<OperatorToken> token) {
        this.console = console;
        this.token = token;
    }

    @Override
    public ClusterView cluster() {
        return get("cluster", new TypeReference<ClusterView>() {});
    }

    @Override
    public Page<ApplicationView> applications(ApplicationFilter filter, PageRequest page) {
        String states = filter.states().stream().map(Enum::name).collect(Collectors.joining(","));
        String query = query(page)
                + parameter("state", states.isEmpty() ? null : states)
                + parameter("user", filter.user())
                + parameter("queue", filter.queue());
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
        return get("nodes/" + URLEncoder.encode(id, UTF_8), new TypeReference<NodeView>() {});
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
    public ApplicationView kill(String applicationId) {
        return call(applicationPath(applicationId) + "/kill", token.get(), new TypeReference<ApplicationView>() {});
    }

    /** Text such as {@code ..} or {@code a/b} names no application, and in a path it would name another route. */
    private static String applicationPath(String id) {
        if (!id.matches("\\w{1,100}")) {
            throw ApiException.noSuchApplication(id);
        }
        return "applications/" + id;
    }

    private static String query(PageRequest page) {
        return "?limit=" + page.limit() + parameter("after", page.after());
    }

    private static String parameter(String name, @Nullable String value) {
        return value == null ? "" : "&" + name + "=" + URLEncoder.encode(value, UTF_8);
    }

    private <T> T get(String path, TypeReference<T> type) {
        return call(path, null, type);
    }

    /** Reads, or with a token makes a change. */
    private <T> T call(String path, @Nullable OperatorToken operator, TypeReference<T> type) {
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    console.resolve("/api/v1/" + path).toURL().openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
            connection.setReadTimeout(READ_TIMEOUT_MILLIS);
            connection.setInstanceFollowRedirects(false);
            if (operator != null) {
                connection.setRequestMethod("POST");
                connection.setRequestProperty("Authorization", operator.authorization());
            }
            boolean served = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream body = served ? connection.getInputStream() : connection.getErrorStream()) {
                if (served) {
                    return Json.MAPPER.readValue(body, type);
                }
                throw body == null ? notHeddle() : refusal(Json.MAPPER.readValue(body, ApiException.Body.class));
            }
        } catch (JacksonException e) {
            throw notHeddle();
        } catch (IOException e) {
            String cause = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
            throw new ApiException(
                    Code.UNAVAILABLE,
                    "The manager at %s does not answer (%s). Start it, or check yarn.resourcemanager.webapp.address."
                            .formatted(console, cause));
        }
    }

    private ApiException refusal(ApiException.Body body) {
        return body.code() == null ? notHeddle() : new ApiException(body.code(), body.message());
    }

    private ApiException notHeddle() {
        return new ApiException(
                Code.INTERNAL,
                "The server at %s is not a Heddle manager. For a stock ResourceManager, use the yarn command."
                        .formatted(console));
    }
}
