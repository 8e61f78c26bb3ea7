package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.REDUCER;
import static dev.heddle.acceptance.PuppetJob.SECOND_MAP;
import static dev.heddle.acceptance.PuppetJob.THIRD_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.FleetView;
import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The controller on real agents, each of which has room for one container. */
@Tag("slow")
class FleetScalingIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    TestCluster cluster;
    TestFleet fleet;

    @AfterEach
    void stop() {
        fleet.close();
        cluster.close();
    }

    @Test
    void theClusterGrowsToFourForAJobAndShrinksBackWithNothingRunTwice() throws Exception {
        cluster = new TestCluster(folder, Map.of("heddle.scheduler.elastic", "true"));
        fleet = new TestFleet(folder);
        cluster.startManager(TestCluster.Maker.HEDDLE);
        fleet.setValues("agent", """
                fleet.scale: {min: 1, max: 6, interval: 300ms, start-up: 1s, linger: 2s}
                mapred-site.mapreduce.shuffle.port: 0
                yarn-site:
                  yarn.resourcemanager.resource-tracker.address: %s
                  yarn.resourcemanager.webapp.address: %s
                  yarn.nodemanager.resource.memory-mb: 1024
                  yarn.nodemanager.disk-health-checker.enable: false
                """.formatted(
                        cluster.key("yarn.resourcemanager.resource-tracker.address"),
                        cluster.key("yarn.resourcemanager.webapp.address")));
        fleet.pack(Checkout.INSTALLATION.resolve("packages/agent"), "1");
        fleet.start("deploy", "agent", "--version", "1").succeeds();
        Program controller = fleet.start("controller", "agent");
        TestCluster.eventually().ignoreExceptions().until(() -> nodes(NodeView.State.RUNNING) == 1);

        PuppetJob job = new PuppetJob(cluster, 3)
                .hold(FIRST_MAP)
                .hold(SECOND_MAP)
                .hold(THIRD_MAP)
                .hold(REDUCER)
                .start("mapreduce.map.memory.mb=1024", "mapreduce.reduce.memory.mb=1024");
        controller.awaitOutput("Waiting containers");
        controller.kill();
        fleet.start("controller", "agent");
        for (String map : List.of(FIRST_MAP, SECOND_MAP, THIRD_MAP)) {
            job.awaitStart(map);
        }
        assertThat(nodes(NodeView.State.RUNNING)).isEqualTo(4);
        for (String map : List.of(FIRST_MAP, SECOND_MAP, THIRD_MAP)) {
            job.release(map);
        }

        // The idle nodes drain, but stay for their maps' output.
        job.awaitStart(REDUCER);
        TestCluster.eventually().ignoreExceptions().until(() -> nodes(NodeView.State.DRAINING) == 2);
        job.release(REDUCER);
        job.assertSucceeds();
        job.assertRanOnce(FIRST_MAP, SECOND_MAP, THIRD_MAP, REDUCER);
        assertThat(job.report()).doesNotContain("Killed map tasks", "Killed reduce tasks");
        assertThat(cluster.attempts(job.id())).hasSize(1);

        TestCluster.eventually().ignoreExceptions().until(() -> nodes(NodeView.State.DECOMMISSIONED) == 3);
        FleetView.Target shrunk = TestCluster.eventually()
                .until(() -> fleet.status("agent"), status -> status.hosts().size() == 1);
        assertThat(shrunk.history())
                .extracting(FleetView.Event::text)
                .anyMatch(text -> text.startsWith("Decided: drain"))
                .noneMatch(text -> text.contains("to 5") || text.contains("deadline"));
        assertThat(nodes(NodeView.State.RUNNING)).isEqualTo(1);
    }

    private long nodes(NodeView.State state) {
        return Page.collect(cluster.operations()::nodes).stream()
                .filter(node -> node.state() == state)
                .count();
    }
}
