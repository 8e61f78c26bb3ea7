package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.REDUCER;
import static dev.heddle.acceptance.PuppetJob.SECOND_MAP;
import static dev.heddle.acceptance.TestCluster.IMPATIENT_CLIENTS;
import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** On HDFS, because the local file system cannot flush the journal from which a MapReduce master recovers. */
@Tag("slow")
class MasterFailureIT {
    @Test
    void theNextMasterKeepsTheFinishedMapsAndItsClientFindsIt(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        try (Program hdfs = TestCluster.startHdfs(folder);
                TestCluster cluster = TestCluster.start(folder, on(hdfs), HEDDLE, HEDDLE)) {
            PuppetJob job = new PuppetJob(cluster, 2)
                    .hold(SECOND_MAP)
                    .start("yarn.app.mapreduce.am.history.max-unflushed-events=0");
            job.awaitEnd(FIRST_MAP);
            job.awaitStart(SECOND_MAP);

            cluster.killMaster(job.id());
            eventually().until(() -> job.survivors(SECOND_MAP).isEmpty());
            job.release(SECOND_MAP);

            job.assertSucceeds();
            job.assertRanOnce(FIRST_MAP, REDUCER);
            assertThat(job.runs(SECOND_MAP)).hasSize(2);
            assertThat(cluster.attempts(job.id()).get(0).diagnostics()).contains("137");
        }
    }

    private static Map<String, String> on(Program hdfs) {
        Map<String, String> keys = new HashMap<>(IMPATIENT_CLIENTS);
        keys.put("fs.defaultFS", hdfs.awaitOutput("HDFS ready at (\\S+)\n"));
        return keys;
    }
}
