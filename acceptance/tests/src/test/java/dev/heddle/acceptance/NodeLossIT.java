package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.REDUCER;
import static dev.heddle.acceptance.PuppetJob.SECOND_MAP;
import static dev.heddle.acceptance.TestCluster.IMPATIENT_CLIENTS;
import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.PuppetJob.Run;
import dev.heddle.acceptance.TestCluster.Node;
import dev.heddle.api.NodeView;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A node that holds a job's map output goes away: all at once, or by a drain. */
@Tag("slow")
class NodeLossIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    TestCluster cluster;
    PuppetJob job;
    Node mapNode;

    /** The master fills the first node, so the maps go to the second. One of them ends, and the other is held. */
    @BeforeEach
    void runOneMap() throws IOException {
        Map<String, String> keys = new HashMap<>(IMPATIENT_CLIENTS);
        keys.put("yarn.nm.liveness-monitor.expiry-interval-ms", "8000");
        keys.put("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "200");
        // MapReduce runs a task again only once it has given up stopping the first try, after three minutes by default.
        keys.put("yarn.client.nodemanager-connect.max-wait-ms", "3000");
        cluster = TestCluster.start(folder, keys, HEDDLE);
        cluster.startNode(Map.of("yarn.nodemanager.resource.memory-mb", "1024"));
        job = new PuppetJob(cluster, 2).hold(SECOND_MAP).start();
        eventually().until(() -> cluster.application(job.id()).containers() == 1);
        mapNode = cluster.startNode(Map.of());
        assertThat(job.awaitEnd(FIRST_MAP).node()).isEqualTo(mapNode.id());
        assertThat(job.awaitStart(SECOND_MAP).node()).isEqualTo(mapNode.id());
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void theMapsOfALostNodeRunAgainAndDoNotCountAsFailures() throws Exception {
        mapNode.crash();
        Node spare = cluster.startNode(Map.of());
        cluster.awaitNode(mapNode, NodeView.State.LOST);
        job.release(SECOND_MAP);

        job.assertSucceeds();
        assertThat(job.runs(FIRST_MAP)).extracting(Run::node).containsExactly(mapNode.id(), spare.id());
        assertThat(job.runs(SECOND_MAP)).extracting(Run::node).containsExactly(mapNode.id(), spare.id());
        assertThat(job.awaitEnd(SECOND_MAP).exitStatus()).isEqualTo(ContainerExitStatus.ABORTED);
        assertThat(job.report()).contains("Killed map tasks").doesNotContain("Failed map tasks");
    }

    @Test
    void aDrainingNodeServesItsShuffleDataAndThenLeaves() throws Exception {
        cluster.heddle("drain", mapNode.id()).succeeds();
        job.release(SECOND_MAP);
        job.awaitEnd(SECOND_MAP);

        // The node is empty, and the reducer has nowhere to run.
        eventually().during(Duration.ofSeconds(3)).untilAsserted(() -> {
            NodeView draining = cluster.operations().node(mapNode.id());
            assertThat(draining.state()).isEqualTo(NodeView.State.DRAINING);
            assertThat(draining.containers()).isZero();
            assertThat(draining.note()).contains(job.id());
        });
        Node spare = cluster.startNode(Map.of());

        job.assertSucceeds();
        job.assertRanOnce(FIRST_MAP, SECOND_MAP, REDUCER);
        assertThat(job.awaitStart(REDUCER).node()).isEqualTo(spare.id());
        cluster.awaitNode(mapNode, NodeView.State.DECOMMISSIONED);
        mapNode.agent().succeeds();
        assertThat(cluster.heddle("logs", job.id()).succeeds().out()).contains(FIRST_MAP + "_0' done");
    }
}
