package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.ContainerView;
import dev.heddle.api.Page;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Idle capacity is lent, and comes back. */
@Tag("slow")
class PreemptionIT {
    private static final String ROOT = "yarn.scheduler.capacity.root.";
    private static final String MONITOR = "yarn.resourcemanager.monitor.capacity.preemption.";

    @Test
    void sparkLosesBorrowedExecutorsToMapReduceAndBothCountRight(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        Map<String, String> keys = Map.of(
                ROOT + "queues",
                "default,etl",
                ROOT + "default.capacity",
                "50",
                ROOT + "default.user-limit-factor",
                "2",
                ROOT + "etl.capacity",
                "50",
                "yarn.resourcemanager.scheduler.monitor.enable",
                "true",
                MONITOR + "monitoring_interval",
                "1000",
                MONITOR + "max_wait_before_kill",
                "2000");
        try (TestCluster cluster = TestCluster.start(folder, keys, HEDDLE, HEDDLE)) {
            // Five containers of 1.5 GB leave half a gigabyte of the node's eight, and keep them until the gate opens.
            Path gate = folder.resolve("gate");
            WordCountJob borrower = new WordCountJob(cluster, 4);
            Program spark = borrower.startSpark("spark.executor.instances=4", "spark.test.gate=" + gate);
            String id = WordCountJob.applicationOf(spark);
            await().atMost(Program.PATIENCE)
                    .until(() -> containers(cluster, id).stream()
                                    .filter(container -> container.state() == ContainerView.State.RUNNING)
                                    .count()
                            == 5);

            WordCountJob owner = new WordCountJob(cluster, 2);
            owner.startMapReduce("mapreduce.job.queuename=etl").succeeds();
            owner.assertCountsAreRight();

            List<ContainerView> lent = containers(cluster, id);
            assertThat(lent).extracting(ContainerView::exitStatus).contains(ContainerExitStatus.PREEMPTED);
            assertThat(lent.get(0).state()).as("Spark's master").isEqualTo(ContainerView.State.RUNNING);

            Files.createFile(gate);
            spark.succeeds();
            borrower.assertCountsAreRight();
        }
    }

    private static List<ContainerView> containers(TestCluster cluster, String id) {
        return Page.collect(page -> cluster.operations().containers(id, page));
    }
}
