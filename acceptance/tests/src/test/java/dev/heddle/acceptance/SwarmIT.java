package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class SwarmIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void aTraceIsPlayedToItsEndAndTheSwarmLeavesNothingBehind() throws Exception {
        Path trace = Files.writeString(folder.resolve("trace.csv"), """
                job,submit_seconds,containers,memory_mb,cores,run_seconds
                wide,0,200,4096,1,0.2
                narrow,1,3,1024,1,0.2
                """);
        try (TestCluster cluster = TestCluster.start(folder, Map.of(), HEDDLE)) {
            JsonNode outcome = new ObjectMapper()
                    .readTree(cluster.heddle(
                                    "sim",
                                    "swarm",
                                    "--conf",
                                    cluster.conf(),
                                    "--nodes",
                                    "4",
                                    "--poll-ms",
                                    "50",
                                    "--trace",
                                    trace,
                                    "--json")
                            .succeeds()
                            .out());
            assertThat(outcome.get("violations")).isEmpty();
            assertThat(outcome.at("/measured/completed").asInt()).isEqualTo(203);
            assertThat(cluster.operations().cluster().nodes()).isZero();
        }
    }

    @Test
    void aManagerThatIsDownIsReported() throws Exception {
        try (TestCluster cluster = new TestCluster(folder, Map.of())) {
            assertThat(cluster.heddle("sim", "swarm", "--conf", cluster.conf()).refuses(1))
                    .contains("No manager answers")
                    .hasLineCount(1);
        }
    }

    @Test
    void aNamedClusterIsLoadedInPlaceOfTheFoldersOwn() throws Exception {
        try (TestCluster west = new TestCluster(folder.resolve("west"), Map.of());
                TestCluster site = new TestCluster(
                        folder.resolve("site"),
                        Map.of(
                                "heddle.clusters",
                                "west",
                                "heddle.cluster.west.conf",
                                west.conf().toString()))) {
            assertThat(site.heddle("sim", "swarm", "--conf", site.conf(), "--cluster", "west")
                            .refuses(1))
                    .contains("No manager answers", west.key("yarn.resourcemanager.resource-tracker.address"));
        }
    }
}
