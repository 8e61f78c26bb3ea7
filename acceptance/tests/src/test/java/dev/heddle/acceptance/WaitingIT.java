package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import dev.heddle.api.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Whoever waits is told why, and an operator can see what is held and for whom. */
class WaitingIT {
    private static final String MASTERS_SHARE = "yarn.scheduler.capacity.maximum-am-resource-percent";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private TestCluster cluster;

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void withNoNodesARunSaysHowToStartOneAndThenGoesOn() throws Exception {
        cluster = TestCluster.start(folder, Map.of(), HEDDLE);
        Program run = cluster.heddle("run", "--", "echo", "at last");
        run.awaitOutput("No agent has registered.*heddle agent");
        cluster.startAgent(HEDDLE);
        assertThat(run.succeeds().out()).isEqualTo("at last\n");
    }

    @Test
    void theMastersShareIsNamedWithTheValueThatWouldAdmitTheJob() throws Exception {
        cluster = TestCluster.start(folder, Map.of(MASTERS_SHARE, "0.04"), HEDDLE, HEDDLE);
        Program first = hold("256m");
        Program second = cluster.heddle("run", "--", "true");
        second.awaitOutput("raise \\S*maximum-am-resource-percent to 0.07");
        assertThat(cluster.heddle("why", WordCountJob.applicationOf(second))
                        .succeeds()
                        .out())
                .contains("They hold 256 MB", "maximum-am-resource-percent");
        release(first);
        second.succeeds();
    }

    @Test
    void aGangStartsNothingUntilItCanStartEverything() throws Exception {
        cluster = TestCluster.start(folder, Map.of(), HEDDLE, HEDDLE);
        Program holder = hold("3g");
        Program gang = cluster.heddle("run", "--gang", "-n", "3", "--memory", "2g", "--", "echo", "together");
        gang.awaitOutput("The gang of 3 starts all at once: its master has asked for 3");
        assertThat(cluster.application(WordCountJob.applicationOf(gang)).containers())
                .as("only its master")
                .isEqualTo(1);
        release(holder);
        assertThat(gang.succeeds().out()).isEqualTo("together\n".repeat(3));

        Program tooLarge = cluster.heddle("run", "--gang", "-n", "5", "--memory", "2g", "--", "echo", "together");
        assertThat(tooLarge.refuses(1)).contains("The gang of 5", "can hold only 3");
        assertThat(tooLarge.out()).isEmpty();
    }

    @Test
    void roomReservedForALargeAskShowsInQueuesAndNodes() throws Exception {
        cluster = TestCluster.start(folder, Map.of("heddle.scheduler.reservation.delay-ms", "3000"), HEDDLE, HEDDLE);
        Program holder = hold("4g");
        Program large = cluster.heddle("run", "--memory", "6g", "--", "true");
        large.awaitOutput("wait for room");
        // Only an ask that others overtake reserves.
        cluster.heddle("run", "--memory", "256m", "--", "true").succeeds();
        // An idle reservation lapses for a while, and lasts longer each time that it is made again.
        await().atMost(Program.PATIENCE).untilAsserted(() -> {
            assertThat(cluster.operations().queues().reserved().memoryMb()).isEqualTo(3584);
            Size reserved = node().reserved();
            assertThat(reserved.memoryMb()).isEqualTo(3584);
            assertThat(cluster.heddle("queues").succeeds().out())
                    .containsPattern("root.default .* 4.5 GB, 3 cores +" + reserved.describe());
            assertThat(cluster.heddle("nodes").succeeds().out())
                    .containsPattern(" 4.5 GB, 3 cores +" + reserved.describe());
        });
        release(holder);
        large.succeeds();
    }

    @Test
    void aDrainShowsWhatHoldsItCanBeCancelledAndEndsWithTheWork() throws Exception {
        cluster = TestCluster.start(folder, Map.of(), HEDDLE);
        Program agent = cluster.startAgent(HEDDLE);
        Program holder = hold("1g");
        assertThat(cluster.heddle("drain", "elsewhere").refuses(1)).isEqualTo("No such node: elsewhere\n");
        assertThat(cluster.heddle("drain", node().id(), "--timeout", "2h")
                        .succeeds()
                        .out())
                .contains("DRAINING");
        await().atMost(Program.PATIENCE)
                .untilAsserted(
                        () -> assertThat(cluster.heddle("nodes").succeeds().out())
                                .containsPattern("DRAINING .*2 containers.*leaves by"));

        Program waiting = cluster.heddle("run", "--", "true");
        waiting.awaitOutput("takes no work");
        assertThat(cluster.heddle("drain", "--cancel", node().id()).succeeds().out())
                .contains("RUNNING");
        waiting.succeeds();

        cluster.heddle("drain", node().host()).succeeds();
        release(holder);
        await().atMost(Program.PATIENCE).until(() -> node().state() == NodeView.State.DECOMMISSIONED);
        agent.succeeds();
        assertThat(cluster.heddle("drain", "--cancel", node().id()).succeeds().err())
                .contains("Start its agent");
    }

    @Test
    void aGangOfSharesFitsOneGpuWhereWholeOnesDoNot() throws Exception {
        cluster = TestCluster.start(
                folder,
                Map.of("yarn.resource-types", "yarn.io/gpu", "yarn.nodemanager.resource-type.yarn.io/gpu", "1"),
                HEDDLE,
                HEDDLE);
        assertThat(cluster.heddle("run", "--gang", "-n", "2", "--gpus", "0.5", "--", "echo", "half")
                        .succeeds()
                        .out())
                .isEqualTo("half\nhalf\n");
        assertThat(cluster.heddle("run", "--gang", "-n", "2", "--gpus", "1", "--", "true")
                        .refuses(1))
                .contains("2 GPUs", "can hold only 1");
    }

    private NodeView node() {
        return Page.collect(cluster.operations()::nodes).get(0);
    }

    /** Returns once a container of this size runs. It stays until {@link #release}. */
    private Program hold(String memory) throws IOException {
        Program run = cluster.heddle(
                "run",
                "--memory",
                memory,
                "--",
                "sh",
                "-c",
                "echo holding; until [ -e \"$0\" ]; do sleep 0.1; done",
                folder.resolve("gate"));
        run.awaitOutput("holding");
        return run;
    }

    private void release(Program holder) throws IOException, InterruptedException {
        Files.createFile(folder.resolve("gate"));
        holder.succeeds();
    }
}
