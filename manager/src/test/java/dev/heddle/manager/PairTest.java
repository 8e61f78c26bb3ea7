package dev.heddle.manager;

import static dev.heddle.manager.Site.OPERATOR;
import static dev.heddle.manager.Site.eventually;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolClientSideTranslatorPB;
import org.apache.hadoop.ipc.StandbyException;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PairTest {
    private static final StateChangeRequestInfo ASKED = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
    private static final StateChangeRequestInfo FORCED =
            new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER_FORCED);

    @TempDir
    Path folder;

    private TestingServer zooKeeper;
    private Site first;
    private Site second;

    private void configure(String... settings) throws Exception {
        zooKeeper = new TestingServer(
                new InstanceSpec(
                        null, -1, -1, -1, true, -1, -1, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1"),
                true);
        Map<String, String> shared = new TreeMap<>(Map.of(
                "yarn.resourcemanager.ha.enabled", "true",
                "yarn.resourcemanager.ha.rm-ids", "rm1,rm2",
                "yarn.resourcemanager.cluster-id", "test",
                "hadoop.zk.address", zooKeeper.getConnectString()));
        shared.putAll(Site.addresses(".rm1"));
        shared.putAll(Site.addresses(".rm2"));
        first = new Site(folder.resolve("rm1"), "rm1", shared, settings)
                .set("yarn.resourcemanager.ha.id=rm1")
                .queues("<queue name='old'/>");
        second = new Site(folder.resolve("rm2"), "rm2", shared, settings)
                .set("yarn.resourcemanager.ha.id=rm2")
                .queues("<queue name='old'/>");
    }

    private void startBoth(String... settings) throws Exception {
        configure(settings);
        awaitActive(first.start());
        second.start();
    }

    @AfterEach
    void stop() throws IOException {
        second.close();
        first.close();
        zooKeeper.close();
    }

    private static HAServiceProtocol switchOf(Site site) throws IOException {
        return new HAServiceProtocolClientSideTranslatorPB(site.address("admin.address"), new Configuration(false));
    }

    private static void awaitActive(Site site) throws IOException {
        HAServiceProtocol manager = switchOf(site);
        eventually().until(() -> manager.getServiceStatus().getState() == HAServiceState.ACTIVE);
    }

    @Test
    void aStandbyWithAMalformedHostFileIsRefusedAtItsStart() throws Exception {
        configure();
        awaitActive(first.start());
        Path exclude = Files.writeString(folder.resolve("exclude.xml"), "<hosts><host/></hosts>");

        assertThatThrownBy(second.set("yarn.resourcemanager.nodes.exclude-path=" + exclude)::start)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("exclude.xml", "this entry is not understood");
    }

    @Test
    void aNewQueueItsWorkAndADrainSurviveAFailoverToAManagerWithTheOldFile() throws Exception {
        startBoth();
        first.queues("<queue name='old'/><queue name='new'/><queue name='unused'/>")
                .admin(OPERATOR)
                .refreshQueues(RefreshQueuesRequest.newInstance());
        FakeNode node = new FakeNode("127.0.0.2");
        node.register(first);
        FakeMaster master = new FakeMaster(first, first.submit("new")).register();
        node.run(master.ask(2, 1024).getAllocatedContainers());
        long deadline = first.operations().drain("127.0.0.2:1", ofHours(1)).drainDeadlineMillis();

        first.close();
        awaitActive(second);
        node.register(second);
        master.connect(second).register();

        assertThat(second.leaves()).contains("root.new", "root.unused");
        ApplicationReport report = second.report(master.application);
        assertThat(report.getQueue()).isEqualTo("root.new");
        assertThat(report.getApplicationResourceUsageReport().getNumUsedContainers())
                .isEqualTo(2);
        assertThat(second.operations().node("127.0.0.2:1").drainDeadlineMillis())
                .isEqualTo(deadline);
    }

    @Test
    void aStandbyServesNoClientAndTakesOverOnlyWhenForced() throws Exception {
        startBoth();
        ApplicationId id = first.submit("old");
        assertThatThrownBy(() -> second.report(id)).isInstanceOf(ConnectException.class);
        assertThatThrownBy(() -> second.admin(OPERATOR).refreshQueues(RefreshQueuesRequest.newInstance()))
                .isInstanceOf(StandbyException.class);
        String token =
                first.operations().issueAccessToken("metrics", null, null).secret();
        assertThat(second.get("/metrics", "Authorization", "Bearer " + token).body())
                .contains("heddle_active 0");
        assertThatThrownBy(() -> switchOf(first).transitionToStandby(ASKED)).hasMessageContaining("--forcemanual");

        eventually().untilAsserted(() -> {
            switchOf(first).transitionToStandby(FORCED);
            awaitEither();
            assertThat(second.report(id).getQueue()).isEqualTo("root.old");
        });
        switchOf(second).transitionToStandby(FORCED);
        awaitActive(first);
        assertThat(first.operations().application(id.toString()).attempts()).hasSize(1);
    }

    private void awaitEither() throws IOException {
        List<HAServiceProtocol> both = List.of(switchOf(first), switchOf(second));
        eventually()
                .until(() -> both.get(0).getServiceStatus().getState()
                        != both.get(1).getServiceStatus().getState());
    }

    @Test
    void withoutAutomaticFailoverAnOperatorChoosesAndCannotMakeTwoActive() throws Exception {
        configure("yarn.resourcemanager.ha.automatic-failover.enabled=false", "hadoop.zk.timeout-ms=2000");
        first.start();
        second.start();
        assertThat(switchOf(first).getServiceStatus().getState()).isEqualTo(HAServiceState.STANDBY);
        eventually().untilAsserted(() -> switchOf(second).transitionToActive(ASKED));
        assertThatThrownBy(() -> switchOf(first).transitionToActive(ASKED))
                .hasMessageContaining("Put the other on standby first");

        switchOf(second).transitionToStandby(ASKED);
        eventually().untilAsserted(() -> switchOf(first).transitionToActive(ASKED));
        assertThat(first.leaves()).contains("root.old");
    }

    @Test
    void throughAShortOutageOfZooKeeperWorkGoesOnAndSubmissionsAreRefused() throws Exception {
        startBoth("hadoop.zk.timeout-ms=40000");
        FakeNode node = new FakeNode("127.0.0.2");
        node.register(first);
        FakeMaster master = new FakeMaster(first, first.submit("old")).register();
        zooKeeper.stop();

        assertThatThrownBy(() -> first.submit("old"))
                .isInstanceOf(YarnException.class)
                .hasMessageContaining("ZooKeeper");
        eventually()
                .until(() -> node.heartbeat() != null
                        && master.ask(1, 1024).getAllocatedContainers().size() == 1);

        assertThatThrownBy(switchOf(first)::monitorHealth).hasMessageContaining("ZooKeeper");
        zooKeeper.restart();
        eventually().untilAsserted(() -> first.submit("old"));
        assertThat(master.poll().getCompletedContainersStatuses()).isEmpty();
    }

    @Test
    void aLeaderWhoseElectionNodeIsDeletedStepsDown() throws Exception {
        startBoth();
        try (CuratorFramework client =
                CuratorFrameworkFactory.newClient(zooKeeper.getConnectString(), new RetryOneTime(100))) {
            client.start();
            String election = "/heddle/test/election";
            eventually().until(() -> client.getChildren().forPath(election).size() == 2);
            for (String node : client.getChildren().forPath(election)) {
                if (new String(client.getData().forPath(election + "/" + node), StandardCharsets.UTF_8).equals("rm1")) {
                    client.delete().forPath(election + "/" + node);
                }
            }
        }
        awaitActive(second);
        HAServiceProtocol former = switchOf(first);
        eventually().until(() -> former.getServiceStatus().getState() == HAServiceState.STANDBY);
    }
}
