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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A MapReduce job outlives its tasks, its agent and its manager. Neither daemon is told to recover. */
class RecoveryIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;
    static Program manager;
    static Program agent;

    @BeforeAll
    static void start() throws IOException {
        cluster = new TestCluster(folder, IMPATIENT_CLIENTS);
        manager = cluster.startManager(HEDDLE);
        agent = cluster.startAgent(HEDDLE);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void tasksThatThrowAreKilledOrHangRunAgain() throws Exception {
        PuppetJob job = new PuppetJob(cluster, 3)
                .order(FIRST_MAP, "exit 3")
                .order(SECOND_MAP, "kill -9 $PPID; sleep 600")
                .order(THIRD_MAP, "trap '' TERM; (setsid sleep 600 &); sleep 600")
                .start("mapreduce.task.timeout=12000", "mapreduce.task.timeout.check-interval-ms=500");

        job.assertSucceeds();

        assertThat(job.report()).contains("subprocess failed with code 3", "taskTimedOut: true");
        assertThat(job.awaitEnd(SECOND_MAP).exitStatus()).isEqualTo(128 + 9);
        assertThat(job.awaitEnd(THIRD_MAP).exitStatus()).isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
        for (String task : List.of(FIRST_MAP, SECOND_MAP, THIRD_MAP)) {
            assertThat(job.runs(task)).hasSize(2);
            assertThat(job.survivors(task)).isEmpty();
        }
    }

    @Test
    void afterTheAgentIsKilledEveryTaskHasRunOnce() throws Exception {
        PuppetJob job = startWithOneMapDoneAndTwoRunning();

        agent.kill();
        job.release(SECOND_MAP);
        eventually().until(() -> job.survivors(SECOND_MAP).isEmpty());
        agent = cluster.restart(agent);
        job.release(THIRD_MAP);

        assertFinishesUndisturbed(job);
        assertThat(job.awaitEnd(SECOND_MAP).exitStatus()).isZero();
        assertThat(job.awaitEnd(THIRD_MAP).exitStatus()).isZero();
        assertThat(cluster.heddle("logs", job.id()).succeeds().out()).contains(FIRST_MAP + "_0' done");
    }

    @Test
    void afterTheManagerIsKilledEveryTaskHasRunOnce() throws Exception {
        PuppetJob job = startWithOneMapDoneAndTwoRunning();

        manager.kill();
        job.release(SECOND_MAP);
        eventually().until(() -> job.survivors(SECOND_MAP).isEmpty());
        manager = cluster.restart(manager);
        job.release(THIRD_MAP);

        assertFinishesUndisturbed(job);
        assertThat(epoch(job.awaitStart(REDUCER))).isGreaterThan(epoch(job.awaitStart(FIRST_MAP)));
    }

    @Test
    void aRunWaitsForTheAgentThatHoldsTheRestOfItsOutput(@TempDir Path own) throws Exception {
        try (TestCluster keepsLogs = new TestCluster(own, Map.of("yarn.log-aggregation-enable", "false"))) {
            keepsLogs.startManager(HEDDLE);
            Program holder = keepsLogs.startAgent(HEDDLE);
            Path go = own.resolve("go");
            Program client = keepsLogs.heddle(
                    "run", "--", "sh", "-c", "echo first; until [ -e \"$0\" ]; do sleep 0.1; done; echo last", go);
            client.awaitOutput("(first)");
            String id = client.awaitOutput("Submitted (\\S+)");

            client.signal("STOP");
            try {
                Files.createFile(go);
                eventually().until(() -> keepsLogs.application(id).state().hasEnded());
                holder.kill();
            } finally {
                client.signal("CONT");
            }
            client.awaitOutput("The rest of the output is on (\\S+), which does not answer");
            keepsLogs.restart(holder);

            assertThat(client.succeeds().out()).isEqualTo("first\nlast\n");
        }
    }

    private static PuppetJob startWithOneMapDoneAndTwoRunning() throws IOException {
        PuppetJob job =
                new PuppetJob(cluster, 3).hold(SECOND_MAP).hold(THIRD_MAP).start();
        job.awaitEnd(FIRST_MAP);
        job.awaitStart(SECOND_MAP);
        job.awaitStart(THIRD_MAP);
        return job;
    }

    private static void assertFinishesUndisturbed(PuppetJob job) throws Exception {
        job.assertSucceeds();
        job.assertRanOnce(FIRST_MAP, SECOND_MAP, THIRD_MAP, REDUCER);
        assertThat(job.report()).contains("Launched map tasks=3", "Failed Shuffles=0");
        assertThat(cluster.attempts(job.id())).hasSize(1);
    }

    private static long epoch(Run run) {
        return ContainerId.fromString(run.container()).getContainerId() >> 40;
    }
}
