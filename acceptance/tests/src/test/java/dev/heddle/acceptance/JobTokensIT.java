package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.LogAggregationReport;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.utils.YarnServerBuilderUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** What a Kerberised manager does with applications' tokens, at a real HDFS. The test stands in for the agent. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class JobTokensIT {
    private static final Duration TOKEN_LIFE = Duration.ofSeconds(3);
    private static final NodeId NODE = NodeId.newInstance("localhost", 1);
    private static final int THREADS = 10;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;
    static Program manager;
    static StockCalls calls;
    static UserGroupInformation alice;
    static ResourceTracker tracker;

    /** It is submitted first and looked at last, so that the others' time counts towards its token's life. */
    static ApplicationId longJob;

    private int responseId;

    @BeforeAll
    static void start() throws Exception {
        cluster = TestCluster.kerberisedWithHdfs(
                folder,
                TOKEN_LIFE,
                Map.of(
                        "dfs.namenode.delegation.token.max-lifetime", "90000",
                        // Unlike HDFS, the manager would forget a token whose renewal a busy machine had made late.
                        "yarn.resourcemanager.delegation.token.renew-interval", "86400000",
                        "yarn.resourcemanager.proxy-user-privileges.enabled", "true",
                        "yarn.resourcemanager.delegation-token-renewer.thread-count", String.valueOf(THREADS),
                        "yarn.nm.liveness-monitor.expiry-interval-ms", "15000",
                        "ipc.client.connect.max.retries", "0"));
        manager = cluster.startManager(HEDDLE);
        calls = new StockCalls(cluster);
        alice = cluster.kdc().logIn("alice");
        tracker = calls.connect(cluster.kdc().logIn("nm"), ResourceTracker.class);
        longJob = calls.submit(alice, hdfsToken("rm"));
    }

    @AfterAll
    static void stop() {
        calls.close();
        cluster.close();
    }

    private static Token<?> hdfsToken(String renewer) throws Exception {
        return StockCalls.as(alice, () -> {
            try (FileSystem hdfs = FileSystem.newInstance(calls.hadoop())) {
                return hdfs.getDelegationToken(renewer);
            }
        });
    }

    /** The user that HDFS takes the token's holder for. */
    private static String use(Token<?> token) throws Exception {
        return StockCalls.as(StockCalls.holderOf(token), () -> {
            try (FileSystem hdfs = FileSystem.newInstance(calls.hadoop())) {
                org.apache.hadoop.fs.Path made = new org.apache.hadoop.fs.Path("/user/" + UUID.randomUUID());
                hdfs.mkdirs(made);
                return hdfs.getFileStatus(made).getOwner();
            }
        });
    }

    /** Only renewals from now on can make it work that much later. */
    private static void assertRenewed(Token<?> token, Callable<?> meanwhile) {
        long lapse = System.currentTimeMillis() + TOKEN_LIFE.toMillis();
        eventually().ignoreExceptions().until(() -> {
            meanwhile.call();
            return System.currentTimeMillis() > lapse && use(token).equals("alice");
        });
    }

    /** One that has merely expired is refused in other words. */
    private static void assertCancelled(Token<?> token) {
        eventually()
                .untilAsserted(
                        () -> assertThatThrownBy(() -> use(token)).hasMessageContaining("can't be found in cache"));
    }

    private void register(ApplicationId... running) throws Exception {
        StockCalls.register(tracker, NODE, running);
        responseId = 0;
    }

    private NodeHeartbeatResponse send(NodeHeartbeatRequest request) throws Exception {
        NodeHeartbeatResponse reply = tracker.nodeHeartbeat(request);
        responseId = reply.getResponseId();
        return reply;
    }

    private NodeHeartbeatResponse heartbeat(ApplicationId... keptAlive) throws Exception {
        return send(StockCalls.heartbeat(NODE, responseId, keptAlive));
    }

    private void reportUploaded(ApplicationId id) throws Exception {
        NodeHeartbeatRequest request = StockCalls.heartbeat(NODE, responseId);
        request.setLogAggregationReportsForApps(
                List.of(LogAggregationReport.newInstance(id, LogAggregationStatus.SUCCEEDED, "")));
        send(request);
    }

    private Token<?> freshToken(ApplicationId id) throws Exception {
        ByteBuffer sent = YarnServerBuilderUtils.convertFromProtoFormat(
                        heartbeat().getSystemCredentialsForApps())
                .get(id);
        return sent == null
                ? null
                : Secrets.read(ByteString.copyFrom(sent))
                        .getAllTokens()
                        .iterator()
                        .next();
    }

    private static void assertNotIn(String text, Token<?> token) throws IOException {
        assertThat(text)
                .doesNotContain(
                        token.encodeToUrlString(),
                        Base64.getEncoder().encodeToString(token.getPassword()),
                        HexFormat.of().formatHex(token.getPassword()));
    }

    @Test
    void aSharedTokenLivesUntilTheLastApplicationHasEndedAndItsLogsAreUploaded() throws Exception {
        Token<?> token = hdfsToken("rm");
        Token<?> managers = calls.delegationToken(alice, "rm");
        ApplicationId parent = calls.submit(alice, token, managers);
        ApplicationId child = calls.submit(StockCalls.holderOf(managers), token, managers);
        register(parent, child);
        calls.kill(alice, parent);
        reportUploaded(parent);
        calls.kill(alice, child);
        assertRenewed(token, () -> heartbeat(child));
        calls.report(StockCalls.holderOf(managers), child);

        reportUploaded(child);
        eventually().untilAsserted(() -> {
            // These would keep it for ever, so it is the report that counts.
            heartbeat(child);
            assertThatThrownBy(() -> calls.report(StockCalls.holderOf(managers), child))
                    .isInstanceOf(InvalidToken.class);
        });
        assertCancelled(token);
    }

    @Test
    void aTokenThatItsApplicationAskedToKeepIsNotCancelled() throws Exception {
        Token<?> kept = hdfsToken("rm");
        Token<?> witness = hdfsToken("rm");
        ApplicationId[] both = {
            calls.submit(alice, job -> job.setCancelTokensWhenComplete(false), kept), calls.submit(alice, witness)
        };
        register(both);
        for (ApplicationId id : both) {
            calls.kill(alice, id);
            reportUploaded(id);
        }
        assertCancelled(witness);
        calls.submit(alice, kept);
    }

    @Test
    void aSubmissionWhoseTokenCannotBeRenewedIsRefusedAndKeepsItsOthers() throws Exception {
        Token<?> good = hdfsToken("rm");
        Token<?> forged = StockCalls.forged(calls.delegationToken(alice, "rm"));
        assertThatThrownBy(() -> calls.submit(alice, good, forged))
                .hasMessageContainingAll("Failed to renew", "RM_DELEGATION_TOKEN");
        assertThatThrownBy(() -> calls.submit(alice, StockCalls.forged(good))).hasMessageContaining("wrong password");
        Token<?> bobs = hdfsToken("bob");
        Throwable refusal = catchThrowable(() -> calls.submit(alice, bobs));
        assertThat(refusal)
                .isInstanceOf(YarnException.class)
                .hasMessageContainingAll("HDFS_DELEGATION_TOKEN", "non-matching renewer");
        assertNotIn(refusal.getMessage() + manager.err(), bobs);

        calls.submit(alice, good);
        calls.submit(alice, hdfsToken(""));
    }

    @Test
    void aSubmissionMaySayWhereItsFileSystemIs() throws Exception {
        Token<?> token = hdfsToken("rm");
        Configuration far = new Configuration(false);
        far.set("dfs.nameservices", "far");
        far.set("dfs.ha.namenodes.far", "one");
        far.set(
                "dfs.namenode.rpc-address.far.one",
                URI.create(cluster.key("fs.defaultFS")).getAuthority());
        far.set(
                "dfs.client.failover.proxy.provider.far",
                "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider");
        token.setService(new Text("ha-hdfs:far"));
        assertThatThrownBy(() -> calls.submit(alice, token)).hasMessageContaining("ha-hdfs:far");
        calls.submit(
                alice,
                job -> job.getAMContainerSpec().setTokensConf(ByteBuffer.wrap(WritableUtils.toByteArray(far))),
                token);
    }

    @Test
    void aNameNodeThatHangsHoldsUpNobodyElse() throws Exception {
        ExecutorService clients = Executors.newCachedThreadPool();
        List<Future<ApplicationId>> stuck = new ArrayList<>();
        try (ServerSocket silent = new ServerSocket(0, THREADS, InetAddress.getLoopbackAddress())) {
            Token<?> token = StockCalls.forged(hdfsToken("rm"));
            token.setService(new Text("127.0.0.1:" + silent.getLocalPort()));
            for (int i = 0; i < 2 * THREADS; i++) {
                stuck.add(clients.submit(() -> calls.submit(alice, token)));
            }
            silent.setSoTimeout((int) Program.PATIENCE.toMillis());
            try (Socket unanswered = silent.accept()) {
                calls.submit(alice, hdfsToken("rm"));
                assertThat(stuck).as("waiting for " + unanswered).noneMatch(Future::isDone);
            }
        } finally {
            clients.shutdown();
        }
        assertThat(stuck)
                .allSatisfy(submission -> assertThatThrownBy(submission::get).hasMessageContaining("Failed to renew"));
    }

    @Test
    void theNextManagerGoesOnRenewingAndCancels() throws Exception {
        Token<?> token = hdfsToken("rm");
        ApplicationId ended = calls.submit(alice, token);
        ApplicationId without = calls.submit(alice);
        register();
        Token<?> fetched = freshToken(without);
        calls.kill(alice, ended);
        manager.kill();
        assertNotIn(manager.err(), token);
        assertNotIn(manager.err(), fetched);
        manager = cluster.restart(manager);

        register();
        assertThat(freshToken(without)).isEqualTo(fetched);
        assertRenewed(fetched, () -> heartbeat(ended));
        assertCancelled(token);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void agentsAreSentAFreshTokenForAJobThatOutlivesItsOwn() throws Exception {
        register();
        Token<?> fresh = eventually().until(() -> freshToken(longJob), Objects::nonNull);
        assertRenewed(fresh, this::heartbeat);

        NodeHeartbeatResponse reply = heartbeat();
        NodeHeartbeatRequest upToDate = StockCalls.heartbeat(NODE, responseId);
        upToDate.setTokenSequenceNo(reply.getTokenSequenceNo());
        NodeHeartbeatResponse next = send(upToDate);
        assertThat(next.getSystemCredentialsForApps().isEmpty())
                .isEqualTo(next.getTokenSequenceNo() == reply.getTokenSequenceNo());
    }
}
