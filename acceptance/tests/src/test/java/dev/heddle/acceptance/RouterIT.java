package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.REDUCER;
import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ApplicationView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Stock's engines and {@code yarn} command, with only the router's address in their files. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RouterIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster east;
    static TestCluster west;
    static TestCluster front;
    static Program westManager;
    static Program router;

    @BeforeAll
    static void start() throws IOException {
        Map<String, String> shared = new HashMap<>(TestCluster.IMPATIENT_CLIENTS);
        shared.put("yarn.nodemanager.remote-app-log-dir", folder + "/aggregated");
        east = TestCluster.start(folder.resolve("east"), shared, HEDDLE, HEDDLE);
        west = new TestCluster(folder.resolve("west"), shared);
        westManager = west.startManager(HEDDLE);
        west.startAgent(HEDDLE);
        Map<String, String> keys = TestCluster.routerKeys(Map.of("east", east, "west", west));
        keys.putAll(shared);
        keys.put("ipc.client.rpc-timeout.ms", "30000");
        front = new TestCluster(folder.resolve("router"), keys);
        router = front.startRouter();
    }

    @AfterAll
    static void stop() {
        front.close();
        west.close();
        east.close();
    }

    @Test
    @Order(1)
    void jobsOnBothClustersOutliveTheRouter() throws Exception {
        PuppetJob mapReduce = new PuppetJob(front, 1).hold(FIRST_MAP).start("mapreduce.job.tags=heddle.cluster=west");
        mapReduce.awaitStart(FIRST_MAP);
        assertThat(front.yarn("application", "-status", mapReduce.id())
                        .succeeds()
                        .out())
                .contains("State : RUNNING", "On cluster west: the tag heddle.cluster names it.");
        assertThat(front.yarn("node", "-list").succeeds().out()).contains("Total Nodes:2");
        assertThat(front.yarn("logs", "-applicationId", mapReduce.id(), "-am", "1")
                        .succeeds()
                        .out())
                .contains("MRAppMaster");

        WordCountJob spark = new WordCountJob(front, 2);
        WordCountJob flink = new WordCountJob(front, 2);
        Program sparkClient = spark.startSpark("spark.yarn.maxAppAttempts=1");
        String sparkId = WordCountJob.applicationOf(sparkClient);
        Program flinkClient = flink.startFlink("yarn.tags=heddle.cluster=west");
        String flinkId = WordCountJob.applicationOf(flinkClient);
        eventually().until(() -> east.application(sparkId).state() != ApplicationView.State.ACCEPTED);

        router.kill();
        router = front.restart(router);
        mapReduce.release(FIRST_MAP);

        mapReduce.assertSucceeds();
        mapReduce.assertRanOnce(FIRST_MAP, REDUCER);
        assertThat(west.attempts(mapReduce.id())).hasSize(1);
        sparkClient.succeeds();
        east.assertSucceeds(sparkId);
        spark.assertCountsAreRight();
        flinkClient.succeeds();
        west.assertSucceeds(flinkId);
        flink.assertCountsAreRight();
        assertThat(front.yarn("application", "-list", "-appStates", "FINISHED")
                        .succeeds()
                        .out())
                .contains(mapReduce.id(), sparkId, flinkId);
    }

    @Test
    @Order(2)
    void withOneMemberDeadEveryEngineRunsOnTheOther() throws Exception {
        westManager.kill();

        WordCountJob mapReduce = new WordCountJob(front, 1);
        east.assertSucceeds(WordCountJob.applicationOf(
                mapReduce.startMapReduce("mapreduce.job.reduces=1").succeeds()));
        mapReduce.assertCountsAreRight();
        WordCountJob spark = new WordCountJob(front, 1);
        east.assertSucceeds(WordCountJob.applicationOf(
                spark.startSpark("spark.executor.instances=1").succeeds()));
        spark.assertCountsAreRight();
        WordCountJob flink = new WordCountJob(front, 1);
        east.assertSucceeds(WordCountJob.applicationOf(
                flink.startFlink("parallelism.default=1").succeeds()));
        flink.assertCountsAreRight();

        Program sleeper = front.heddle("run", "--", "sh", "-c", "echo awake; exec sleep 900");
        sleeper.awaitOutput("awake\\n");
        String id = WordCountJob.applicationOf(sleeper);
        assertThat(front.yarn("application", "-list").succeeds().out()).contains(id);
        front.yarn("application", "-kill", id).succeeds();
        assertThat(east.application(id).state()).isEqualTo(ApplicationView.State.KILLED);
    }
}
