package dev.heddle.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.OperatorToken;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A real console and proxy on loopback, before a fake cluster. */
abstract class ServedCluster {
    static final InetSocketAddress ANY_PORT = InetSocketAddress.createUnresolved("127.0.0.1", 0);
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    final FakeCluster cluster = new FakeCluster();

    @TempDir
    Path dataDir;

    OperatorToken token;
    MasterProxy proxy;
    Console console;

    @BeforeEach
    void serve() throws IOException {
        token = OperatorToken.issue(dataDir);
        proxy = MasterProxy.start(ANY_PORT, Optional.empty(), new FakeGate(cluster, token));
        console = Console.start(ANY_PORT, Optional.empty(), new FakeGate(cluster, token), proxy, List.of());
    }

    @AfterEach
    void stopServing() {
        console.close();
        proxy.close();
    }

    String onConsole(String path) {
        return "http://127.0.0.1:" + console.address().getPort() + path;
    }

    String onProxy(String path) {
        return "http://127.0.0.1:" + proxy.address().getPort() + path;
    }

    static HttpResponse<String> send(String method, String url, String... headers) throws Exception {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url)).method(method, HttpRequest.BodyPublishers.noBody());
        if (headers.length > 0) {
            request.headers(headers);
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    static HttpResponse<String> get(String url, String... headers) throws Exception {
        return send("GET", url, headers);
    }

    static String location(HttpResponse<String> response) {
        assertThat(response.statusCode()).isEqualTo(302);
        return response.headers().firstValue("Location").orElseThrow();
    }
}
