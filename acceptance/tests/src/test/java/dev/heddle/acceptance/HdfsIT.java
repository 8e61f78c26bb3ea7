package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ContainerView;
import dev.heddle.api.Page;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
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
        hdfs = TestCluster.startHdfs(folder);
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

    @Test
    void anAuditLineLeadsToItsJobAndToWhoeverSubmittedThat() throws Exception {
        String input = folder + "/traced.txt";
        FileSystem.get(cluster.hadoop())
                .create(new org.apache.hadoop.fs.Path(input))
                .close();
        List<Object> line =
                new ArrayList<>(List.of("run", "--name", "workflow", "--tag", "heddle.service=scheduler", "--"));
        line.addAll(Checkout.java(
                folder,
                List.of(cluster.conf(), Checkout.HADOOP_JARS),
                "org.apache.hadoop.examples.WordCount",
                "-Dmapreduce.job.reduces=0",
                input,
                input + ".counts"));
        String workflow =
                WordCountJob.applicationOf(cluster.heddle(line.toArray()).succeeds());
        String audit = hdfs.awaitOutput("(.*cmd=open\\tsrc=" + input + "\\t.*)");

        List<String> chain = cluster.heddle("trace", audit)
                .succeeds()
                .out()
                .lines()
                .map(String::strip)
                .toList();

        assertThat(chain)
                .hasSize(5)
                .startsWith("user " + System.getProperty("user.name"), "service scheduler", "application " + workflow);
        assertThat(chain.get(3)).matches(workflow.replace("application", "container container") + "_01_000002");
        assertThat(chain.get(4)).contains("\"word count\"", "SUCCEEDED", "mr_attempt_");
        assertThat(cluster.heddle("trace", workflow).succeeds().out()).contains("\"workflow\"", "\"word count\"");
    }

    private static void assertSpread(String id) {
        List<ContainerView> containers =
                Page.collect(page -> cluster.operations().containers(id, page));
        assertThat(containers.stream().map(ContainerView::node).distinct()).hasSizeGreaterThan(1);
    }
}
