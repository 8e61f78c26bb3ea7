package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import dev.heddle.api.OperatorToken;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;

/** Somebody who calls a web port. */
record WebCaller(URI console, Callable<Map<String, String>> headers) {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    /** What came back. */
    record Reply(int status, String body, HttpHeaders headers) {
        JsonNode json() throws IOException {
            assertThat(status).as(body).isBetween(200, 202);
            return Json.MAPPER.readTree(body);
        }

        String refusal(int expected) {
            assertThat(status).as(body).isEqualTo(expected);
            return body;
        }
    }

    static WebCaller anonymous(TestCluster cluster) {
        return new WebCaller(cluster.console(), Map::of);
    }

    static WebCaller operatorOfRouter(TestCluster router) {
        Path folder = router.folder().resolve("data/router-" + router.console().getPort());
        return new WebCaller(
                router.console(),
                () -> Map.of(
                        "Authorization",
                        OperatorToken.find(folder).orElseThrow().authorization()));
    }

    Reply get(String path) throws Exception {
        return send("GET", path, "");
    }

    /** In a body of JSON, single quotes stand for double ones. */
    Reply send(String method, String path, String body) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(console.resolve(path))
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .header(
                        "Content-Type",
                        body.startsWith("{") ? "application/json" : "application/x-www-form-urlencoded");
        headers.call().forEach(request::header);
        HttpResponse<String> reply = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        return new Reply(reply.statusCode(), reply.body(), reply.headers());
    }

    /** Through YARN's REST API. Returns its id. */
    String submit(String query, String fields) throws Exception {
        String id = send("POST", "/ws/v1/cluster/apps/new-application", "")
                .json()
                .path("application-id")
                .asText();
        Reply reply = send(
                "POST",
                "/ws/v1/cluster/apps" + query,
                "{'application-id': '%s', 'queue': 'default', %s}".formatted(id, fields));
        assertThat(reply.status()).as(reply.body()).isEqualTo(202);
        return id;
    }
}
