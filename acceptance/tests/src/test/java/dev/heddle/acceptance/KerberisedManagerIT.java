package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenSecretManager;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshServiceAclsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshSuperUserGroupsConfigurationRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshUserToGroupsMappingsRequest;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Who a Kerberised manager takes its callers for. All of its connections are encrypted. */
class KerberisedManagerIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;
    static StockCalls calls;
    static UserGroupInformation alice;
    static UserGroupInformation bob;

    @BeforeAll
    static void start() throws Exception {
        cluster = TestCluster.kerberised(folder, Map.of("yarn.scheduler.capacity.root.acl_administer_queue", "admin"));
        cluster.startManager(HEDDLE);
        calls = new StockCalls(cluster);
        alice = logIn("alice");
        bob = logIn("bob");
    }

    @AfterAll
    static void stop() {
        calls.close();
        cluster.close();
    }

    private static UserGroupInformation logIn(String name) throws IOException {
        return cluster.kdc().logIn(name);
    }

    private static ResourceManagerAdministrationProtocol admin() throws Exception {
        return calls.connect(logIn("admin"), ResourceManagerAdministrationProtocol.class);
    }

    private static void set(String file, String key, String value) throws IOException {
        StockCalls.set(cluster.conf().resolve(file), key, value);
    }

    private static void call(UserGroupInformation user) throws Exception {
        calls.dial(user, ApplicationClientProtocol.class, "address")
                .getClusterMetrics(GetClusterMetricsRequest.newInstance());
    }

    @Test
    void aNameAloneOpensNoPort() {
        UserGroupInformation claim = UserGroupInformation.createRemoteUser("admin");
        assertThatThrownBy(() -> call(claim)).hasMessageContaining("cannot authenticate via:[TOKEN, KERBEROS]");
        assertThatThrownBy(() -> calls.dial(claim, ResourceManagerAdministrationProtocol.class, "admin.address")
                        .getGroupsForUser("alice"))
                .hasMessageContaining("cannot authenticate via:[KERBEROS]");
        assertThatThrownBy(() -> StockCalls.register(
                        calls.dial(claim, ResourceTracker.class, "resource-tracker.address"),
                        NodeId.newInstance("localhost", 1)))
                .hasMessageContaining("cannot authenticate via:[KERBEROS]");
        assertThatThrownBy(() -> register(alice)).hasMessageContaining("cannot authenticate via:[TOKEN]");
    }

    @Test
    void aClientThatWillNotEncryptIsRefused() throws Exception {
        try (StockCalls plain = new StockCalls(cluster)) {
            plain.hadoop().set("hadoop.rpc.protection", "authentication");
            ApplicationClientProtocol client = plain.dial(logIn("alice"), ApplicationClientProtocol.class, "address");
            assertThatThrownBy(() -> client.getClusterMetrics(GetClusterMetricsRequest.newInstance()))
                    .hasMessageContaining("No common protection layer");
        }
    }

    @Test
    void aDelegationTokenStandsInForItsOwnerButGetsNoOther() throws Exception {
        Token<?> token = calls.delegationToken(alice, Kdc.principal("bob"));
        UserGroupInformation holder = StockCalls.holderOf(token);
        assertThat(calls.nameOf(holder)).isEqualTo("alice");
        assertThatThrownBy(() -> calls.delegationToken(holder, "alice")).hasMessageContaining("only with Kerberos");
        assertThatThrownBy(() -> StockCalls.as(holder, () -> token.renew(calls.hadoop())))
                .hasMessageContaining("only with Kerberos");
        assertThatThrownBy(() -> call(StockCalls.holderOf(StockCalls.forged(token))))
                .hasMessageContaining("DIGEST-MD5");
        assertThatThrownBy(() -> calls.delegationToken(alice, "x@ELSEWHERE.ORG"))
                .hasMessageContaining("auth_to_local");

        assertThat(StockCalls.as(bob, () -> token.renew(calls.hadoop()))).isGreaterThan(System.currentTimeMillis());
        StockCalls.as(alice, () -> {
            token.cancel(calls.hadoop());
            return null;
        });
        assertThatThrownBy(() -> call(StockCalls.holderOf(token))).isInstanceOf(InvalidToken.class);
    }

    @Test
    void aClientsTokenIsGoodAtThatMasterAloneAndOnlyViewersGetOne() throws Exception {
        ApplicationId own = calls.submit(alice);
        ApplicationReport report = calls.report(alice, own);
        Token<ClientToAMTokenIdentifier> token =
                ConverterUtils.convertFromYarn(report.getClientToAMToken(), new Text());
        ClientToAMTokenIdentifier identifier = token.decodeIdentifier();

        assertThat(identifier.getClientName()).isEqualTo("alice");
        assertThat(identifier.getApplicationAttemptID()).isEqualTo(report.getCurrentApplicationAttemptId());
        assertThat(checkerOf(own).retrievePassword(identifier)).isEqualTo(token.getPassword());
        assertThat(checkerOf(calls.submit(alice)).retrievePassword(identifier)).isNotEqualTo(token.getPassword());
        assertThat(calls.report(bob, own).getClientToAMToken()).isNull();
    }

    /** What a stock master makes of the key that it is given. */
    private static ClientToAMTokenSecretManager checkerOf(ApplicationId id) throws Exception {
        ApplicationReport report = calls.report(alice, id);
        ByteBuffer key = register(StockCalls.holderOf(
                        ConverterUtils.convertFromYarn(report.getAMRMToken(), calls.address("scheduler.address"))))
                .getClientToAMTokenMasterKey();
        return new ClientToAMTokenSecretManager(report.getCurrentApplicationAttemptId(), key.array());
    }

    private static RegisterApplicationMasterResponse register(UserGroupInformation master) throws Exception {
        return calls.dial(master, ApplicationMasterProtocol.class, "scheduler.address")
                .registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, ""));
    }

    @Test
    void aProxyUserSpeaksForThoseThatTheLastRefreshAllowed() throws Exception {
        assertThatThrownBy(() -> call(UserGroupInformation.createProxyUser("alice", bob)))
                .hasMessageContaining("not allowed to impersonate");
        set("yarn-site.xml", "yarn.resourcemanager.proxyuser.bob.hosts", "*");
        set("core-site.xml", "hadoop.proxyuser.bob.groups", "staff");
        admin().refreshSuperUserGroupsConfiguration(RefreshSuperUserGroupsConfigurationRequest.newInstance());

        UserGroupInformation proxy = UserGroupInformation.createProxyUser("alice", bob);
        assertThat(calls.nameOf(proxy)).isEqualTo("alice");
        assertThat(calls.nameOf(StockCalls.holderOf(calls.delegationToken(proxy, ""))))
                .isEqualTo("alice");
        assertThatThrownBy(() -> call(UserGroupInformation.createProxyUser("carol", bob)))
                .hasMessageContaining("not allowed to impersonate");
    }

    @Test
    void nameRulesAndServiceListsFollowTheirRefreshes() throws Exception {
        assertThat(calls.nameOf(logIn("carol"))).isEqualTo("carol");
        set("core-site.xml", "hadoop.security.auth_to_local", "RULE:[1:$1](carol)s/.*/caroline/ DEFAULT");
        set("core-site.xml", "hadoop.security.authentication", "simple");
        admin().refreshUserToGroupsMappings(RefreshUserToGroupsMappingsRequest.newInstance());
        assertThat(calls.nameOf(logIn("carol"))).isEqualTo("caroline");
        set("core-site.xml", "hadoop.security.authentication", "kerberos");
        assertThatThrownBy(() -> calls.delegationToken(StockCalls.holderOf(calls.delegationToken(alice, "")), ""))
                .as("no refresh switches Kerberos off")
                .hasMessageContaining("only with Kerberos");

        set("hadoop-policy.xml", "security.applicationclient.protocol.acl.blocked", "caroline");
        admin().refreshServiceAcls(RefreshServiceAclsRequest.newInstance());
        assertThatThrownBy(() -> call(logIn("carol"))).hasMessageContaining("not authorized for protocol");
        call(logIn("alice"));
    }

    @Test
    void theSwarmLogsInAndEncrypts() throws Exception {
        Path trace = Files.writeString(folder.resolve("trace.csv"), """
                job,submit_seconds,containers,memory_mb,cores,run_seconds
                wide,0,200,1024,1,0.2
                """);
        JsonNode outcome = new ObjectMapper()
                .readTree(cluster.heddle(
                                "sim",
                                "swarm",
                                "--conf",
                                cluster.conf(),
                                "--nodes",
                                "4",
                                "--poll-ms",
                                "50",
                                "--trace",
                                trace,
                                "--json")
                        .succeeds()
                        .out());
        assertThat(outcome.get("violations")).isEmpty();
        assertThat(outcome.at("/measured/completed").asInt()).isEqualTo(200);
    }
}
