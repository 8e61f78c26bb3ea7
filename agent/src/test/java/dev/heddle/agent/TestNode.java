package dev.heddle.agent;

import static java.util.stream.Collectors.joining;
import static org.apache.commons.text.StringEscapeUtils.escapeXml10;

import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/** A real agent on loopback, with its folders and a {@link ScriptedManager}. Closing it ends all that it started. */
final class TestNode implements AutoCloseable {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    final Path dir;
    final ScriptedManager manager = new ScriptedManager();

    private final Map<String, String> site = new LinkedHashMap<>();
    private final AtomicInteger applications = new AtomicInteger();
    /** In every id. A test in which the kernel's log matters needs ids that no other has had. */
    long clusterTimestamp = 1000;

    /** Of an agent in a process of its own. */
    int heapMb = 64;

    private final List<Process> processes = new ArrayList<>();
    private String tools = System.getenv("PATH");
    private @Nullable Agent agent;

    TestNode(Path dir) throws IOException {
        this.dir = dir.toRealPath();
        // A public resource must be reachable by everyone.
        Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
        set("heddle.data.dir", path("data"));
        set("yarn.resourcemanager.resource-tracker.address", "127.0.0.1:" + manager.port());
        set("yarn.nodemanager.address", "127.0.0.1:0");
        set("yarn.nodemanager.webapp.address", "127.0.0.1:0");
        set("yarn.nodemanager.local-dirs", path("local"));
        set("yarn.nodemanager.log-dirs", path("logs"));
        set("yarn.nodemanager.remote-app-log-dir", path("uploaded"));
        set("yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", 100);
        set("yarn.nodemanager.recovery.supervised", false);
    }

    static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60));
    }

    Path path(String relative) {
        return dir.resolve(relative);
    }

    TestNode set(String key, Object value) {
        site.put(key, value.toString());
        return this;
    }

    /** For an agent in a process of its own. */
    TestNode withTools(Path folder) {
        tools = folder + ":" + tools;
        return this;
    }

    TestNode unset(String key) {
        site.remove(key);
        return this;
    }

    Settings settings() throws IOException {
        Files.writeString(
                path("yarn-site.xml"),
                site.entrySet().stream()
                        .map(entry -> "<property><name>%s</name><value>%s</value></property>"
                                .formatted(entry.getKey(), escapeXml10(entry.getValue())))
                        .collect(joining("\n", "<configuration>\n", "\n</configuration>\n")));
        return Settings.load(dir);
    }

    Configuration hadoop() throws IOException {
        return settings().hadoop();
    }

    /** Starts an agent in this JVM, and does not wait for it to register. */
    Agent launch() throws IOException {
        agent = Agent.start(settings());
        return agent;
    }

    TestNode start() throws IOException {
        int heartbeats = manager.heartbeats.size();
        int registrations = manager.registrations.size();
        launch();
        awaitRegistration(registrations, heartbeats);
        return this;
    }

    void stop() {
        if (agent != null) {
            agent.close();
        }
    }

    Process launchProcess() throws IOException {
        settings();
        Process process = new ProcessBuilder(
                        "env",
                        "PATH=" + tools,
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx" + heapMb + "m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        AgentMain.class.getName(),
                        dir.toString())
                .redirectErrorStream(true)
                .redirectOutput(path("agent.out").toFile())
                .start();
        processes.add(process);
        return process;
    }

    Process startProcess() throws IOException {
        int heartbeats = manager.heartbeats.size();
        int registrations = manager.registrations.size();
        Process process = launchProcess();
        awaitRegistration(registrations, heartbeats);
        return process;
    }

    private void awaitRegistration(int registrations, int heartbeats) {
        eventually()
                .until(() -> manager.registrations.size() > registrations && manager.heartbeats.size() > heartbeats);
    }

    RegisterNodeManagerRequest registration() {
        return manager.registrations.get(manager.registrations.size() - 1);
    }

    NodeId id() {
        return registration().getNodeId();
    }

    Master application(String user) {
        return new Master(this, ApplicationId.newInstance(clusterTimestamp, applications.incrementAndGet()), user);
    }

    Master application() {
        return application("alice");
    }

    /** Waits until the manager hears of the container's end. */
    ContainerStatus end(ContainerId id) {
        return eventually()
                .until(
                        () -> manager.completions.stream()
                                .filter(status -> status.getContainerId().equals(id))
                                .findFirst(),
                        status -> status.isPresent())
                .orElseThrow();
    }

    void finish(Master application) {
        manager.order(reply -> reply.addAllApplicationsToCleanup(List.of(application.id)));
    }

    Path logDir(ContainerId id) {
        return path("logs/" + id.getApplicationAttemptId().getApplicationId() + "/" + id);
    }

    /** Waits for the container to write whole lines to its standard output, and returns them. */
    String output(ContainerId id) {
        return eventually()
                .ignoreExceptions()
                .until(() -> Files.readString(logDir(id).resolve("stdout")), text -> text.endsWith("\n"))
                .strip();
    }

    HttpResponse<String> get(String route) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(uri(route)));
    }

    static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    URI uri(String route) {
        return URI.create("http://127.0.0.1:" + registration().getHttpPort() + route);
    }

    static List<String> names(Path folder) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.map(child -> child.getFileName().toString())
                    .sorted()
                    .toList();
        }
    }

    /** A zombie that nothing reaps has no command, and is as good as gone. */
    static boolean isRunning(String pid) {
        return ProcessHandle.of(Long.parseLong(pid))
                .flatMap(process -> process.info().command())
                .isPresent();
    }

    @Override
    public void close() throws IOException {
        stop();
        processes.forEach(process -> process.destroyForcibly().onExit().join());
        if (Files.isDirectory(path("data/agent/processes"))
                && !names(path("data/agent/processes")).isEmpty()) {
            // Containers were left running, and an agent knows best how to end them.
            set("yarn.nodemanager.recovery.supervised", false).launch().close();
        }
        manager.close();
    }
}
