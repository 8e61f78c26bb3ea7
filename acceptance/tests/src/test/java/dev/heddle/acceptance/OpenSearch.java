package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A real OpenSearch server on loopback, from the installation that is on the PATH. */
final class OpenSearch implements AutoCloseable {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    final String url;
    private final Program server;

    static Optional<Path> installed() {
        return Stream.of(System.getenv("PATH").split(":"))
                .map(folder -> Path.of(folder, "opensearch"))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Does not wait for it. */
    OpenSearch(Path parent) throws IOException {
        Path launcher = installed().orElseThrow();
        Path home = launcher.toRealPath().getParent().getParent();
        Path stock = home.resolve("config");
        int port = TestCluster.freePort();
        url = "http://127.0.0.1:" + port;
        Path folder = Files.createDirectory(parent.resolve("opensearch"));
        Path config = Files.createDirectory(folder.resolve("config"));
        // The folder stands in for the installation, in which the server would create folders of its own.
        for (String part : List.of("agent", "bin", "lib", "modules")) {
            Files.createSymbolicLink(folder.resolve(part), home.resolve(part));
        }
        Files.copy(stock.resolve("log4j2.properties"), config.resolve("log4j2.properties"));
        // The other flags write into the installation, or choose a collector.
        Files.write(
                config.resolve("jvm.options"),
                Files.readAllLines(stock.resolve("jvm.options")).stream()
                        .filter(flag -> !flag.matches(".*(logs/|HeapDump|G1).*"))
                        .toList());
        Files.writeString(config.resolve("opensearch.yml"), """
                discovery.type: single-node
                network.host: 127.0.0.1
                http.port: %d
                transport.port: %d
                path.data: %3$s/data
                path.logs: %3$s/logs
                cluster.routing.allocation.disk.threshold_enabled: false
                """.formatted(port, TestCluster.freePort(), folder));
        Map<String, Object> environment = new HashMap<>(Map.of(
                "OPENSEARCH_HOME",
                folder,
                "OPENSEARCH_TMPDIR",
                folder,
                "OPENSEARCH_JAVA_OPTS",
                "-Xms512m -Xmx512m " + Checkout.QUICK_JVM,
                "JAVA_HOME",
                ""));
        // It needs a newer Java than Heddle does. Conda puts one beside it, and the makers' archive has one inside.
        if (Files.exists(launcher.resolveSibling("java"))) {
            environment.put(
                    "JAVA_HOME",
                    launcher.resolveSibling("java").toRealPath().getParent().getParent());
        }
        List<Object> command = new ArrayList<>();
        if (System.getProperty("user.name").equals("root")) {
            // It refuses to run as root.
            Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("rwx--x--x"));
            for (Path own : List.of(folder, config)) {
                Files.setOwner(
                        own, own.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            }
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        command.add(launcher.toRealPath());
        server = Program.start(folder, "opensearch", environment, command);
    }

    void awaitReady() {
        server.awaitOutput("recovered \\[0] indices into cluster_state");
        server.awaitOutput("] started");
    }

    JsonNode get(String route) throws IOException, InterruptedException {
        HttpResponse<String> reply = HTTP.send(
                HttpRequest.newBuilder(URI.create(url + route)).build(), HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return new ObjectMapper().readTree(reply.body());
    }

    @Override
    public void close() {
        server.kill();
    }
}
