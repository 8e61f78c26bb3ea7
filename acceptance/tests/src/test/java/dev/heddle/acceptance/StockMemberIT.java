package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A member that is stock YARN throughout. The router cannot serve its masters, so they dial the AMRMProxy on their node. */
@Tag("slow")
class StockMemberIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void mapReduceRunsThereThroughTheRouter() throws Exception {
        String proxy = "127.0.0.1:" + TestCluster.freePort();
        Map<String, String> keys =
                Map.of("yarn.nodemanager.amrmproxy.enabled", "true", "yarn.nodemanager.amrmproxy.address", proxy);
        try (TestCluster old = TestCluster.start(folder.resolve("old"), keys, STOCK, STOCK);
                TestCluster front =
                        new TestCluster(folder.resolve("router"), TestCluster.routerKeys(Map.of("old", old)))) {
            front.startRouter();
            WordCountJob job = new WordCountJob(front, 1);
            String id = WordCountJob.applicationOf(job.startMapReduce(
                            "mapreduce.job.reduces=1",
                            "mapreduce.job.tags=heddle.cluster=old",
                            "yarn.resourcemanager.scheduler.address=" + proxy)
                    .succeeds());
            job.assertCountsAreRight();
            front.assertSucceeds(id);
            assertThat(front.application(id).cluster()).isEqualTo("old");
        }
    }
}
