package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogUploadTest extends NodeTest {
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
    void logsStayReadableUntilTheirUploadSucceedsEvenAcrossARestart() throws Exception {
        Path blocked = Files.createFile(node.path("uploaded"));
        Master master = node.start().application();
        ContainerId id = master.start("echo precious; exit 1");
        node.end(id);
        node.finish(master);

        awaitReport(LogAggregationStatus.RUNNING_WITH_FAILURE);
        assertThat(node.manager.uploads.get(0).getDiagnosticMessage()).contains("will be tried again");
        node.stop();
        node.start();
        assertThat(node.get("/ws/v1/node/containers/" + id + "/logs/stdout").body())
                .contains("precious");

        Files.delete(blocked);
        awaitReport(LogAggregationStatus.SUCCEEDED);
        assertThat(uploaded(node, master)).contains("precious");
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
}
