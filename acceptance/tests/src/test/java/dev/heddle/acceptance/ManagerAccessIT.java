package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import dev.heddle.manager.Manager;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Spnego;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.TextFormat;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every RPC call and route of a manager under Kerberos, SPNEGO and TLS, made as five callers. The answers are in {@code manager-access.txt}. */
class ManagerAccessIT {
    private static final String NOBODY = "nobody";
    private static final String STRANGER = "carol";
    private static final String VIEWER = "bob";
    private static final String OWNER = "alice";
    private static final List<String> CALLERS = List.of(NOBODY, STRANGER, VIEWER, OWNER, "admin");
    private static final String SECRET = "open-sesame";

    /** What only a viewer may learn of the standing job: its container, or that it has an attempt. */
    private static final Pattern INSIDE = Pattern.compile("container_\\w*\\d_0+1|attemptId: 1\\b|\"id\":\"alice\"");

    private static final Pattern DENIAL = Pattern.compile(
            "may not|not an administrator|not a node|cannot authenticate via|is not authorized|Only (its|the owner)");
    private static final Map<String, String> PORTS = Map.of(
            "ApplicationMasterProtocolPB", "scheduler.address",
            "ResourceTrackerPB", "resource-tracker.address",
            "UsageProtocol", "resource-tracker.address",
            "ResourceManagerAdministrationProtocolPB", "admin.address",
            "HAServiceProtocolPB", "admin.address");

    /** Heddle's own protocols travel on the connections of YARN's. */
    private static final Map<String, String> CARRIERS = Map.of(
            "ShellProtocol",
            "ApplicationClientProtocolPB",
            "PassProtocol",
            "ApplicationClientProtocolPB",
            "MasterPasswordProtocol",
            "ApplicationClientProtocolPB",
            "LoanProtocol",
            "ApplicationClientProtocolPB",
            "UsageProtocol",
            "ResourceTrackerPB");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static final Map<String, UserGroupInformation> USERS = new HashMap<>();
    static final Map<String, Class<?>> PROTOCOLS = new HashMap<>();
    static final Set<String> SERVED = new TreeSet<>();

    static Program zooKeeper;
    static Certificate certificate;
    static TestCluster cluster;
    static Program manager;
    static HttpClient http;
    static String console;
    static String proxy;
    static String job;
    static String container;
    static String node;

    record Row(String call, List<String> answers, String request) {
        @Override
        public String toString() {
            return call;
        }
    }

    @BeforeAll
    static void start() throws Exception {
        int zooKeeperPort = TestCluster.freePort();
        zooKeeper = ZooKeeper.start(folder, zooKeeperPort);
        learnWhatIsServed("127.0.0.1:" + zooKeeperPort);

        certificate = Certificate.make(folder, "-1H");
        http = HttpClient.newBuilder().sslContext(certificate.trusted()).build();
        Map<String, String> keys = new HashMap<>(TestCluster.pair("127.0.0.1:" + zooKeeperPort));
        keys.putAll(certificate.keys(Certificate.PASSWORD));
        for (String id : List.of("rm1", "rm2")) {
            keys.put("yarn.resourcemanager.webapp.https.address." + id, "localhost:" + TestCluster.freePort());
        }
        keys.put("heddle.proxy.address.rm1", "localhost:" + TestCluster.freePort());
        keys.put("yarn.nodemanager.webapp.https.address", "127.0.0.1:0");
        keys.put("yarn.scheduler.capacity.root.acl_administer_queue", "admin");
        keys.put("yarn.scheduler.capacity.root.acl_submit_applications", " staff");
        keys.put("hadoop.security.service.user.name.key", Kdc.principal("rm"));
        cluster = TestCluster.kerberised(Files.createDirectory(folder.resolve("cluster")), keys);
        console = "https://" + cluster.key("yarn.resourcemanager.webapp.https.address.rm1");
        proxy = "https://" + cluster.key("heddle.proxy.address.rm1");
        for (String user : CALLERS) {
            USERS.put(
                    user,
                    user.equals(NOBODY)
                            ? UserGroupInformation.createRemoteUser(OWNER)
                            : cluster.kdc().logIn(user));
        }
        manager = cluster.startManager("rm1");
        node = cluster.startNode(Map.of()).id();
        job = submit("""
                "resource": {"memory": 256, "vCores": 1}""");
        eventually().ignoreExceptions().until(() -> {
            container = json("/api/v1/applications/" + job + "/containers")
                    .at("/items/0/id")
                    .asText();
            return send(OWNER, "GET", console + "/api/v1/applications/" + job + "/logs", "")
                    .body()
                    .contains("begun");
        });
    }

    /** From a manager in this process, since one outside it has no reason to tell. */
    private static void learnWhatIsServed(String ensemble) throws IOException {
        Map<String, String> keys = new HashMap<>(TestCluster.pair(ensemble));
        keys.putAll(Map.of("yarn.resourcemanager.ha.id", "rm1", "yarn.resourcemanager.cluster-id", "other"));
        try (TestCluster other = new TestCluster(folder.resolve("other"), keys);
                Manager own = Manager.start(Settings.load(other.conf()))) {
            eventually()
                    .until(() -> own.protocols().stream()
                            .anyMatch(type -> type.getSimpleName().equals("ResourceTrackerPB")));
            SERVED.addAll(own.routes());
            for (Class<?> protocol : own.protocols()) {
                PROTOCOLS.put(protocol.getSimpleName(), protocol);
                callsOf(protocol).forEach(call -> SERVED.add(protocol.getSimpleName() + " " + call.getName()));
            }
        }
    }

    private static Stream<Method> callsOf(Class<?> protocol) {
        return Stream.of(protocol.getMethods())
                .filter(method -> Message.class.isAssignableFrom(method.getReturnType()));
    }

    @AfterAll
    static void stop() throws Exception {
        if (cluster != null) {
            cluster.close();
            Program.killIn(work -> work.startsWith(folder));
        }
        zooKeeper.close();
    }

    static List<Row> rows() throws IOException {
        try (InputStream table = ManagerAccessIT.class.getResourceAsStream("manager-access.txt")) {
            return new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> line.split("\\s*\\|\\s*", -1))
                    .map(cells -> new Row(cells[1], List.of(cells[0].split("\\s+")), cells.length > 2 ? cells[2] : ""))
                    .toList();
        }
    }

    @Test
    void everyCallAndRouteHasARow() throws IOException {
        assertThat(rows().stream().map(Row::call).filter(call -> !call.startsWith("PROXY")))
                .containsExactlyInAnyOrderElementsOf(SERVED);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rows")
    void eachCallerGetsItsAnswer(Row row) throws Exception {
        String[] call = row.call().split(" ");
        Map<String, String> replies = new LinkedHashMap<>();
        List<String> answers = new ArrayList<>();
        for (String caller : CALLERS) {
            String[] reply = PROTOCOLS.containsKey(call[0])
                    ? rpc(caller, call[0], call[1], row.request())
                    : route(caller, call[0], call[1], row.request());
            answers.add(reply[0]);
            replies.put(caller, reply[1].substring(0, Math.min(reply[1].length(), 300)));
            assertThat(reply[1]).as("the reply to " + caller).doesNotContain(SECRET);
        }
        assertThat(answers).as("%s", replies).isEqualTo(row.answers());
    }

    @Test
    void commandsSignInWithATicketOrAnAccessToken() throws Exception {
        assertThat(cluster.actAs(VIEWER).heddle("app", job).succeeds().out()).contains(container);
        String token =
                cluster.heddle("token", "create", "nightly").succeeds().out().strip();
        assertThat(cluster.heddle("kill", job).refuses(1)).contains("bob may not change");
        // With an agent's files, which do not lead to the operator's token.
        assertThat(cluster.actAsNobody()
                        .heddle("apps", "--conf", cluster.folder().resolve("node-1/conf"))
                        .refuses(1))
                .contains("kinit");

        List<?> why = List.of(Checkout.LAUNCHER, "app", job);
        assertThat(cluster.start("app", Map.of("HEDDLE_TOKEN", token), why)
                        .succeeds()
                        .out())
                .contains(container);
        assertThat(send("admin", "DELETE", console + "/api/v1/tokens/" + token.split("_")[1], "")
                        .statusCode())
                .isEqualTo(200);
        assertThat(cluster.actAs(OWNER)
                        .start("app", Map.of("HEDDLE_TOKEN", token), why)
                        .refuses(1))
                .as("it does not fall back on the ticket")
                .contains("revoked");

        assertThat(manager.err() + Files.readString(cluster.folder().resolve("data/manager-rm1/audit/audit.log")))
                .contains("\"user\":\"bob\",\"proof\":\"kerberos\"")
                .doesNotContain(token, SECRET, Certificate.PASSWORD);
    }

    @Test
    void hadoopsClientSignsInOnceAndIsKnownByItsCookie() throws Exception {
        var sockets = certificate.trusted().getSocketFactory();
        AuthenticatedURL client = new AuthenticatedURL(null, connection -> {
            ((HttpsURLConnection) connection).setSSLSocketFactory(sockets);
            return connection;
        });
        AuthenticatedURL.Token cookie = new AuthenticatedURL.Token();
        var address = URI.create(console + "/ws/v1/cluster/apps/" + job + "/appattempts")
                .toURL();
        USERS.get(VIEWER)
                .doAs((PrivilegedExceptionAction<HttpURLConnection>) () -> client.openConnection(address, cookie));

        assertThat(client.openConnection(address, cookie).getInputStream())
                .asString(UTF_8)
                .contains(container);
        HttpURLConnection more = client.openConnection(
                URI.create(console + "/api/v1/tokens?name=more").toURL(), cookie);
        more.setRequestMethod("POST");
        assertThat(more.getResponseCode()).as("a cookie makes no access token").isEqualTo(403);
    }

    @Test
    void aTicketWorksOnceAndPlainHttpNever() throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(console + "/api/v1/cluster"))
                .header("Authorization", authorization(OWNER))
                .build();

        assertThat(http.send(request, HttpResponse.BodyHandlers.ofString()).statusCode())
                .isEqualTo(200);
        assertThat(http.send(request, HttpResponse.BodyHandlers.ofString()).body())
                .contains("replay");
        assertThatThrownBy(() -> send(OWNER, "GET", console.replace("https", "http") + "/health", ""))
                .isInstanceOf(IOException.class);
    }

    @Test
    void aCertificateThatCannotServeStopsTheManager() throws Exception {
        Map<String, String> expired =
                new HashMap<>(Certificate.make(folder, "-2d").keys(Certificate.PASSWORD));
        expired.put("yarn.resourcemanager.ha.id", "rm2");
        assertThat(cluster.daemon("manager", expired).refuses(1)).contains("CN=localhost expired at", "Renew it");

        expired.putAll(certificate.keys("mistyped"));
        assertThat(cluster.daemon("manager", expired).refuses(1))
                .contains("password was incorrect")
                .doesNotContain("mistyped");
    }

    /** As the owner, with the viewer on its view list. */
    private static String submit(String master) throws Exception {
        String id = newId();
        assertThat(send(OWNER, "POST", console + "/ws/v1/cluster/apps", """
                {"application-id": "%s", "application-name": "table", "queue": "default", %s, "am-container-spec": {
                  "commands": {"command": "echo begun > <LOG_DIR>/stdout; exec sleep 3000"},
                  "environment": {"entry": {"key": "PASSWORD", "value": "%s"}},
                  "application-acls": {"entry": {"key": "VIEW_APP", "value": "bob"}}}}
                """.formatted(id, master, SECRET))
                        .statusCode())
                .isEqualTo(202);
        return id;
    }

    private static String newId() throws Exception {
        return Json.MAPPER
                .readTree(send(OWNER, "POST", console + "/ws/v1/cluster/apps/new-application", "")
                        .body())
                .path("application-id")
                .asText();
    }

    private static JsonNode json(String path) throws Exception {
        return Json.MAPPER.readTree(send(OWNER, "GET", console + path, "").body());
    }

    /** Replaces each {@code $NAME}. One in capitals is an id as text, and one in small letters the same as a record. */
    private static String filled(String text) throws Exception {
        Matcher name = Pattern.compile("\\$([A-Za-z]+)").matcher(text);
        StringBuilder filled = new StringBuilder();
        while (name.find()) {
            String value = switch (name.group(1).toUpperCase(Locale.ROOT)) {
                case "JOB" -> job;
                case "SPARE" -> submit("\"unmanaged-AM\": true");
                case "NEW" -> newId();
                case "ATTEMPT" -> job.replace("application", "appattempt") + "_000001";
                case "CONTAINER" -> container;
                case "MEASURED" -> {
                    eventually().until(() -> json("/api/v1/advice?name=" + job).has("runs"));
                    yield job;
                }
                case "NODE" -> node;
                case "VERSION" ->
                    json("/ws/v1/cluster/scheduler-conf/version")
                            .at("/configversion/versionID")
                            .asText();
                case "QUEUES" ->
                    URLEncoder.encode(Files.readString(cluster.conf().resolve("capacity-scheduler.xml")), UTF_8);
                case "TOKEN" ->
                    Json.MAPPER
                            .readTree(send(OWNER, "POST", console + "/api/v1/tokens?name=spare", "")
                                    .body())
                            .at("/token/id")
                            .asText();
                case "DELEGATION" ->
                    rpc(OWNER, "ApplicationClientProtocolPB", "getDelegationToken", "renewer: 'alice'")[1];
                default -> throw new IllegalArgumentException(name.group());
            };
            name.appendReplacement(
                    filled,
                    Matcher.quoteReplacement(Character.isLowerCase(name.group(1).charAt(0)) ? asRecord(value) : value));
        }
        return name.appendTail(filled).toString();
    }

    private static String asRecord(String id) {
        String[] parts = id.replaceFirst("_e\\d+", "").split("_");
        String application = "{cluster_timestamp: %s id: %d}".formatted(parts[1], Integer.parseInt(parts[2]));
        String attempt = "{application_id %s attemptId: 1}".formatted(application);
        return switch (parts[0]) {
            case "application" -> application;
            case "appattempt" -> attempt;
            default ->
                "{app_attempt_id %s id: %d}"
                        .formatted(attempt, ContainerId.fromString(id).getContainerId());
        };
    }

    /** The answer in the table's words, and the reply in full. */
    private static String[] rpc(String caller, String protocolName, String name, String request) throws Exception {
        Class<?> protocol = PROTOCOLS.get(protocolName);
        Method call = callsOf(protocol)
                .filter(method -> method.getName().equals(name))
                .findAny()
                .orElseThrow();
        Message.Builder message = (Message.Builder)
                call.getParameterTypes()[1].getMethod("newBuilder").invoke(null);
        TextFormat.merge(filled(request), message);
        Configuration hadoop = cluster.hadoop();
        RPC.setProtocolEngine(hadoop, protocol, ProtobufRpcEngine2.class);
        var address = NetUtils.createSocketAddr(
                cluster.key("yarn.resourcemanager." + PORTS.getOrDefault(protocolName, "address") + ".rm1"));
        Class<?> carrier = PROTOCOLS.get(CARRIERS.getOrDefault(protocolName, protocolName));
        RPC.setProtocolEngine(hadoop, carrier, ProtobufRpcEngine2.class);
        var sockets = NetUtils.getDefaultSocketFactory(hadoop);
        var connection =
                RPC.getConnectionIdForProxy(RPC.getProxy(carrier, 1, address, USERS.get(caller), hadoop, sockets));
        Object port =
                RPC.getProtocolProxy(protocol, 1, connection, hadoop, sockets).getProxy();
        try {
            String reply = call.invoke(port, null, message.build()).toString();
            // A lender refuses each order by itself, inside a reply.
            boolean denied =
                    protocolName.equals("LoanProtocol") && DENIAL.matcher(reply).find();
            return new String[] {denied ? "no" : INSIDE.matcher(reply).find() ? "yes+" : "yes", reply};
        } catch (InvocationTargetException e) {
            String cause = ExceptionUtils.getRootCauseMessage(e);
            return new String[] {
                DENIAL.matcher(cause).find() ? "no" : cause.contains("does not support") ? "n/a" : "error", cause
            };
        }
    }

    /** The request is a value for the path's id, a query, and a body, each optional. */
    private static String[] route(String caller, String method, String pattern, String request) throws Exception {
        Matcher parts = Pattern.compile("(?:=(\\S+))? ?(\\?\\S+)? ?(.*)").matcher(request);
        assertThat(parts.matches()).isTrue();
        String path = filled(pattern.replace("{attempt}", "$ATTEMPT")
                        .replace("{container}", "$CONTAINER")
                        .replace("{type}", "LIFETIME")
                        .replaceFirst(
                                "\\{\\w+}|\\*",
                                Matcher.quoteReplacement(parts.group(1) == null ? "$JOB" : parts.group(1)))
                        .replace("*", "x")
                + (parts.group(2) == null ? "" : parts.group(2)));
        if (method.equals("WEBSOCKET")) {
            return shell(caller);
        }
        HttpResponse<String> reply = method.equals("PROXY")
                ? send(caller, "GET", proxy + path, "")
                : send(caller, method, console + path, filled(parts.group(3)).replace('\'', '"'));
        return new String[] {
            reply.statusCode()
                    + (reply.statusCode() == 200 && INSIDE.matcher(reply.body()).find() ? "+" : ""),
            reply.body().replaceFirst("(?s)^.*<main", "")
        };
    }

    /** With the address that the caller can get, or else with a guess. */
    private static String[] shell(String caller) throws Exception {
        HttpResponse<String> offer = send(caller, "POST", console + "/containers/" + container + "/shell", "");
        CompletableFuture<String[]> heard = new CompletableFuture<>();
        WebSocket socket = http.newWebSocketBuilder()
                .buildAsync(
                        URI.create(console.replace("https", "wss")
                                + (offer.statusCode() == 200 ? offer.body() : "/shells/guess")),
                        new WebSocket.Listener() {
                            @Override
                            public CompletionStage<?> onBinary(WebSocket shell, ByteBuffer prompt, boolean last) {
                                heard.complete(new String[] {"yes", ""});
                                return null;
                            }

                            @Override
                            public CompletionStage<?> onClose(WebSocket shell, int code, String reason) {
                                heard.complete(new String[] {"no", reason});
                                return null;
                            }
                        })
                .join();
        socket.sendText("{\"columns\": 80, \"rows\": 24}", true);
        eventually().until(heard::isDone);
        socket.abort();
        return heard.get();
    }

    private static String authorization(String user) throws Exception {
        return USERS.get(user).doAs((PrivilegedExceptionAction<String>) () -> Spnego.authorization("localhost"));
    }

    private static HttpResponse<String> send(String caller, String method, String address, String body)
            throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .header(
                        "Content-Type",
                        body.startsWith("{") ? "application/json" : "application/x-www-form-urlencoded");
        if (!caller.equals(NOBODY)) {
            request.header("Authorization", authorization(caller));
        }
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
