package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.TestCluster.Maker;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A site can swap its manager first or its nodes first. */
@Tag("slow")
class MixedClusterIT {
    @ParameterizedTest(name = "{0} manager, {1} node")
    @CsvSource({"HEDDLE, STOCK", "STOCK, HEDDLE"})
    void wordCountAndRunWork(Maker manager, Maker agent, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        try (TestCluster cluster = TestCluster.start(folder, Map.of(), manager, agent)) {
            WordCountJob job = new WordCountJob(cluster, 2);
            job.startMapReduce().succeeds();
            job.assertCountsAreRight();

            Program run = cluster.heddle("run", "-n", "2", "--", "printf", "%s|%s\\n", "\"$HOME\"", "<LOG_DIR>")
                    .succeeds();
            assertThat(run.out()).isEqualTo("\"$HOME\"|<LOG_DIR>\n".repeat(2));
            if (manager == Maker.STOCK) {
                assertThat(cluster.heddle("shell", "container_1_0001_01_000001").refuses(1))
                        .contains("a stock ResourceManager");
            }
        }
    }
}
