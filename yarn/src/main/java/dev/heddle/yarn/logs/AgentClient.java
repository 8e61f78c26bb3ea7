package dev.heddle.yarn.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.heddle.yarn.security.Pass;
import dev.heddle.yarn.security.Spnego;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocketFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * One reader's way to agents' HTTP ports, for one application. Heddle's agents take the manager's pass. An agent that asks for
 * Kerberos all the same, as a stock one does, gets this process's own ticket. For one thread.
 */
public final class AgentClient {
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
    private static final int READ_TIMEOUT_MILLIS = 15_000;
    private static final int MAX_REFUSAL_BYTES = 4_096;
    private static final Duration PASS_KEPT = Duration.ofMinutes(1);

    /** One for all requests, or no connection would be used twice. */
    private final Optional<SSLSocketFactory> tls;

    private final String user;
    private final Supplier<Optional<String>> passes;
    private final Set<String> wantKerberos = new HashSet<>();

    /** For each agent that has refused a pass: how many it has. A borrowed container's agent takes only its own manager's. */
    private final Map<String, Integer> passedOver = new HashMap<>();

    private boolean needsPass;
    private List<String> held = List.of();
    private Instant nextPass = Instant.MIN;

    /**
     * Opens no connection yet.
     *
     * @param tls present where agents serve HTTPS
     * @param user who reads, for an agent that believes {@code user.name}
     * @param passes asks the manager, which may offer none
     */
    public AgentClient(Configuration hadoop, Optional<SSLContext> tls, String user, Supplier<Optional<String>> passes) {
        this.tls = tls.map(SSLContext::getSocketFactory);
        this.user = user;
        this.passes = passes;
        needsPass = UserGroupInformation.isSecurityEnabled() || YarnConfiguration.isAclEnabled(hadoop);
    }

    /**
     * The body of a reply.
     *
     * @param route ends in a query
     * @throws FileNotFoundException if the agent has no such thing
     * @throws AccessControlException if the agent refuses this reader, or cannot be trusted
     */
    InputStream get(String agent, String route, String type) throws IOException {
        HttpURLConnection reply = send(agent, route, type);
        if (needsPass ? isForbidden(reply) && passedOver.putIfAbsent(agent, 0) == null : isRefused(reply)) {
            // The application may have begun to borrow since the manager was last asked.
            needsPass = true;
            nextPass = Instant.MIN;
            reply.disconnect();
            reply = send(agent, route, type);
        }
        for (int tried = 1; tried < held.size() && isForbidden(reply); tried++) {
            passedOver.merge(agent, 1, Integer::sum);
            reply.disconnect();
            reply = send(agent, route, type);
        }
        if (reply.getResponseCode() == HttpURLConnection.HTTP_UNAUTHORIZED
                && Spnego.SCHEME.equalsIgnoreCase(reply.getHeaderField("WWW-Authenticate"))
                && wantKerberos.add(agent)) {
            reply.disconnect();
            reply = send(agent, route, type);
        }
        int status = reply.getResponseCode();
        if (status == HttpURLConnection.HTTP_OK) {
            return reply.getInputStream();
        }
        try {
            if (isRefused(reply)) {
                nextPass = Instant.MIN;
                throw new AccessControlException("The agent at %s refuses: %s".formatted(agent, reason(reply)));
            }
            // Asked to list a container that it does not know, stock fails or redirects to a log server.
            throw status == HttpURLConnection.HTTP_UNAVAILABLE && type.startsWith("text/")
                    ? new IOException(agent + " is busy")
                    : new FileNotFoundException(reply.getURL().toString());
        } finally {
            reply.disconnect();
        }
    }

    private HttpURLConnection send(String agent, String route, String type) throws IOException {
        URL url = new URL("%s://%s%s&user.name=%s"
                .formatted(tls.isPresent() ? "https" : "http", agent, route, URLEncoder.encode(user, UTF_8)));
        HttpURLConnection request = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        tls.ifPresent(sockets -> ((HttpsURLConnection) request).setSSLSocketFactory(sockets));
        request.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
        request.setReadTimeout(READ_TIMEOUT_MILLIS);
        request.setInstanceFollowRedirects(false);
        request.setRequestProperty("Accept", type);
        if (wantKerberos.contains(agent)) {
            request.setRequestProperty("Authorization", ticketFor(url));
        }
        passFor(agent).ifPresent(text -> request.setRequestProperty(Pass.HEADER, text));
        try {
            request.getResponseCode();
        } catch (SSLHandshakeException e) {
            throw new AccessControlException(
                    "The agent at %s cannot be trusted (%s). Check ssl-client.xml, and its certificate."
                            .formatted(agent, ExceptionUtils.getRootCause(e).getMessage()));
        }
        return request;
    }

    private static String ticketFor(URL url) throws AccessControlException {
        try {
            return Spnego.authorization(url.getHost());
        } catch (IOException e) {
            throw new AccessControlException(e.getMessage());
        }
    }

    /** The last ones serve on while the manager is away. */
    private Optional<String> passFor(String agent) {
        if (needsPass && Instant.now().isAfter(nextPass)) {
            held = passes.get()
                    .map(fresh -> List.of(fresh.split(Pass.SEPARATOR)))
                    .orElse(held);
            nextPass = Instant.now().plus(PASS_KEPT);
        }
        return held.isEmpty()
                ? Optional.empty()
                : Optional.of(held.get(passedOver.getOrDefault(agent, 0) % held.size()));
    }

    private static boolean isForbidden(HttpURLConnection reply) throws IOException {
        return reply.getResponseCode() == HttpURLConnection.HTTP_FORBIDDEN;
    }

    private static boolean isRefused(HttpURLConnection reply) throws IOException {
        return reply.getResponseCode() == HttpURLConnection.HTTP_UNAUTHORIZED || isForbidden(reply);
    }

    /** Both kinds of agent give it as a RemoteException, except stock's filter, which sends a page. */
    private static String reason(HttpURLConnection reply) throws IOException {
        String status = "status " + reply.getResponseCode() + ".";
        try (InputStream body = reply.getErrorStream()) {
            return body == null
                    ? status
                    : new ObjectMapper()
                            .readTree(body.readNBytes(MAX_REFUSAL_BYTES))
                            .at("/RemoteException/message")
                            .asText(status);
        } catch (IOException notJson) {
            return status;
        }
    }
}
