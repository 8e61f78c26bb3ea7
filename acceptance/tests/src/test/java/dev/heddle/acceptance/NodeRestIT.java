package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.Maker.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.acceptance.TestCluster.Maker;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Json;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;

/** The same job on a stock NodeManager and on the agent, and their REST replies field by field. */
@Tag("slow")
class NodeRestIT {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private static final List<String> ROUTES = List.of(
            "",
            "/info",
            "/apps",
            "/apps?state=RUNNING",
            "/apps?state=FINISHED",
            "/apps?state=nonsense",
            "/apps?user=alice",
            "/apps?user=bob",
            "/apps?user=",
            "/apps/APP",
            "/apps/nonsense",
            "/apps/application_1_0001",
            "/containers",
            "/containers/TASK",
            "/containers/nonsense",
            "/containers/container_1_0001_01_000001",
            "/containers/TASK/logs",
            "/containers/nonsense/logs",
            "/auxiliaryservices");

    private static final List<String> TEXT_ROUTES = List.of(
            "/containers/TASK/logs/stdout",
            "/containers/TASK/logs/stdout?size=3",
            "/containers/TASK/logs/stdout?size=-3",
            "/containers/TASK/logs/stdout?format=octet-stream",
            "/containerlogs/TASK/stdout",
            "/containers/TASK/logs/stdout?format=nonsense",
            "/containers/TASK/logs/absent",
            "/containerlogs/nonsense/stdout");

    /** Their values differ from run to run or are prose, so only their types are compared. */
    private static final Set<String> FREE = Set.of("lastNodeUpdateTime", "nmStartupTime", "message");

    /** Each is a row under "Differences from stock" in docs/agent.md. */
    private static final List<String> DIFFERENCES = List.of(
            ".*/totalVmemAllocatedContainersMB only on STOCK",
            ".*/droppedBytes only on HEDDLE",
            ".*/fileId only on HEDDLE",
            "json .* /containerLogsInfo differs: \\[OBJECT], \\[ARRAY, OBJECT]",
            // Stock's launch script writes its progress to prelaunch.out.
            ".*/fileSize differs: \\D*0\\D+0\\D+6\\D+70\\D+0\\D+0\\D+0\\D+6]",
            "json /apps\\?(state=FINISHED|user=bob) /apps/app only on HEDDLE",
            ".* /apps\\?state=nonsense /RemoteException/(exception|javaClassName) differs.*IllegalArgumentException.*");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void theRepliesDifferOnlyAsDocumented() throws Exception {
        Map<String, List<String>> stock = replies(STOCK);
        Map<String, List<String>> heddle = replies(HEDDLE);
        assertThat(heddle).containsEntry("json /containers/TASK /container/state", List.of("STRING RUNNING"));
        assertThat(heddle).containsEntry("xml /apps /apps/app/containerids", List.of("MASTER", "TASK"));

        Set<String> differences = new TreeSet<>();
        Stream.concat(stock.keySet().stream(), heddle.keySet().stream()).forEach(field -> {
            if (!stock.containsKey(field) || !heddle.containsKey(field)) {
                differences.add(field + " only on " + (stock.containsKey(field) ? STOCK : HEDDLE));
            } else if (!stock.get(field).equals(heddle.get(field))) {
                differences.add("%s differs: %s, %s".formatted(field, stock.get(field), heddle.get(field)));
            }
        });
        assertThat(differences)
                .filteredOn(found -> DIFFERENCES.stream().noneMatch(found::matches))
                .isEmpty();
        assertThat(DIFFERENCES).allMatch(known -> differences.stream().anyMatch(found -> found.matches(known)));
    }

    /** Each field's values, under its format, route and path. */
    private Map<String, List<String>> replies(Maker agent) throws Exception {
        Map<String, List<String>> fields = new TreeMap<>();
        try (TestCluster cluster = TestCluster.start(
                Files.createDirectory(folder.resolve(agent.name())),
                Map.of("yarn.nodemanager.log-container-debug-info.enabled", "false"),
                HEDDLE,
                agent)) {
            Program run = cluster.start(
                    "run",
                    Map.of("HADOOP_USER_NAME", "alice"),
                    List.of(Checkout.LAUNCHER, "run", "--", "sh", "-c", "echo hello; exec sleep 600"));
            run.awaitOutput("hello");
            String application = WordCountJob.applicationOf(run);
            List<ContainerView> containers = cluster.containers(application);
            ContainerView task = containers.get(1);
            Map<String, String> names = Map.of(
                    "APP",
                    application,
                    "MASTER",
                    containers.get(0).id(),
                    "TASK",
                    task.id(),
                    "NODE",
                    task.node(),
                    "WEB",
                    task.nodeHttpAddress());
            for (String format : List.of("json", "xml", "text")) {
                for (String route : format.equals("text") ? TEXT_ROUTES : ROUTES) {
                    String address = "http://%s/ws/v1/node%s"
                            .formatted(
                                    task.nodeHttpAddress(),
                                    route.replace("APP", application).replace("TASK", task.id()));
                    flatten(
                            format,
                            address,
                            (path, value) -> fields.computeIfAbsent(
                                            String.join(" ", format, route, path), unused -> new ArrayList<>())
                                    .add(anonymous(value, names)));
                }
            }
            fields.values().forEach(values -> values.sort(null));

            assertThat(cluster.heddle("logs", "--grep", "HELLO", "--file", "stdout", application)
                            .succeeds()
                            .out())
                    .endsWith("/stdout <==\nhello\n");
            if (agent == STOCK) {
                assertThat(ShellIT.shell(cluster, "alice", task.id(), "true").refuses(1))
                        .contains("a stock NodeManager");
            }
        }
        return fields;
    }

    private static String anonymous(String value, Map<String, String> names) {
        String text = value.replaceAll("\\w{3} \\w{3} \\d\\d [\\d:]{8} [+-]\\d{4} \\d{4}", "TIME");
        for (Map.Entry<String, String> name : names.entrySet()) {
            text = text.replace(name.getValue(), name.getKey());
        }
        return text;
    }

    private static void flatten(String format, String address, BiConsumer<String, String> fields) throws Exception {
        HttpResponse<String> reply = HTTP.send(
                HttpRequest.newBuilder(URI.create(address))
                        .header("Accept", format.equals("text") ? "*/*" : "application/" + format)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        fields.accept("status", Integer.toString(reply.statusCode()));
        if (format.equals("text") && reply.statusCode() != 200) {
            return;
        }
        fields.accept(
                "type", reply.headers().firstValue("Content-Type").orElse("").replaceFirst(";.*", ""));
        switch (format) {
            case "json" -> flatten(Json.MAPPER.readTree(reply.body()), "", fields);
            case "xml" ->
                flatten(
                        DocumentBuilderFactory.newInstance()
                                .newDocumentBuilder()
                                .parse(new InputSource(new StringReader(reply.body())))
                                .getDocumentElement(),
                        "",
                        fields);
            default -> fields.accept("body", reply.body().replaceFirst("(End of LogType:stdout\\.).*", "$1"));
        }
    }

    private static void flatten(JsonNode node, String path, BiConsumer<String, String> fields) {
        if (node.isContainerNode()) {
            fields.accept(path, node.getNodeType().name());
            node.properties().forEach(field -> flatten(field.getValue(), path + "/" + field.getKey(), fields));
            if (node.isArray()) {
                node.forEach(item -> flatten(item, path, fields));
            }
        } else {
            fields.accept(path, node.getNodeType() + " " + value(path, node.asText()));
        }
    }

    private static void flatten(Element element, String above, BiConsumer<String, String> fields) {
        String path = above + "/" + element.getTagName();
        fields.accept(path, element.getFirstChild() instanceof Element ? "" : value(path, element.getTextContent()));
        for (Node child = element.getFirstChild(); child instanceof Element next; child = child.getNextSibling()) {
            flatten(next, path, fields);
        }
    }

    private static String value(String path, String text) {
        return FREE.contains(path.substring(path.lastIndexOf('/') + 1)) ? "" : text;
    }
}
