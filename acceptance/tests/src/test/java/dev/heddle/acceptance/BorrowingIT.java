package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.REDUCER;
import static dev.heddle.acceptance.PuppetJob.SECOND_MAP;
import static dev.heddle.acceptance.PuppetJob.THIRD_MAP;
import static dev.heddle.acceptance.TestCluster.IMPATIENT_CLIENTS;
import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.PuppetJob.Run;
import dev.heddle.acceptance.TestCluster.Node;
import dev.heddle.api.ApplicationView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** MapReduce on a home with room for its master and one task, and on a lender that is a standby pair. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BorrowingIT {
    static final Map<String, String> SMALL = Map.of("yarn.nodemanager.resource.memory-mb", "1536");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static Program zooKeeper;
    static TestCluster home;
    static TestCluster lender;
    static Program homeManager;
    static Program active;
    static Program standby;
    static Node homeNode;
    static Node lenderNode;

    /** The keys of {@code east}, which borrows, or of {@code west}. Each keeps its files in the folder of its name. */
    static Map<String, String> member(Path parent, String name) {
        Map<String, String> keys = new HashMap<>(IMPATIENT_CLIENTS);
        keys.put("yarn.resourcemanager.cluster-id", name);
        keys.put("yarn.resourcemanager.epoch", name.equals("east") ? "0" : "1000");
        keys.put("yarn.resourcemanager.epoch.range", "1000");
        keys.put("heddle.borrow.enabled", String.valueOf(name.equals("east")));
        keys.put("heddle.clusters", "east,west");
        keys.put("heddle.cluster.east.conf", parent + "/east/conf");
        keys.put("heddle.cluster.west.conf", parent + "/west/conf");
        keys.put("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "200");
        keys.put("yarn.nodemanager.remote-app-log-dir", parent + "/aggregated");
        return keys;
    }

    @BeforeAll
    static void start() throws IOException {
        int port = TestCluster.freePort();
        zooKeeper = ZooKeeper.start(folder, port);
        Map<String, String> west = TestCluster.pair("127.0.0.1:" + port);
        west.putAll(member(folder, "west"));
        west.put("hadoop.zk.timeout-ms", "4000");
        lender = new TestCluster(Files.createDirectory(folder.resolve("west")), west);
        active = lender.startManager("rm1");
        active.awaitOutput("now active");
        standby = lender.startManager("rm2");
        lenderNode = lender.startNode(Map.of());

        Map<String, String> east = member(folder, "east");
        // Also how long the lender may be silent, which a failover must fit in.
        east.put("yarn.nm.liveness-monitor.expiry-interval-ms", "25000");
        east.put("yarn.client.nodemanager-connect.max-wait-ms", "3000");
        home = new TestCluster(Files.createDirectory(folder.resolve("east")), east);
        homeManager = home.startManager(HEDDLE);
        homeNode = home.startNode(SMALL);
    }

    @AfterAll
    static void stop() {
        home.close();
        lender.close();
        zooKeeper.close();
    }

    @Test
    @Order(1)
    void aJobRunsOnBothClustersThroughAFailoverOfTheLenderAndARestartOfItsHome() throws Exception {
        PuppetJob job = new PuppetJob(home, 3)
                .hold(FIRST_MAP)
                .hold(SECOND_MAP)
                .hold(THIRD_MAP)
                .start();
        assertThat(new Run[] {job.awaitStart(FIRST_MAP), job.awaitStart(SECOND_MAP), job.awaitStart(THIRD_MAP)})
                .extracting(Run::node)
                .containsExactlyInAnyOrder(homeNode.id(), lenderNode.id(), lenderNode.id());
        assertThat(home.heddle("why", job.id()).succeeds().out()).contains("borrowed 2 containers from cluster west");

        active.kill();
        standby.awaitOutput("now active");
        homeManager.kill();
        homeManager = home.restart(homeManager);
        eventually()
                .untilAsserted(() ->
                        assertThat(home.application(job.id()).containers()).isEqualTo(4));
        job.release(FIRST_MAP);
        job.release(SECOND_MAP);
        job.release(THIRD_MAP);

        // Wherever the reducer runs, some of its input is on the other cluster.
        job.assertSucceeds();
        job.assertRanOnce(FIRST_MAP, SECOND_MAP, THIRD_MAP, REDUCER);
        assertThat(home.attempts(job.id())).hasSize(1);
        lender.assertSucceeds(job.id());
        assertThat(lender.application(job.id()))
                .extracting(ApplicationView::type, ApplicationView::containers)
                .containsExactly("heddle-loan", 0);
        eventually()
                .untilAsserted(() -> assertThat(
                                home.heddle("logs", job.id()).succeeds().out())
                        .contains(FIRST_MAP + "_0' done", SECOND_MAP + "_0' done", THIRD_MAP + "_0' done"));
    }

    @Test
    @Order(2)
    void whenTheLenderDiesItsMapsRunAgainAtHomeAndDoNotCountAsFailures() throws Exception {
        PuppetJob job = new PuppetJob(home, 3)
                .hold(FIRST_MAP)
                .hold(SECOND_MAP)
                .hold(THIRD_MAP)
                .start();
        String[] borrowed = Stream.of(FIRST_MAP, SECOND_MAP, THIRD_MAP)
                .filter(map -> job.awaitStart(map).node().equals(lenderNode.id()))
                .toArray(String[]::new);
        assertThat(borrowed).hasSize(2);
        // One leaves its output there, and the other still runs.
        job.release(borrowed[0]);
        job.awaitEnd(borrowed[0]);

        active.kill();
        standby.kill();
        lenderNode.crash();
        for (String map : new String[] {FIRST_MAP, SECOND_MAP, THIRD_MAP}) {
            if (!map.equals(borrowed[0])) {
                job.release(map);
            }
        }

        job.assertSucceeds();
        for (String map : borrowed) {
            assertThat(job.runs(map)).extracting(Run::node).containsExactly(lenderNode.id(), homeNode.id());
        }
        assertThat(job.report()).contains("Killed map tasks").doesNotContain("Failed map tasks");
    }
}
