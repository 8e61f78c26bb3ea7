package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class PlanIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void aFileFromElsewhereShowsWhatWouldStart() throws Exception {
        Path drafts = Files.createDirectory(folder.resolve("my drafts"));
        Files.writeString(drafts.resolve("etl.xml"), "<queue name='etl'/>");
        Path file = Files.writeString(drafts.resolve("new.xml"), """
                <allocations xmlns:xi='http://www.w3.org/2001/XInclude'>
                  <queue name='default'/>
                  <xi:include href='etl.xml'/>
                </allocations>
                """);
        try (TestCluster cluster = TestCluster.start(
                folder, Map.of("yarn.scheduler.capacity.maximum-am-resource-percent", "0.01"), HEDDLE, HEDDLE)) {
            cluster.heddle("run", "--", "sh", "-c", "echo holding; sleep 600").awaitOutput("holding");
            Program second = cluster.heddle("run", "--", "true");
            second.awaitOutput("Masters in queue");

            assertThat(cluster.heddle("plan", file).succeeds().out())
                    .containsPattern("root.etl +maximum +no such queue +8 GB")
                    .containsPattern(WordCountJob.applicationOf(second) + " +root.default +1 +0 +0");
            assertThat(cluster.operations().queues().children()).hasSize(1);
            assertThat(cluster.heddle("plan", drafts.resolve("missing.xml")).refuses(1))
                    .contains("no such file");
        }
    }

    @Test
    void thePackingTestPrintsItsFigure() throws Exception {
        Path nodes = Files.writeString(folder.resolve("nodes.csv"), "n,32000,65536,2,T4\n".repeat(10));
        Path pods = Files.writeString(folder.resolve("pods.csv"), "p,1000,1024,1,400\n");
        try (TestCluster cluster = new TestCluster(folder, Map.of())) {
            assertThat(cluster.heddle("sim", "pack", "--nodes", nodes, "--pods", pods, "--seeds", "2", "--json")
                            .succeeds()
                            .out())
                    .contains("\"allocatedGpuPercent\" : 80.0");
        }
    }
}
