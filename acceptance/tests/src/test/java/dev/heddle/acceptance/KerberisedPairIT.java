package dev.heddle.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A Kerberised pair whose ZooKeeper asks for a ticket too. Connections are signed, and Hadoop's service-level lists are off. */
@Tag("slow")
class KerberisedPairIT {
    private static final String ROOT = "/heddle/test";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;
    static StockCalls calls;
    static CuratorFramework stranger;
    static Program first;

    @BeforeAll
    static void start() throws Exception {
        int port = TestCluster.freePort();
        Map<String, String> keys = TestCluster.pair("localhost:" + port);
        keys.put("hadoop.rpc.protection", "integrity");
        keys.put("hadoop.security.authorization", "false");
        keys.put("yarn.nodemanager.principal", "nm/_HOST@" + Kdc.REALM);
        keys.put("hadoop.zk.acl", "sasl:" + Kdc.principal("rm") + ":rwcda");
        keys.put("hadoop.zk.server.principal", "hdfs");
        keys.put("hadoop.zk.kerberos.principal", Kdc.principal("rm"));
        keys.put("hadoop.zk.kerberos.keytab", folder.resolve("kdc/rm.keytab").toString());
        cluster = TestCluster.kerberised(folder, keys);
        calls = new StockCalls(cluster);
        startZooKeeper(port);
        stranger = CuratorFrameworkFactory.builder()
                .connectString("localhost:" + port)
                .ensembleTracker(false)
                .retryPolicy(new RetryNTimes(300, 200))
                .build();
        stranger.start();
        // As a site leaves it that had no access list at first.
        stranger.create().creatingParentsIfNeeded().forPath(ROOT + "/state", "heddle-store 3".getBytes(UTF_8));
        first = cluster.startManager("rm1");
        first.awaitOutput("now active");
    }

    private static void startZooKeeper(int port) throws IOException {
        Path login = Files.writeString(
                folder.resolve("jaas.conf"), """
                Server { com.sun.security.auth.module.Krb5LoginModule required
                  useKeyTab=true storeKey=true keyTab="%s" principal="%s"; };
                """.formatted(cluster.kdc().keytab("hdfs"), Kdc.principal("hdfs")));
        Path settings = Files.writeString(folder.resolve("zoo.cfg"), """
                dataDir=%s
                clientPortAddress=127.0.0.1
                clientPort=%d
                admin.enableServer=false
                authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider
                """.formatted(folder.resolve("zookeeper"), port));
        cluster.client(
                "zookeeper",
                Map.of(),
                List.of(Checkout.INSTALLATION.resolve("lib/*")),
                "-Djava.security.auth.login.config=" + login,
                "org.apache.zookeeper.server.ZooKeeperServerMain",
                settings);
    }

    @AfterAll
    static void stop() {
        stranger.close();
        calls.close();
        cluster.close();
    }

    @Test
    void aStrangerCanNeitherReadTheStoreNorStandInTheElection() {
        for (String path : List.of(ROOT, ROOT + "/state", ROOT + "/state/000000000000000001")) {
            assertThatThrownBy(() -> stranger.getData().forPath(path))
                    .isInstanceOf(KeeperException.NoAuthException.class);
        }
        assertThatThrownBy(() -> stranger.create().forPath(ROOT + "/election/other"))
                .isInstanceOf(KeeperException.NoAuthException.class);
    }

    @Test
    void aKeytabWithoutTheKeyForZooKeeperStopsTheStart() throws Exception {
        Map<String, String> wrong = TestCluster.pair(cluster.key("hadoop.zk.address"));
        wrong.put("yarn.resourcemanager.ha.id", "rm2");
        wrong.put("hadoop.zk.kerberos.keytab", cluster.kdc().keytab("nm").toString());
        assertThat(cluster.daemon("manager", wrong).refuses(1))
                .contains("hadoop.zk.kerberos.principal", "cannot log in from");
    }

    @Test
    void onlyANodesPrincipalSpeaksAsANode() throws Exception {
        NodeId node = NodeId.newInstance("localhost", 1);
        ResourceTracker agent = calls.connect(cluster.kdc().logIn("nm"), ResourceTracker.class);
        assertThat(StockCalls.register(agent, node).getContainerTokenMasterKey())
                .isNotNull();

        UserGroupInformation manager = cluster.kdc().logIn("rm");
        for (UserGroupInformation other : List.of(
                cluster.kdc().logIn("admin"),
                manager,
                UserGroupInformation.createProxyUser(Kdc.principal("nm"), manager))) {
            ResourceTracker poser = calls.connect(other, ResourceTracker.class);
            assertThatThrownBy(() -> StockCalls.register(poser, node)).hasMessageContaining("not a node's principal");
            assertThatThrownBy(() -> poser.nodeHeartbeat(StockCalls.heartbeat(node, 0)))
                    .hasMessageContaining("not a node's principal");
            assertThatThrownBy(() -> poser.unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(node)))
                    .hasMessageContaining("not a node's principal");
        }
        assertThat(agent.nodeHeartbeat(StockCalls.heartbeat(node, 0)).getNodeAction())
                .isEqualTo(NodeAction.NORMAL);
    }

    @Test
    void afterAFailoverTokensMeanTheSameAndAccessSettingsAreReadAgain() throws Exception {
        UserGroupInformation alice = cluster.kdc().logIn("alice");
        Token<?> kept = calls.delegationToken(alice, "alice");
        Token<?> cancelled = calls.delegationToken(alice, "alice");
        StockCalls.as(alice, () -> {
            cancelled.cancel(calls.hadoop());
            return null;
        });
        ApplicationId id = calls.submit(alice);
        ByteBuffer forMaster = calls.report(alice, id).getClientToAMToken().getPassword();

        Program second = cluster.startManager("rm2");
        // An operator refreshes only the active manager.
        StockCalls.set(folder.resolve("rm2/core-site.xml"), "hadoop.proxyuser.bob.hosts", "*");
        StockCalls.set(folder.resolve("rm2/core-site.xml"), "hadoop.proxyuser.bob.users", "alice");
        first.terminate();
        second.awaitOutput("now active");

        assertThat(calls.nameOf(StockCalls.holderOf(kept))).isEqualTo("alice");
        assertThat(StockCalls.as(alice, () -> kept.renew(calls.hadoop()))).isGreaterThan(System.currentTimeMillis());
        assertThatThrownBy(() -> calls.nameOf(StockCalls.holderOf(cancelled))).isInstanceOf(InvalidToken.class);
        assertThat(calls.report(alice, id).getClientToAMToken().getPassword()).isEqualTo(forMaster);
        assertThat(calls.nameOf(UserGroupInformation.createProxyUser(
                        "alice", cluster.kdc().logIn("bob"))))
                .isEqualTo("alice");
    }
}
