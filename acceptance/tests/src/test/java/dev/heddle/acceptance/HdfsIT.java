package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ContainerView;
import dev.heddle.api.Page;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Three agents, with HDFS for input, output, staged files and aggregated logs. */
@Tag("slow")
class HdfsIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static Program hdfs;
    static TestCluster cluster;

    @BeforeAll
    static void start() throws IOException {
        hdfs = Program.start(
                folder,
                "hdfs",
                Map.of(),
                Checkout.java(
                        folder,
                        List.of(Checkout.jar("hdfs"), Checkout.libraries("hdfs").resolve("*")),
                        "dev.heddle.acceptance.hdfs.MiniHdfs",
                        folder.resolve("hdfs")));
        // Nodes this small cannot hold a job alone, so its shuffle must cross them.
        Map<String, String> keys = Map.of(
                "fs.defaultFS",
                hdfs.awaitOutput("HDFS ready at (\\S+)\n"),
                "yarn.nodemanager.resource.memory-mb",
                "2560");
        cluster = TestCluster.start(folder, keys, HEDDLE, HEDDLE, HEDDLE, HEDDLE);
    }

    @AfterAll
    static void stop() {
        Stream.of(cluster).filter(Objects::nonNull).forEach(TestCluster::close);
        hdfs.close();
    }

    @Test
    void mapReduceCountsWords() throws Exception {
        WordCountJob job = new WordCountJob(cluster, 4);

        assertSpread(WordCountJob.applicationOf(job.startMapReduce().succeeds()));
        job.assertCountsAreRight();
    }

    @Test
    void sparkCountsWords() throws Exception {
        WordCountJob job = new WordCountJob(cluster, 4);

        assertSpread(WordCountJob.applicationOf(job.startSpark().succeeds()));
        job.assertCountsAreRight();
    }

    @Test
    void runStagesItsMasterAndLogsComeBack() throws Exception {
        Program run = cluster.heddle("run", "-n", "3", "--memory", "2g", "--", "sh", "-c", "echo from $HEDDLE_INDEX")
                .succeeds();

        assertThat(run.out().lines()).containsExactlyInAnyOrder("from 0", "from 1", "from 2");
        assertThat(cluster.heddle("logs", WordCountJob.applicationOf(run))
                        .succeeds()
                        .out())
                .contains("from 0\n", "from 1\n", "from 2\n");
    }

    private static void assertSpread(String id) {
        List<ContainerView> containers =
                Page.collect(page -> cluster.operations().containers(id, page));
        assertThat(containers.stream().map(ContainerView::node).distinct()).hasSizeGreaterThan(1);
    }
}
