package dev.heddle.console;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Operations;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Relays {@code /proxy/APPLICATION/...} to that application's master. A redirect would not do: masters turn away
 * callers other than the manager's host. Their pages are users' content, so they are served from a port of their own,
 * which to a browser is another origin than the console. Only reads are relayed, and no cookie or credential passes
 * in either direction. Requests run on the proxy's own threads, so a slow master cannot stall the console.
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
    public static MasterProxy start(InetSocketAddress address, Operations operations) throws IOException {
        return new MasterProxy(WebServer.start("proxy", address, routes -> {
            routes.get("/proxy/*", request -> relay(request, operations));
            routes.exception(
                    ApiException.class,
                    (refusal, request) -> request.status(refusal.code().status())
                            .header("X-Content-Type-Options", "nosniff")
                            .contentType("text/plain; charset=utf-8")
                            .result(refusal.body().message() + "\n"));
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
    void redirect(Context request, Operations operations) {
        ApplicationView application =
                operations.application(parse(request).group(1)).application();
        Optional<URI> page = pageOf(application);
        if (page.isEmpty()) {
            request.redirect("/applications/" + application.id());
            return;
        }
        String host = address().getAddress().isAnyLocalAddress()
                ? request.req().getServerName()
                : address().getHostString();
        request.redirect("http://" + host + ":" + address().getPort() + request.path() + query(request));
    }

    private static void relay(Context request, Operations operations) {
        Matcher path = parse(request);
        ApplicationView application = operations.application(path.group(1)).application();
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
                copy(new URL(target), request, location -> underPrefix(location, page, prefix));
            } catch (IOException e) {
                throw new ApiException(
                        Code.UNAVAILABLE,
                        "The master of %s does not answer at %s: %s".formatted(application.id(), page, e.getMessage()));
            }
        }
    }

    private static void copy(URL target, Context request, UnaryOperator<String> relocate) throws IOException {
        HttpURLConnection master = (HttpURLConnection) target.openConnection(Proxy.NO_PROXY);
        master.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
        master.setReadTimeout(READ_TIMEOUT_MILLIS);
        master.setInstanceFollowRedirects(false);
        master.setRequestProperty(RELAYED, "true");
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
            request.header("Location", relocate.apply(new URL(target, location).toString()));
        }
        InputStream body =
                status < HttpURLConnection.HTTP_BAD_REQUEST ? master.getInputStream() : master.getErrorStream();
        if (body != null) {
            request.result(body);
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
                    .filter(uri -> uri.getHost() != null && uri.getScheme().matches("https?"));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }
}
