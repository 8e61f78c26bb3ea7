package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogUploadTest extends NodeTest {
    private static final String POLICY = "yarn.nodemanager.log-aggregation.policy.class";
    private static final String POLICIES = "org.apache.hadoop.yarn.server.nodemanager.containermanager.logaggregation.";

    @BeforeEach
    void turnOnUploads() {
        node.set("yarn.log-aggregation-enable", true);
    }

    /** Through the reader that {@code yarn logs} uses. */
    static String uploaded(TestNode node, Master application) throws IOException {
        ContainerLogsRequest request = new ContainerLogsRequest();
        request.setAppId(application.id);
        request.setAppOwner("alice");
        request.setBytes(Long.MAX_VALUE);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        new LogAggregationFileControllerFactory(node.hadoop())
                .getFileControllerForRead(application.id, "alice")
                .readAggregatedLogs(request, text);
        return text.toString(StandardCharsets.UTF_8);
    }

    private void awaitReport(LogAggregationStatus status) {
        eventually()
                .until(() ->
                        node.manager.uploads.stream().anyMatch(report -> report.getLogAggregationStatus() == status));
    }

    @ParameterizedTest
    @ValueSource(strings = {"TFile", "IFile"})
    void hadoopsReaderReadsWhatIsUploaded(String format) throws Exception {
        node.set("yarn.log-aggregation.file-formats", format)
                .set(
                        "yarn.log-aggregation.file-controller.IFile.class",
                        LogAggregationIndexedFileController.class.getName());
        Path secret = Files.writeString(node.path("secret"), "not a log");
        Master master = node.start().application();
        Master.Launch first = master.container(
                "echo first output; echo noise > $LOG_DIRS/gc.log; mkfifo $LOG_DIRS/pipe; ln -s %s $LOG_DIRS/link"
                        .formatted(secret));
        first.logs = LogAggregationContext.newInstance("", "^gc");
        node.end(first.start());
        node.end(master.start("echo second output >&2"));

        node.finish(master);

        awaitReport(LogAggregationStatus.SUCCEEDED);
        assertThat(uploaded(node, master))
                .contains("first output", "second output")
                .doesNotContain("noise", "not a log");
        eventually().until(() -> TestNode.names(node.path("logs")).isEmpty());
        assertThat(node.get("/ws/v1/node/containers/" + first.id + "/logs/stdout")
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void uploadsAreInStocksBuckets() throws Exception {
        Master master = new Master(node.start(), ApplicationId.newInstance(1000, 1_230_042), "alice");
        node.end(master.start("echo bucketed"));
        node.finish(master);

        awaitReport(LogAggregationStatus.SUCCEEDED);
        assertThat(node.path("uploaded/alice/bucket-logs-tfile/0042/application_1000_1230042")
                        .resolve(node.id().getHost() + "_" + node.id().getPort()))
                .isRegularFile();
    }

    /** The store is unwritable when a job fails, and is restored later. */
    @Test
    void logsAreNotLostOnAFailedUploadAndTheFailureIsVisible() throws Exception {
        Path blocked = Files.createFile(node.path("uploaded"));
        Master master = node.set("yarn.nm.liveness-monitor.expiry-interval-ms", 400)
                .start()
                .application();
        ContainerId id = master.start("echo precious; exit 1");
        node.end(id);
        node.finish(master);

        awaitReport(LogAggregationStatus.RUNNING_WITH_FAILURE);
        assertThat(node.manager.uploads.get(0).getDiagnosticMessage()).contains("will be tried again");
        node.stop();
        node.start();
        eventually().untilAsserted(() -> assertThat(healthReport(node)).contains(master.id + " are still on"));
        assertThat(node.manager.lastHeartbeat().getNodeHealthStatus().getIsNodeHealthy())
                .isTrue();
        assertThat(node.get("/ws/v1/node/containers/" + id + "/logs/stdout").body())
                .contains("precious");

        int reminders = keepAlives(master);
        eventually().until(() -> keepAlives(master) >= reminders + 2);

        Files.delete(blocked);
        awaitReport(LogAggregationStatus.SUCCEEDED);
        assertThat(uploaded(node, master)).contains("precious");
        eventually().until(() -> healthReport(node).isEmpty() && Files.notExists(node.logDir(id)));
    }

    @Test
    void logsThatCannotBeUploadedStayOnlyWithinTheBudgetAndTheirLossIsReported() throws Exception {
        Files.createFile(node.path("uploaded"));
        node.set("heddle.agent.logs.budget-mb", 1).set("yarn.nodemanager.container-log-monitor.interval-ms", 50);
        Master master = node.start().application();
        node.end(master.start("for i in {1..30}; do seq 10000 >$LOG_DIRS/part$i; done"));
        node.finish(master);

        awaitReport(LogAggregationStatus.FAILED);
        assertThat(node.manager.uploads)
                .last()
                .satisfies(report -> assertThat(report.getDiagnosticMessage()).contains("heddle.agent.logs.budget-mb"));
        assertThat(node.path("logs")).isEmptyDirectory();
    }

    static String healthReport(TestNode node) {
        return node.manager.lastHeartbeat().getNodeHealthStatus().getHealthReport();
    }

    @Test
    void theSitesPolicyChoosesContainersAndItsVerdictsOutliveARestart() throws Exception {
        node.set(POLICY, POLICIES + "AMOrFailedContainerLogAggregationPolicy")
                .set("yarn.nodemanager.recovery.supervised", true);
        Master master = node.start().application();
        Master.Launch first = master.container("echo the master");
        first.type = ContainerType.APPLICATION_MASTER;
        node.end(first.start());
        node.end(master.start("echo a success"));
        node.end(master.start("echo a failure; exit 3"));
        node.stop();
        node.start().finish(master);

        awaitReport(LogAggregationStatus.SUCCEEDED);
        assertThat(uploaded(node, master)).contains("the master", "a failure").doesNotContain("a success");
        eventually().until(() -> TestNode.names(node.path("data/agent/passed")).isEmpty());
        assertThat(node.path("logs")).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({
        POLICIES + "SampleContainerLogAggregationPolicy, 'SR:0,MIN:1', 2",
        POLICIES + "AllContainerLogAggregationPolicy,    '',           3",
        POLICIES + "SampleContainerLogAggregationPolicy, SR:lots,      1",
        "com.example.OwnPolicy,                          '',           1"
    })
    void anApplicationsPolicyComesBeforeTheSitesUnlessItCannotBeMet(String policy, String parameters, int kept)
            throws Exception {
        Master master = node.set(POLICY, POLICIES + "FailedContainerLogAggregationPolicy")
                .start()
                .application();
        for (int status : List.of(1, 0, 0)) {
            Master.Launch launch = master.container("echo some output; exit " + status);
            launch.logs = LogAggregationContext.newInstance("", "", "", "", policy, parameters);
            node.end(launch.start());
        }
        node.finish(master);

        awaitReport(LogAggregationStatus.SUCCEEDED);
        assertThat(uploaded(node, master).lines().filter("some output"::equals)).hasSize(kept);
    }

    @Test
    void aDataFolderOfTheSecondFormatIsTakenOverWithItsPatternsAndCuts() throws Exception {
        PathUtils.copyDirectory(
                Path.of(LogUploadTest.class.getResource("/format-2").toURI()),
                Files.createDirectories(node.path("data/agent")));
        Path ended = Files.createDirectories(node.logDir(ContainerId.fromString("container_1000_0001_01_000001")));
        Files.writeString(ended.resolve("stdout"), "left behind");
        Files.writeString(ended.resolve("gc.log"), "noise");
        ContainerId cut = ContainerId.fromString("container_1000_0002_01_000001");
        Files.writeString(Files.createDirectories(node.logDir(cut)).resolve("stdout"), "\0".repeat(4096) + "the rest");
        node.set("yarn.nodemanager.address", "127.0.0.1:" + RestartTest.freePort())
                .set("yarn.nodemanager.webapp.address", "127.0.0.1:" + RestartTest.freePort())
                .start();

        assertThat(node.end(cut).getExitStatus()).isEqualTo(7);
        assertThat(node.get("/node/containerlogs/" + cut + "/alice/stdout").body())
                .isEqualTo("the rest");
        awaitReport(LogAggregationStatus.SUCCEEDED);
        assertThat(uploaded(node, node.application())).contains("left behind").doesNotContain("noise");
        assertThat(node.path("data/agent/format")).hasContent("3");
    }

    @Test
    void anApplicationThatComesBackAddsToItsUploadedLogs() throws Exception {
        Master master = node.start().application();
        node.output(master.start("echo before the stop; sleep 60"));
        node.stop();
        node.start();
        node.output(master.start("echo after the stop; sleep 60"));

        node.stop();

        assertThat(uploaded(node, master)).contains("before the stop", "after the stop");
    }

    @Test
    void withoutUploadsLogsStayForTheirRetention() throws Exception {
        Master master = node.set("yarn.log-aggregation-enable", false).start().application();
        ContainerId id = master.start("echo kept");
        node.end(id);
        node.stop();
        node.start();
        assertThat(node.get("/node/containerlogs/" + id + "/alice/stdout").body())
                .isEqualTo("kept\n");

        node.stop();
        node.set("yarn.nodemanager.log.retain-seconds", 0).start();

        eventually().until(() -> TestNode.names(node.path("logs")).isEmpty());
        assertThat(node.path("uploaded")).doesNotExist();
    }

    /** How often the manager has been asked to keep the application's tokens. */
    private int keepAlives(Master master) {
        return (int) node.manager.heartbeats.stream()
                .filter(status -> status.getKeepAliveApplications().contains(master.id))
                .count();
    }
}
