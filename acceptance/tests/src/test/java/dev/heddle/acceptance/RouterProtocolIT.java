package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.Maker.STOCK;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.apache.hadoop.yarn.util.Records;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Single calls, never retried, to two routers that share a ZooKeeper. One of their three members is stock's. */
@Tag("slow")
class RouterProtocolIT {
    private static final String CLIENTS = "yarn.resourcemanager.address";
    private static final String MASTERS = "yarn.resourcemanager.scheduler.address";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static final Map<String, TestCluster> MEMBERS = new LinkedHashMap<>();
    static final List<TestCluster> ROUTERS = new ArrayList<>();
    static Program zooKeeper;
    static Program eastManager;

    @BeforeAll
    static void start() throws IOException {
        int port = TestCluster.freePort();
        zooKeeper = ZooKeeper.start(folder, port);
        MEMBERS.put("east", new TestCluster(folder.resolve("east"), Map.of()));
        eastManager = MEMBERS.get("east").startManager(HEDDLE);
        MEMBERS.put(
                "west",
                TestCluster.start(
                        folder.resolve("west"),
                        Map.of(
                                "yarn.resourcemanager.am-rm-tokens.master-key-rolling-interval-secs", "20",
                                "yarn.acl.enable", "true",
                                "yarn.admin.acl", "admin",
                                "yarn.scheduler.capacity.root.acl_administer_queue", "admin"),
                        HEDDLE));
        MEMBERS.put("old", TestCluster.start(folder.resolve("old"), Map.of(), STOCK));
        for (String name : List.of("first", "second")) {
            Map<String, String> keys = TestCluster.routerKeys(MEMBERS);
            keys.putAll(Map.of(
                    "heddle.router.store", "zookeeper",
                    "hadoop.zk.address", "127.0.0.1:" + port,
                    "heddle.router.rules", "legacy",
                    "heddle.router.rule.legacy.users", "lee",
                    "heddle.router.rule.legacy.clusters", "old"));
            TestCluster router = new TestCluster(folder.resolve(name), keys);
            ROUTERS.add(router);
            router.startRouter();
        }
    }

    @AfterAll
    static void stop() {
        ROUTERS.forEach(TestCluster::close);
        MEMBERS.values().forEach(TestCluster::close);
        zooKeeper.close();
    }

    private static <P> P dial(Class<P> protocol, TestCluster cluster, String key, UserGroupInformation user)
            throws Exception {
        Configuration hadoop = cluster.hadoop();
        return StockCalls.as(
                user,
                () -> protocol.cast(YarnRPC.create(hadoop)
                        .getProxy(protocol, NetUtils.createSocketAddr(cluster.key(key)), hadoop)));
    }

    private static ApplicationClientProtocol client(TestCluster cluster, String user) throws Exception {
        return dial(ApplicationClientProtocol.class, cluster, CLIENTS, UserGroupInformation.createRemoteUser(user));
    }

    private static ApplicationMasterProtocol master(Token<?> token) throws Exception {
        Token<?> addressed = new Token<>(token);
        SecurityUtil.setTokenService(
                addressed, NetUtils.createSocketAddr(ROUTERS.get(1).key(MASTERS)));
        return dial(ApplicationMasterProtocol.class, ROUTERS.get(1), MASTERS, StockCalls.holderOf(addressed));
    }

    private static ApplicationId newId(ApplicationClientProtocol client) throws Exception {
        return client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    }

    private static ApplicationId submit(ApplicationClientProtocol client, ApplicationId id, String... tags)
            throws Exception {
        ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
        context.setApplicationId(id);
        context.setUnmanagedAM(true);
        context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
        context.setApplicationTags(Set.of(tags));
        client.submitApplication(SubmitApplicationRequest.newInstance(context));
        return id;
    }

    private static ApplicationReport report(ApplicationClientProtocol client, ApplicationId id) throws Exception {
        return client.getApplicationReport(GetApplicationReportRequest.newInstance(id))
                .getApplicationReport();
    }

    /** By each member's own word. */
    private static List<String> holdersOf(ApplicationId id) throws Exception {
        List<String> holders = new ArrayList<>();
        for (String name : MEMBERS.keySet()) {
            if (listed(client(MEMBERS.get(name), "admin")).contains(id)) {
                holders.add(name);
            }
        }
        return holders;
    }

    private static List<ApplicationId> listed(ApplicationClientProtocol client) throws Exception {
        return client.getApplications(GetApplicationsRequest.newInstance()).getApplicationList().stream()
                .map(ApplicationReport::getApplicationId)
                .toList();
    }

    private static Token<?> tokenOf(ApplicationClientProtocol client, ApplicationId id) {
        return ConverterUtils.convertFromYarn(
                eventually().until(() -> report(client, id).getAMRMToken(), Objects::nonNull),
                (org.apache.hadoop.io.Text) null);
    }

    @Test
    void aRetryThroughAnotherRouterGoesToTheSameHome() throws Exception {
        ApplicationClientProtocol first = client(ROUTERS.get(0), "ana");
        ApplicationId id = submit(first, newId(first), "heddle.cluster=west");
        submit(client(ROUTERS.get(1), "ana"), id, "heddle.cluster=east");
        assertThat(holdersOf(id)).containsExactly("west");
        assertThatThrownBy(() -> submit(client(ROUTERS.get(1), "bo"), id)).hasMessageContaining("is another user's");
    }

    @Test
    void aSlowMemberIsLeftOutAndWhatItMayHaveTakenGoesNowhereElse() throws Exception {
        ApplicationClientProtocol router = client(ROUTERS.get(0), "ana");
        ApplicationId onEast = submit(router, newId(router), "heddle.cluster=east");
        ApplicationId elsewhere;
        FutureTask<ApplicationId> retry = new FutureTask<>(() -> submit(client(ROUTERS.get(1), "ana"), onEast));
        eastManager.signal("STOP");
        try {
            new Thread(retry).start();
            elsewhere = submit(router, newId(router));
            assertThat(listed(router)).contains(elsewhere).doesNotContain(onEast);
            assertThat(retry).isNotDone();
        } finally {
            eastManager.signal("CONT");
        }
        assertThat(holdersOf(retry.get())).containsExactly("east");
        assertThat(holdersOf(elsewhere)).hasSize(1).doesNotContain("east");
    }

    @Test
    void aRuleSendsAUserToStockWhoseMastersTheRouterCannotServe() throws Exception {
        ApplicationClientProtocol router = client(ROUTERS.get(0), "lee");
        ApplicationId id = submit(router, newId(router));
        assertThat(holdersOf(id)).containsExactly("old");
        assertThat(report(router, id).getUser()).isEqualTo("lee");
        assertThat(report(router, id).getDiagnostics())
                .startsWith("On cluster old: it is the only cluster under the rule legacy");
        assertThatThrownBy(() -> master(tokenOf(router, id))
                        .registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, "")))
                .hasMessageContaining("AMRMProxy");
        eventually()
                .until(() -> router.forceKillApplication(KillApplicationRequest.newInstance(id))
                        .getIsKillCompleted());
    }

    @Test
    void anApplicationThatNoRouterPlacedIsFoundAndItsMemberJudgesTheCaller() throws Exception {
        ApplicationClientProtocol west = client(MEMBERS.get("west"), "ana");
        ApplicationId id = submit(west, newId(west));
        assertThat(report(client(ROUTERS.get(0), "ana"), id).getDiagnostics()).startsWith("On cluster west");
        assertThatThrownBy(
                        () -> client(ROUTERS.get(0), "bo").forceKillApplication(KillApplicationRequest.newInstance(id)))
                .hasMessageContaining("bo")
                .hasMessageNotContaining("Caused by");
        eventually()
                .until(() -> client(ROUTERS.get(0), "ana")
                        .forceKillApplication(KillApplicationRequest.newInstance(id))
                        .getIsKillCompleted());
    }

    @Test
    void anIdThatTwoMembersHaveKillsNeither() throws Exception {
        ApplicationClientProtocol west = client(MEMBERS.get("west"), "ana");
        ApplicationId id = submit(west, newId(west));
        submit(client(MEMBERS.get("east"), "ana"), id);
        assertThatThrownBy(() ->
                        client(ROUTERS.get(0), "ana").forceKillApplication(KillApplicationRequest.newInstance(id)))
                .hasMessageContaining("Several clusters")
                .hasMessageContaining("east, west");
        WebCaller visitor = WebCaller.anonymous(ROUTERS.get(0));
        assertThat(visitor.get("/api/v1/applications/" + id).refusal(400)).contains("?cluster=", "east, west");
        assertThat(visitor.get("/api/v1/applications/" + id + "?cluster=east")
                        .json()
                        .at("/application/cluster")
                        .asText())
                .isEqualTo("east");
        for (String name : List.of("east", "west")) {
            assertThat(report(client(MEMBERS.get(name), "ana"), id).getFinishTime())
                    .isZero();
        }
    }

    @Test
    void unknownNamesAndIdsAreRefused() throws Exception {
        ApplicationClientProtocol router = client(ROUTERS.get(0), "ana");
        assertThatThrownBy(() -> submit(router, newId(router), "heddle.cluster=north"))
                .hasMessageContaining("Known: east, west, old.");
        ApplicationId foreign = newId(client(MEMBERS.get("west"), "ana"));
        assertThatThrownBy(() -> submit(router, foreign)).hasMessageContaining("not given out by this router");
        assertThatThrownBy(() -> report(router, foreign)).isInstanceOf(ApplicationNotFoundException.class);
    }

    @Test
    void aMasterIsCheckedAndGoesOnThroughTheRollOfItsHomesKey() throws Exception {
        ApplicationClientProtocol router = client(ROUTERS.get(0), "ana");
        ApplicationId id = submit(router, newId(router), "heddle.cluster=west");
        Token<?> token = tokenOf(router, id);
        RegisterApplicationMasterRequest hello = RegisterApplicationMasterRequest.newInstance("", 0, "");
        ApplicationMasterProtocol master = master(token);
        master.registerApplicationMaster(hello);
        assertThatThrownBy(() -> master(StockCalls.forged(token)).registerApplicationMaster(hello))
                .hasMessageContaining("DIGEST-MD5");

        int[] responseId = {0};
        Callable<AllocateResponse> poll = () -> {
            AllocateResponse reply =
                    master.allocate(AllocateRequest.newInstance(responseId[0], 0, List.of(), List.of(), null));
            responseId[0] = reply.getResponseId();
            return reply;
        };
        eventually().untilAsserted(() -> {
            poll.call();
            assertThatThrownBy(() -> master(token).registerApplicationMaster(hello))
                    .isInstanceOf(InvalidToken.class);
        });
        assertThat(poll.call().getAMCommand()).isNull();
        eventually()
                .until(() -> master.finishApplicationMaster(
                                FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", ""))
                        .getIsUnregistered());
        MEMBERS.get("west").assertSucceeds(id.toString());
    }
}
