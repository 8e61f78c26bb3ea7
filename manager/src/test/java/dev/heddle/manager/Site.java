package dev.heddle.manager;

import static java.time.Duration.ofSeconds;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.ApiClient;
import dev.heddle.api.Json;
import dev.heddle.api.Operations;
import dev.heddle.api.OperatorToken;
import dev.heddle.api.QueueView;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A real manager in this process, on loopback, and Hadoop's own clients for its ports. */
final class Site implements AutoCloseable {
    static final String OWNER = "ana";
    static final String OPERATOR = System.getProperty("user.name");

    private static final AtomicInteger NEXT_PORT = new AtomicInteger(new Random().nextInt(20_000, 28_000));
    private static final List<String> PORTS =
            List.of("address", "scheduler.address", "resource-tracker.address", "admin.address", "webapp.address");

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    final Path folder;
    final Map<String, String> keys = new TreeMap<>();

    private final String suffix;
    private final List<Object> proxies = new ArrayList<>();
    private Manager manager;

    Site(Path folder, String... settings) throws IOException {
        this(folder, "", addresses(""), settings);
    }

    Site(Path folder, String id, Map<String, String> shared, String... settings) throws IOException {
        this.folder = Files.createDirectories(folder);
        suffix = id.isEmpty() ? "" : "." + id;
        keys.putAll(shared);
        keys.put("heddle.data.dir", folder.resolve("data").toString());
        keys.put("hadoop.security.group.mapping", "org.apache.hadoop.security.NullGroupsMapping");
        // A FakeNode calls only when told to, and must not count as silent meanwhile.
        keys.put("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "60000");
        set(settings);
    }

    static Map<String, String> addresses(String suffix) throws IOException {
        Map<String, String> addresses = new TreeMap<>();
        for (String port : PORTS) {
            addresses.put("yarn.resourcemanager." + port + suffix, "127.0.0.1:" + freePort());
        }
        return addresses;
    }

    /** Never the same one twice, and below the ephemeral range, so that it stays free until it is bound. */
    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (BindException taken) {
            return freePort();
        }
    }

    /** Each is {@code key=value}. */
    Site set(String... settings) throws IOException {
        Stream.of(settings).map(setting -> setting.split("=", 2)).forEach(pair -> keys.put(pair[0], pair[1]));
        Configuration values = new Configuration(false);
        keys.forEach(values::set);
        try (OutputStream out = Files.newOutputStream(folder.resolve("yarn-site.xml"))) {
            values.writeXml(out);
        }
        return this;
    }

    /** Writes a Fair file with these elements. */
    Site queues(String elements) throws IOException {
        Files.writeString(folder.resolve("fair-scheduler.xml"), "<allocations>" + elements + "</allocations>");
        return set("yarn.scheduler.fair.allow-undeclared-pools=false");
    }

    Site start() {
        manager = Manager.start(Settings.load(folder));
        return this;
    }

    void restart() {
        close();
        start();
    }

    ApplicationClientProtocol client() {
        return client(OWNER);
    }

    ApplicationClientProtocol client(String user) {
        return connect(ApplicationClientProtocol.class, "address", UserGroupInformation.createRemoteUser(user));
    }

    ResourceManagerAdministrationProtocol admin(String user) {
        return connect(
                ResourceManagerAdministrationProtocol.class,
                "admin.address",
                UserGroupInformation.createRemoteUser(user));
    }

    Operations operations() {
        return new ApiClient(List.of(new ApiClient.Manager(
                URI.create("http://" + keys.get("yarn.resourcemanager.webapp.address" + suffix)),
                folder.resolve("data/manager" + suffix.replace('.', '-')))));
    }

    /** A read, with no token. Headers are names and values in turn. */
    HttpResponse<String> get(String path, String... headers) throws IOException, InterruptedException {
        return send("GET", path, "", headers);
    }

    JsonNode json(String path) throws IOException, InterruptedException {
        return Json.MAPPER.readTree(get(path).body());
    }

    /** As an operator, with a form, or with JSON in which single quotes stand for double ones, or with XML. */
    HttpResponse<String> change(String method, String path, String body, String... headers)
            throws IOException, InterruptedException {
        String type = body.startsWith("{")
                ? "application/json"
                : body.startsWith("<") ? "application/xml" : "application/x-www-form-urlencoded";
        return send(
                method,
                path,
                body.replace('\'', '"'),
                Stream.concat(
                                Stream.of(headers),
                                Stream.of(
                                        "Content-Type",
                                        type,
                                        "Authorization",
                                        OperatorToken.find(folder.resolve("data/manager"))
                                                .orElseThrow()
                                                .authorization()))
                        .toArray(String[]::new));
    }

    HttpResponse<String> send(String method, String path, String body, String... headers)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create("http://" + keys.get("yarn.resourcemanager.webapp.address" + suffix) + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        return HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    InetSocketAddress address(String port) {
        return NetUtils.createSocketAddr(keys.get("yarn.resourcemanager." + port + suffix));
    }

    <T> T connect(Class<T> protocol, String port, UserGroupInformation user) {
        Configuration hadoop = new Configuration(false);
        hadoop.setInt("ipc.client.connect.max.retries", 0);
        Object proxy = user.doAs(
                (PrivilegedAction<Object>) () -> YarnRPC.create(hadoop).getProxy(protocol, address(port), hadoop));
        proxies.add(proxy);
        return protocol.cast(proxy);
    }

    /** With an unmanaged master. */
    ApplicationSubmissionContext submission(String queue) throws IOException, YarnException {
        ApplicationId id = client().getNewApplication(GetNewApplicationRequest.newInstance())
                .getApplicationId();
        ContainerLaunchContext launch = ContainerLaunchContext.newInstance(
                Map.of(), Map.of("SECRET", "open sesame"), List.of(), null, null, Map.of());
        return ApplicationSubmissionContext.newInstance(
                id, "job", queue, null, launch, true, true, 1, Resource.newInstance(1024, 1));
    }

    ApplicationId submit(ApplicationSubmissionContext submission) throws IOException, YarnException {
        client().submitApplication(SubmitApplicationRequest.newInstance(submission));
        return submission.getApplicationId();
    }

    ApplicationId submit(String queue) throws IOException, YarnException {
        return submit(submission(queue));
    }

    ApplicationReport report(ApplicationId id) throws IOException, YarnException {
        return client().getApplicationReport(GetApplicationReportRequest.newInstance(id))
                .getApplicationReport();
    }

    List<String> leaves() {
        return operations().queues().children().stream().map(QueueView::path).toList();
    }

    static ConditionFactory eventually() {
        return Awaitility.await().atMost(ofSeconds(60)).ignoreExceptions();
    }

    @Override
    public void close() {
        proxies.forEach(RPC::stopProxy);
        proxies.clear();
        if (manager != null) {
            manager.close();
        }
    }
}
