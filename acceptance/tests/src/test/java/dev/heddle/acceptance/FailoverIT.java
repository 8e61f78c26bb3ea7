package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.REDUCER;
import static dev.heddle.acceptance.PuppetJob.SECOND_MAP;
import static dev.heddle.acceptance.TestCluster.IMPATIENT_CLIENTS;
import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.heddle.api.ContainerView;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Jobs run on while a pair of managers, or the ZooKeeper behind them, fails. Every test leaves both managers up. */
@Tag("slow")
class FailoverIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static int zooKeeperPort;
    static Program zooKeeper;
    static TestCluster cluster;
    static final Map<String, Program> MANAGERS = new HashMap<>();

    @BeforeAll
    static void start() throws IOException {
        zooKeeperPort = TestCluster.freePort();
        startZooKeeper();
        Map<String, String> keys = TestCluster.pair("127.0.0.1:" + zooKeeperPort);
        keys.putAll(IMPATIENT_CLIENTS);
        keys.put("hadoop.zk.timeout-ms", "6000");
        keys.put("yarn.client.failover-sleep-max-ms", "1000");
        cluster = new TestCluster(folder, keys);
        for (String id : List.of("rm1", "rm2")) {
            MANAGERS.put(id, cluster.startManager(id));
        }
        cluster.startAgent(HEDDLE);
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(cluster).ifPresent(TestCluster::close);
        zooKeeper.close();
    }

    @Test
    void theActiveManagerIsKilled() throws Exception {
        PuppetJob job = startWithOneMapDoneAndOneRunning();

        killActive();
        job.release(SECOND_MAP);

        assertFinishesUndisturbed(job);
    }

    @Test
    void aRunThatStartsWhileNoManagerIsActiveWaitsForTheElection() throws Exception {
        String victim = active();
        MANAGERS.get(victim).kill();
        try {
            assertThat(cluster.heddle("run", "--", "echo", "ran").succeeds().out())
                    .isEqualTo("ran\n");
        } finally {
            MANAGERS.put(victim, cluster.restart(MANAGERS.get(victim)));
        }
    }

    @Test
    void theActiveManagerIsPausedPastItsSessionAndResumed() throws Exception {
        PuppetJob job = startWithOneMapDoneAndOneRunning().hold(REDUCER);
        String paused = active();

        MANAGERS.get(paused).signal("STOP");
        try {
            job.release(SECOND_MAP);
            // Only the other manager can have granted this.
            job.awaitStart(REDUCER);
        } finally {
            MANAGERS.get(paused).signal("CONT");
        }
        eventually().until(() -> haState(paused).equals("STANDBY"));
        job.release(REDUCER);
        assertFinishesUndisturbed(job);

        // Whatever it believed when it woke, the store holds the truth.
        killActive();
        assertThat(active()).isEqualTo(paused);
        cluster.assertSucceeds(job.id());
        assertThat(cluster.attempts(job.id())).hasSize(1);
    }

    @Test
    void zooKeeperIsKilledAndComesBackAfterTheSessionsHaveExpired() throws Exception {
        PuppetJob job = startWithOneMapDoneAndOneRunning();

        zooKeeper.kill();
        job.release(SECOND_MAP);
        eventually().until(() -> job.survivors(SECOND_MAP).isEmpty());
        eventually()
                .until(() -> haState("rm1").equals("STANDBY") && haState("rm2").equals("STANDBY"));
        startZooKeeper();

        assertFinishesUndisturbed(job);
    }

    @Test
    void sparkSurvivesTheLossOfItsMasterAndThenAFailover() throws Exception {
        WordCountJob job = new WordCountJob(cluster, 2);
        Path gate = folder.resolve("spark-gate");
        Program client = job.startSpark(
                "spark.test.gate=" + gate, "spark.executor.instances=1", "spark.hadoop.validateOutputSpecs=false");

        loseMasterAndManager(WordCountJob.applicationOf(client), gate);

        client.succeeds();
        job.assertCountsAreRight();
    }

    @Test
    void flinkSurvivesTheLossOfItsMasterWithItsWorkerAndThenAFailover() throws Exception {
        WordCountJob job = new WordCountJob(cluster, 2);
        Path gate = folder.resolve("flink-gate");
        Program client = job.startFlink(
                "test.gate=" + gate,
                "parallelism.default=1",
                "high-availability.type=zookeeper",
                "high-availability.zookeeper.quorum=127.0.0.1:" + zooKeeperPort,
                "high-availability.zookeeper.client.session-timeout=10s",
                "high-availability.storageDir=" + folder.resolve("flink-state").toUri());
        String id = WordCountJob.applicationOf(client.succeeds());
        awaitTaskAt(gate);
        String worker = liveContainers(id).get(1);

        loseMasterAndManager(id, gate, worker);

        job.assertCountsAreRight();
    }

    /** Expects the application to succeed in its second attempt, which inherits the {@code kept} containers. */
    private static void loseMasterAndManager(String id, Path gate, String... kept) throws Exception {
        awaitTaskAt(gate);
        cluster.killMaster(id);
        awaitTaskAt(gate);
        List<String> before = liveContainers(id);
        assertThat(before).containsAll(List.of(kept));

        killActive();
        eventually().untilAsserted(() -> assertThat(liveContainers(id)).containsAll(before));
        Files.createFile(gate);

        cluster.assertSucceeds(id);
        assertThat(cluster.attempts(id)).hasSize(2);
    }

    private static void awaitTaskAt(Path gate) throws IOException {
        Path sign = Path.of(gate + ".waiting");
        Files.deleteIfExists(sign);
        eventually().until(() -> Files.exists(sign));
    }

    private static List<String> liveContainers(String id) {
        return cluster.containers(id).stream()
                .filter(container -> container.state() != ContainerView.State.ENDED)
                .map(ContainerView::id)
                .toList();
    }

    private static PuppetJob startWithOneMapDoneAndOneRunning() throws IOException {
        PuppetJob job = new PuppetJob(cluster, 2).hold(SECOND_MAP).start();
        job.awaitEnd(FIRST_MAP);
        job.awaitStart(SECOND_MAP);
        return job;
    }

    private static void assertFinishesUndisturbed(PuppetJob job) throws Exception {
        job.assertSucceeds();
        job.assertRanOnce(FIRST_MAP, SECOND_MAP, REDUCER);
        assertThat(cluster.attempts(job.id())).hasSize(1);
    }

    /** Returns once the other is active, and this one is back as its standby. */
    private static void killActive() throws IOException {
        String victim = active();
        MANAGERS.get(victim).kill();
        eventually().until(() -> haState(victim.equals("rm1") ? "rm2" : "rm1").equals("ACTIVE"));
        MANAGERS.put(victim, cluster.restart(MANAGERS.get(victim)));
    }

    private static String active() {
        return eventually()
                .until(
                        () -> Stream.of("rm1", "rm2")
                                .filter(id -> haState(id).equals("ACTIVE"))
                                .toList(),
                        active -> active.size() == 1)
                .get(0);
    }

    private static String haState(String id) {
        URI info = URI.create(
                "http://" + cluster.key("yarn.resourcemanager.webapp.address." + id) + "/ws/v1/cluster/info");
        try {
            return new ObjectMapper()
                    .readTree(info.toURL())
                    .at("/clusterInfo/haState")
                    .asText();
        } catch (IOException e) {
            return e.toString();
        }
    }

    private static void startZooKeeper() throws IOException {
        zooKeeper = ZooKeeper.start(folder, zooKeeperPort);
    }
}
