package dev.heddle.fleet.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Values;
import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A question or a request to a service: {@code [METHOD] URL [JSON]}, or else a shell command. */
public record Probe(String name, String text) {
    /** The variable that holds a host's own address, which a URL may use too. */
    public static final String ADDRESS = "HEDDLE_HOST_ADDRESS";

    private static final Pattern HTTP = Pattern.compile("(?s)(?:(GET|PUT|POST|DELETE) +)?(https?://\\S+)(?:\\s+(.*))?");
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_ANSWER_BYTES = 4096;

    public static Optional<Probe> read(Values values, String key) {
        return values.text(key).map(String::strip).map(text -> {
            Matcher http = HTTP.matcher(text);
            if (http.matches()) {
                try {
                    if (uri(http, "localhost").parseServerAuthority().getPort() > 65_535) {
                        throw values.invalid(key, "a port is at most 65535.");
                    }
                } catch (URISyntaxException e) {
                    throw values.invalid(
                            key, "this is not a URL. The only variable that one may hold is $" + ADDRESS + ".");
                }
                if (http.group(3) != null && !"PUT".equals(http.group(1)) && !"POST".equals(http.group(1))) {
                    throw values.invalid(key, "only PUT and POST take a body after the URL.");
                }
            }
            return new Probe(key, text);
        });
    }

    /** The service's answer; empty if nothing listens at the URL. Any other failure throws. */
    public Optional<String> ask(Path folder, Map<String, String> environment) {
        Matcher http = HTTP.matcher(text);
        if (!http.matches()) {
            return Optional.of(Script.shell(name, text, folder, environment, TIMEOUT)
                    .output()
                    .strip());
        }
        try {
            return Optional.of(call(http, requireNonNull(environment.get(ADDRESS))));
        } catch (ConnectException e) {
            return Optional.empty();
        } catch (IOException | URISyntaxException e) {
            throw new FleetException("%s failed: %s".formatted(name, e.getMessage()), e);
        }
    }

    private String call(Matcher http, String address) throws IOException, URISyntaxException {
        HttpURLConnection connection =
                (HttpURLConnection) uri(http, address).toURL().openConnection(Proxy.NO_PROXY);
        try {
            connection.setConnectTimeout((int) TIMEOUT.toMillis());
            connection.setReadTimeout((int) TIMEOUT.toMillis());
            connection.setInstanceFollowRedirects(false);
            connection.setRequestMethod(Objects.requireNonNullElse(http.group(1), "GET"));
            if (connection.getRequestMethod().startsWith("P")) {
                connection.setRequestProperty("Content-Type", "application/json");
                connection.setDoOutput(true);
                connection
                        .getOutputStream()
                        .write(Objects.requireNonNullElse(http.group(3), "").getBytes(UTF_8));
            }
            if (connection.getResponseCode() / 100 != 2) {
                throw new FleetException(
                        "%s was answered with status %d.".formatted(name, connection.getResponseCode()));
            }
            return new String(connection.getInputStream().readNBytes(MAX_ANSWER_BYTES), UTF_8).strip();
        } finally {
            connection.disconnect();
        }
    }

    private static URI uri(Matcher http, String address) throws URISyntaxException {
        return new URI(http.group(2).replace("$" + ADDRESS, address.contains(":") ? "[" + address + "]" : address));
    }
}
