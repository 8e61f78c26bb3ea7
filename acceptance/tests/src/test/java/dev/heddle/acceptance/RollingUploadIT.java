package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RollingUploadIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void stocksCommandReadsWhatARunningApplicationHasRolled() throws Exception {
        Map<String, String> rolling = Map.of(
                "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds", "1",
                "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds.min", "1");
        Path script = Files.writeString(folder.resolve("service"), """
                cd "$LOG_DIRS"
                exec >current
                for day in monday tuesday; do
                  echo $day >draft
                  mv draft rolled.1
                  while [[ -e rolled.1 ]] && ((SECONDS < 300)); do sleep 0.1; done
                done
                echo wednesday
                touch "$0.rolled"
                exec sleep 300
                """);
        try (TestCluster cluster = TestCluster.start(folder, rolling, HEDDLE, HEDDLE)) {
            ApplicationId id = submit(cluster, "bash " + script);
            eventually().until(() -> Files.exists(folder.resolve("service.rolled")));

            String logs = cluster.client(
                            "yarn",
                            Map.of(),
                            List.of(Checkout.HADOOP_JARS),
                            "org.apache.hadoop.yarn.client.cli.LogsCLI",
                            "-applicationId",
                            id)
                    .succeeds()
                    .out();

            assertThat(logs.lines()).containsOnlyOnce("monday", "tuesday", "wednesday");
            assertThat(logs).contains("LogAggregationType: AGGREGATED", "LogAggregationType: LOCAL");
        }
    }

    private static ApplicationId submit(TestCluster cluster, String command) throws Exception {
        ApplicationClientProtocol manager =
                ClientRMProxy.createRMProxy(cluster.hadoop(), ApplicationClientProtocol.class);
        try {
            ApplicationId id = manager.getNewApplication(GetNewApplicationRequest.newInstance())
                    .getApplicationId();
            ContainerLaunchContext launch =
                    ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(command), null, null, Map.of());
            ApplicationSubmissionContext submission = ApplicationSubmissionContext.newInstance(
                    id, "service", "default", null, launch, false, true, 1, Resource.newInstance(256, 1));
            submission.setLogAggregationContext(LogAggregationContext.newInstance(null, null, "^rolled", null));
            manager.submitApplication(SubmitApplicationRequest.newInstance(submission));
            return id;
        } finally {
            RPC.stopProxy(manager);
        }
    }
}
