package dev.heddle.acceptance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.xml.XmlMapper;
import dev.heddle.api.Json;
import dev.heddle.api.OperatorToken;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Calls one manager's REST API, and notes every field of the replies under a path that is the same on any cluster. */
final class Replies {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final XmlMapper XML = new XmlMapper();

    /** Lists have no fixed order, so their items are sorted by the first of these that they have. */
    private static final String[] IDENTITIES = {
        "id", "containerId", "queueName", "name", "key", "state", "partitionName"
    };

    final Map<String, String> fields = new TreeMap<>();
    private final TestCluster cluster;

    Replies(TestCluster cluster) {
        this.cluster = cluster;
    }

    /** Without noting it. */
    JsonNode peek(String path) throws Exception {
        return Json.MAPPER.readTree(send("GET", path, "", "json").body());
    }

    /** In both formats. */
    void get(String step, String... paths) throws Exception {
        for (String path : paths) {
            note(step, "GET", path, "", "json");
            getXml(step, path);
        }
    }

    void getXml(String step, String path) throws Exception {
        note(step, "GET", path, "", "xml");
    }

    /** Single quotes in the body stand for double ones. */
    JsonNode change(String method, String path, String body) throws Exception {
        return note("change", method, path, body.replace('\'', '"'), "json");
    }

    private JsonNode note(String step, String method, String path, String body, String format) throws Exception {
        HttpResponse<String> reply = send(method, path, body, format);
        String name = plain(String.join(" ", step, method, path, format) + " ");
        boolean isData = reply.body().matches("(?s)[{<].*");
        JsonNode tree =
                !isData ? Json.MAPPER.missingNode() : (format.equals("xml") ? XML : Json.MAPPER).readTree(reply.body());
        fields.put(name + "/status", String.valueOf(reply.statusCode()));
        if (isData && format.equals("xml")) {
            fields.put(name + "/root", reply.body().replaceFirst("(?s)^(?:<\\?.*?\\?>)?<([\\w-]+).*", "$1"));
        }
        flatten(name, tree);
        return tree;
    }

    private void flatten(String path, JsonNode node) {
        if (node.isArray()) {
            int[] index = {0};
            StreamSupport.stream(node.spliterator(), false)
                    .sorted(Comparator.comparing(Replies::identity))
                    .forEach(item -> flatten(path + "[" + index[0]++ + "]", item));
        } else if (node.isObject() && !node.isEmpty()) {
            node.properties().forEach(field -> flatten(path + "/" + field.getKey(), field.getValue()));
        } else if (!node.isMissingNode()) {
            String text = node.asText();
            // Stock computes fractions in single precision.
            fields.put(
                    path,
                    node.getNodeType() + " "
                            + (text.matches("-?\\d+\\.\\d+")
                                    ? String.valueOf(Math.round(10 * node.asDouble()) / 10.0)
                                    : plain(text)));
        }
    }

    private static String identity(JsonNode item) {
        return Stream.of(IDENTITIES)
                .filter(item::has)
                .map(name -> item.get(name).toString())
                .findFirst()
                .orElse(item.asText());
    }

    /** Without what belongs to one start of one cluster: its timestamp, its host's name and its ports. */
    private static String plain(String text) {
        return text.replaceAll("_\\d{13}_", "_T_").replaceAll("(localhost|127\\.0\\.0\\.1)(:\\d+)?", "HOST");
    }

    private HttpResponse<String> send(String method, String path, String body, String format) throws Exception {
        Path data = cluster.folder().resolve("data/manager");
        URI address = cluster.console()
                .resolve("/ws/v1/cluster" + path + (path.contains("?") ? "&" : "?") + "user.name="
                        + System.getProperty("user.name"));
        HttpRequest.Builder request = HttpRequest.newBuilder(address)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .headers("Accept", "application/" + format, "Content-Type", "application/json");
        if (Files.exists(data)) {
            request.header(
                    "Authorization", OperatorToken.find(data).orElseThrow().authorization());
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
