package dev.heddle.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ApiClient;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Encryption;
import dev.heddle.api.Gate;
import dev.heddle.console.request.Doorman;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/**
 * Relays {@code /proxy/APPLICATION/...} to that application's master. A redirect would not do: masters turn away
 * callers other than the manager's host. Their pages are users' content, so they are served from a port of their own,
 * which to a browser is another origin than the console.
 *
 * <p>Only reads are relayed, only for those who may view the application, and no cookie or credential of the caller's
 * passes in either direction. Requests run on the proxy's own threads, so a slow master cannot stall the console.
 */
public final class MasterProxy implements AutoCloseable {
    /** Masters send stray callers to the {@code /redirect} form. */
    private static final Pattern PATH = Pattern.compile("/proxy(?:/redirect)?/([^/]+)(/.*)?");

    private static final List<String> REQUEST_HEADERS = List.of("Accept", "Accept-Language", "User-Agent");
    private static final List<String> RESPONSE_HEADERS =
            List.of("Content-Type", "Content-Disposition", "Cache-Control");
    private static final String RELAYED = "X-Heddle-Relayed";
    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
    private static final int READ_TIMEOUT_MILLIS = 60_000;

    private final WebServer server;

    private MasterProxy(WebServer server) {
        this.server = server;
    }

    /**
     * Starts relaying.
     *
     * @throws IOException if the address cannot be bound
     */
    public static MasterProxy start(InetSocketAddress address, Optional<Encryption> encryption, Gate gate)
            throws IOException {
        Doorman doorman = new Doorman(gate);
        return new MasterProxy(WebServer.start("proxy", address, encryption, routes -> {
            doorman.addTo(routes);
            routes.get("/proxy/*", request -> relay(request, encryption.map(Encryption::client)));
            routes.exception(ApiException.class, (refusal, request) -> {
                doorman.setStatus(request, refusal);
                request.header("X-Content-Type-Options", "nosniff")
                        .contentType("text/plain; charset=utf-8")
                        .result(refusal.body().message() + "\n");
            });
        }));
    }

    public InetSocketAddress address() {
        return server.address();
    }

    @Override
    public void close() {
        server.close();
    }

    /** Answers a request that came to the console. An application with no page to relay has the console's own. */
    void redirect(Context request) {
        ApplicationView application =
                Doorman.cluster(request).application(parse(request).group(1)).application();
        Optional<URI> page = pageOf(application);
        if (page.isEmpty()) {
            request.redirect("/applications/" + application.id());
            return;
        }
        String host = address().getAddress().isAnyLocalAddress()
                ? request.req().getServerName()
                : address().getHostString();
        request.redirect(request.scheme() + "://" + host + ":" + address().getPort() + request.path() + query(request));
    }

    /** Answers a request that came to a router. Masters take callers only from their own cluster's proxy. */
    static void redirectHome(Context request) {
        request.redirect(
                Doorman.clusters(request).orElseThrow().proxyOf(parse(request).group(1))
                        + request.path()
                        + query(request));
    }

    private static void relay(Context request, Optional<SSLContext> tls) {
        Matcher path = parse(request);
        ApplicationView application =
                Doorman.cluster(request).application(path.group(1)).application();
        URI page = pageOf(application)
                .orElseThrow(() -> new ApiException(Code.NOT_FOUND, application.id() + " has no page of its own now."));
        String prefix = "/proxy/" + application.id();
        String rest = path.group(2);
        if (application.state().hasEnded()) {
            request.redirect(page.toASCIIString()); // What the master left behind, such as a history server's page.
        } else if (rest == null) {
            request.redirect(prefix + "/" + query(request)); // Relative links need the slash.
        } else {
            // The proxy's own requests carry this header, so a page that points back here is caught in one round.
            if (request.header(RELAYED) != null) {
                throw new ApiException(
                        Code.BAD_REQUEST, "The page of " + application.id() + " leads back to the proxy.");
            }
            try {
                String target = rest.equals("/") && query(request).isEmpty()
                        ? page.toString()
                        : base(page) + rest + query(request);
                copy(ApiClient.open(new URL(target), tls), request, location -> underPrefix(location, page, prefix));
            } catch (IOException e) {
                throw new ApiException(
                        Code.UNAVAILABLE,
                        "The master of %s does not answer at %s: %s".formatted(application.id(), page, e.getMessage()));
            }
        }
    }

    private static void copy(HttpURLConnection master, Context request, UnaryOperator<String> relocate)
            throws IOException {
        master.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
        master.setReadTimeout(READ_TIMEOUT_MILLIS);

        master.setRequestProperty(RELAYED, "true");
        // MapReduce and Spark apply their own access lists to the user that this names.
        Doorman.visit(request)
                .user()
                .ifPresent(user -> master.setRequestProperty("Cookie", "proxy-user=" + URLEncoder.encode(user, UTF_8)));
        for (String name : REQUEST_HEADERS) {
            Optional.ofNullable(request.header(name)).ifPresent(value -> master.setRequestProperty(name, value));
        }
        int status = master.getResponseCode();
        request.status(status);
        for (String name : RESPONSE_HEADERS) {
            Optional.ofNullable(master.getHeaderField(name)).ifPresent(value -> request.header(name, value));
        }
        String location = master.getHeaderField("Location");
        if (location != null) {
            request.header("Location", relocate.apply(new URL(master.getURL(), location).toString()));
        }
        InputStream body =
                status < HttpURLConnection.HTTP_BAD_REQUEST ? master.getInputStream() : master.getErrorStream();
        if (body != null) {
            // Here, and not as Javalin's result, so that a slow master counts against its reader's allowance for as
            // long as it holds the thread.
            try (body) {
                body.transferTo(request.outputStream());
            }
        }
    }

    /** Keeps the browser on the proxy when a master redirects it to another of its own pages. */
    private static String underPrefix(String location, URI page, String prefix) {
        if (location.startsWith(origin(page) + prefix + "/")) {
            return location.substring(origin(page).length());
        }
        return location.startsWith(base(page) + "/")
                ? prefix + location.substring(base(page).length())
                : location;
    }

    private static String origin(URI page) {
        return page.getScheme() + "://" + page.getRawAuthority();
    }

    private static String base(URI page) {
        return origin(page) + page.getRawPath().replaceFirst("/$", "");
    }

    private static Matcher parse(Context request) {
        Matcher path = PATH.matcher(request.path());
        if (!path.matches()) {
            throw new ApiException(Code.NOT_FOUND, "Name an application: /proxy/APPLICATION/");
        }
        return path;
    }

    static String query(Context request) {
        return request.queryString() == null ? "" : "?" + request.queryString();
    }

    /** The master's page, if it gave a web address. Masters often leave the scheme out. */
    private static Optional<URI> pageOf(ApplicationView application) {
        String given = application.trackingUrl();
        if (given == null || given.equals("N/A")) {
            return Optional.empty();
        }
        try {
            URI page = new URI(given.contains("://") ? given : "http://" + given);
            return Optional.of(page)
                    .filter(uri -> uri.isAbsolute()
                            && uri.getHost() != null
                            && uri.getScheme().matches("https?"));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }
}
