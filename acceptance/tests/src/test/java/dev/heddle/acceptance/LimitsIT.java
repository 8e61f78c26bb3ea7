package dev.heddle.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.AllocateRequestPBImpl;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceInformationProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Each of the manager's limits, passed by one user while the manager has a small heap. Afterwards another user is served as ever. */
class LimitsIT {
    private static final int MIB = 1 << 20;
    private static final int RATE = 50;
    private static final int ENOUGH_TO_PASS_THE_RATE = 20_000;
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;
    static Program manager;
    static int bystanders;

    @BeforeAll
    static void start() throws IOException {
        cluster = new TestCluster(
                folder,
                Map.of(
                        "heddle.http.trust-user-name", "true",
                        "heddle.limits.user.applications", "5",
                        "heddle.limits.user.calls-per-second", "" + RATE,
                        "heddle.limits.user.master-calls-per-second", "" + RATE,
                        "heddle.limits.user.http-requests-per-second", "" + RATE));
        manager = cluster.start("manager", Map.of("HEDDLE_OPTS", "-Xmx192m"), List.of(Checkout.LAUNCHER, "manager"));
        manager.awaitOutput("Manager ready");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @AfterEach
    void anotherUserIsServed() throws Exception {
        String user = "bystander" + ++bystanders;
        assertThat(get("/api/v1/applications/" + submit(user, 1024), user).statusCode())
                .isEqualTo(200);
    }

    private static <T> T connect(Class<T> protocol, String port, UserGroupInformation user) {
        Configuration hadoop = new Configuration(false);
        return protocol.cast(user.doAs((PrivilegedAction<Object>) () -> YarnRPC.create(hadoop)
                .getProxy(protocol, NetUtils.createSocketAddr(cluster.key("yarn.resourcemanager." + port)), hadoop)));
    }

    private static ApplicationClientProtocol client(String user) {
        return connect(ApplicationClientProtocol.class, "address", UserGroupInformation.createRemoteUser(user));
    }

    /** With an unmanaged master, and an environment of this size. */
    private static ApplicationId submit(String user, int bytes) throws IOException, YarnException {
        ApplicationClientProtocol client = client(user);
        ApplicationId id =
                client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
        ContainerLaunchContext launch = ContainerLaunchContext.newInstance(
                Map.of(), Map.of("BULK", "x".repeat(bytes)), List.of(), null, null, Map.of());
        client.submitApplication(SubmitApplicationRequest.newInstance(ApplicationSubmissionContext.newInstance(
                id, "job", "default", null, launch, true, true, 1, Resource.newInstance(256, 1))));
        return id;
    }

    private static ApplicationMasterProtocol master(String user) throws IOException, YarnException {
        var token = client(user)
                .getApplicationReport(GetApplicationReportRequest.newInstance(submit(user, 0)))
                .getApplicationReport()
                .getAMRMToken();
        UserGroupInformation holder = UserGroupInformation.createRemoteUser(user);
        holder.addToken(ConverterUtils.convertFromYarn(
                token, NetUtils.createSocketAddr(cluster.key("yarn.resourcemanager.scheduler.address"))));
        ApplicationMasterProtocol master = connect(ApplicationMasterProtocol.class, "scheduler.address", holder);
        master.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, ""));
        return master;
    }

    private static URI address(String path, String user) {
        return cluster.console().resolve(path + (path.contains("?") ? "&" : "?") + "user.name=" + user);
    }

    private static HttpResponse<String> get(String path, String user) throws IOException, InterruptedException {
        return HTTP.send(HttpRequest.newBuilder(address(path, user)).build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Sends the head of a request, and the first byte of its body. */
    private static Socket begin(String path, String user, long bodyBytes) throws IOException {
        Socket socket =
                new Socket(cluster.console().getHost(), cluster.console().getPort());
        socket.setSoTimeout((int) Program.PATIENCE.toMillis());
        socket.getOutputStream()
                .write(
                        "POST %s?user.name=%s HTTP/1.1\r\nHost: manager\r\nConnection: close\r\nContent-Length: %d\r\n\r\n{"
                                .formatted(path, user, bodyBytes)
                                .getBytes(UTF_8));
        return socket;
    }

    @Test
    void aMessageThatIsTooLargeIsNeverRead() {
        assertThatThrownBy(() -> submit("huge", 50 * MIB)).isInstanceOf(IOException.class);
        manager.awaitOutput("longer than maximum configured RPC length");
    }

    @Test
    void aSubmissionThatIsTooLargeIsRefused() {
        assertThatThrownBy(() -> submit("large", 17 * MIB))
                .isInstanceOf(YarnException.class)
                .hasMessageContaining("limit");
    }

    @Test
    void aUsersSubmissionsCannotFillTheHeap() throws Exception {
        ApplicationId first = submit("bulky", 8 * MIB);
        submit("bulky", 8 * MIB);
        assertThatThrownBy(() -> submit("bulky", 8 * MIB)).hasMessageContaining("heddle.limits.user.submissions-mb");

        client("bulky").forceKillApplication(KillApplicationRequest.newInstance(first));
        ApplicationId next = submit("bulky", 8 * MIB);
        client("bulky").forceKillApplication(KillApplicationRequest.newInstance(next));
    }

    @Test
    void aUsersApplicationsAreCounted() throws Exception {
        ApplicationId first = submit("eager", 0);
        for (int more = 0; more < 4; more++) {
            submit("eager", 0);
        }
        assertThatThrownBy(() -> submit("eager", 0))
                .hasMessageContainingAll("has 5 applications", "heddle.limits.user.applications");

        client("eager").forceKillApplication(KillApplicationRequest.newInstance(first));
        submit("eager", 0);
    }

    @Test
    void tooManyAsksOrReleasesAreRefusedBeforeTheyCanFillTheHeap() throws Exception {
        ApplicationMasterProtocol master = master("greedy");
        ResourceRequestProto ask = ResourceRequestProto.getDefaultInstance();
        ResourceRequestProto intricate = ResourceRequestProto.newBuilder()
                .setCapability(ResourceProto.newBuilder()
                        .addAllResourceValueMap(Collections.nCopies(
                                5_000,
                                ResourceInformationProto.newBuilder().setKey("").build())))
                .build();
        Map.of(
                        AllocateRequestProto.newBuilder().addAllAsk(Collections.nCopies(200_001, ask)),
                                "limit is 200000",
                        AllocateRequestProto.newBuilder()
                                        .addAllRelease(
                                                Collections.nCopies(200_001, ContainerIdProto.getDefaultInstance())),
                                "limit is 200000",
                        AllocateRequestProto.newBuilder().addAllAsk(Collections.nCopies(10_000_000, ask)),
                                "past the limit of 250000",
                        AllocateRequestProto.newBuilder().addAllAsk(Collections.nCopies(1_000, intricate)),
                                "records and texts in one call")
                .forEach((call, refusal) -> assertThatThrownBy(
                                () -> master.allocate(new AllocateRequestPBImpl(call.build())))
                        .isInstanceOf(YarnException.class)
                        .hasMessageContaining(refusal));
    }

    @Test
    void aClientThatCallsTooFastIsToldToSlowDown() {
        ApplicationClientProtocol client = client("hasty");

        assertThatThrownBy(() -> {
                    for (int call = 0; call < ENOUGH_TO_PASS_THE_RATE; call++) {
                        client.getClusterMetrics(GetClusterMetricsRequest.newInstance());
                    }
                })
                .hasMessageContainingAll("50 calls a second", "heddle.limits.user.calls-per-second");
    }

    @Test
    void soIsAMaster() throws Exception {
        ApplicationMasterProtocol master = master("restless");

        assertThatThrownBy(() -> {
                    for (int call = 0; call < ENOUGH_TO_PASS_THE_RATE; call++) {
                        master.allocate(AllocateRequest.newInstance(call, 0, List.of(), List.of(), null));
                    }
                })
                .hasMessageContaining("heddle.limits.user.master-calls-per-second");
    }

    @Test
    void soIsAScript() throws Exception {
        HttpResponse<String> reply = get("/api/v1/cluster", "script");
        for (int call = 0; call < ENOUGH_TO_PASS_THE_RATE && reply.statusCode() == 200; call++) {
            reply = get("/api/v1/cluster", "script");
        }

        assertThat(reply.statusCode()).isEqualTo(429);
        assertThat(Json.MAPPER.readTree(reply.body()).path("message").asText()).contains("http-requests-per-second");
    }

    @Test
    void aBodyThatIsTooLargeIsRefusedBeforeItIsSent() throws Exception {
        for (String path : List.of("/ws/v1/cluster/apps", "/api/v1/plan", "/labels")) {
            try (Socket socket = begin(path, "wordy", 1_000L * MIB)) {
                assertThat(new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine())
                        .as(path)
                        .matches("HTTP/1.1 4(00|13).*");
            }
        }
    }

    @Test
    void aBodyOfTooManyPartsIsRefusedBeforeItCanFillTheHeap() throws Exception {
        Map<String, String> bodies = Map.of(
                "application/json",
                "{\"a\":[" + "{},".repeat(10 * MIB) + "{}]}",
                "application/xml",
                "<a>" + "<b/>".repeat(7 * MIB) + "</a>");
        for (Map.Entry<String, String> body : bodies.entrySet()) {
            HttpRequest request = HttpRequest.newBuilder(address("/ws/v1/cluster/apps", "fussy"))
                    .header("Content-Type", body.getKey())
                    .POST(HttpRequest.BodyPublishers.ofString(body.getValue()))
                    .build();
            assertThat(HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body())
                    .contains("names and values");
        }
    }

    @Test
    void aUserSendsOneLargeBodyAtATime() throws Exception {
        try (Socket first = begin("/ws/v1/cluster/apps", "heavy", 2 * MIB);
                Socket second = begin("/ws/v1/cluster/apps", "heavy", 2 * MIB)) {
            first.getOutputStream().write(new byte[MIB / 4]);
            second.getOutputStream().write(new byte[MIB / 4]);
            TestCluster.eventually()
                    .until(() -> first.getInputStream().available()
                                    + second.getInputStream().available()
                            > 0);

            Socket refused = first.getInputStream().available() > 0 ? first : second;
            assertThat(new BufferedReader(new InputStreamReader(refused.getInputStream(), UTF_8)).readLine())
                    .startsWith("HTTP/1.1 429");
        }
    }

    @Test
    void requestsThatNeverEndTakeOnlyTheirUsersShareOfThreads() throws Exception {
        List<Socket> stalled = new ArrayList<>();
        try {
            for (int request = 0; request < 40; request++) {
                stalled.add(begin("/ws/v1/cluster/apps", "slow", 100));
            }
            TestCluster.eventually().until(() -> {
                // An earlier probe may have held the last place while the rest were refused.
                stalled.add(begin("/ws/v1/cluster/apps", "slow", 100));
                return get("/api/v1/cluster", "slow").body().contains("32 HTTP requests under way");
            });
            anotherUserIsServed();
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        TestCluster.eventually().until(() -> get("/api/v1/cluster", "slow").statusCode() == 200);
    }

    @Test
    void aUsersLogStreamsAreCounted() throws Exception {
        HttpRequest follow = HttpRequest.newBuilder(
                        address("/api/v1/applications/" + submit("reader", 0) + "/logs?follow=true", "reader"))
                .build();
        List<HttpResponse<InputStream>> streams = new ArrayList<>();
        try {
            for (int stream : IntStream.rangeClosed(1, 13).toArray()) {
                streams.add(HTTP.send(follow, HttpResponse.BodyHandlers.ofInputStream()));
                assertThat(streams.get(stream - 1).statusCode()).isEqualTo(stream <= 12 ? 200 : 429);
            }
        } finally {
            for (HttpResponse<InputStream> stream : streams) {
                stream.body().close();
            }
        }
    }
}
