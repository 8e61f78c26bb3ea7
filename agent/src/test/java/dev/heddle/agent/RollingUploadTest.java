package dev.heddle.agent;

import static dev.heddle.agent.LogUploadTest.uploaded;
import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.users.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RollingUploadTest extends NodeTest {
    private static final String AGGREGATION = "yarn.nodemanager.log-aggregation.";

    @BeforeEach
    void rollEverySecond() {
        node.set("yarn.log-aggregation-enable", true)
                .set(AGGREGATION + "roll-monitoring-interval-seconds", 1)
                .set(AGGREGATION + "roll-monitoring-interval-seconds.min", 1);
    }

    private ContainerId start(Master master, String script, String include, String exclude) throws Exception {
        Master.Launch launch = master.container(script);
        launch.logs = LogAggregationContext.newInstance(null, null, include, exclude);
        return launch.start();
    }

    /** As a logger does when it rolls a file over, and returns once the agent has taken that away. */
    private void roll(ContainerId id, String name, String text) throws IOException {
        Path file = Files.move(
                Files.writeString(node.path("draft"), text + "\n"),
                node.logDir(id).resolve(name));
        eventually().until(() -> Files.notExists(file));
    }

    private List<String> parts(Master master) throws IOException {
        return TestNode.names(node.path("uploaded/alice/bucket-logs-tfile/0001/" + master.id)).stream()
                .filter(name -> !name.startsWith("."))
                .toList();
    }

    private boolean isReported(LogAggregationStatus status) {
        return node.manager.uploads.stream().anyMatch(report -> report.getLogAggregationStatus() == status);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TFile", "IFile"})
    void rolledFilesAndEndedContainersGoUpWhileTheJobRunsAndEachOnce(String format) throws Exception {
        node.set("yarn.log-aggregation.file-formats", format)
                .set(
                        "yarn.log-aggregation.file-controller.IFile.class",
                        LogAggregationIndexedFileController.class.getName());
        Master master = node.start().application();
        ContainerId service = start(
                master, "echo secret >$LOG_DIRS/app.log.private; echo current; sleep 60", "^app\\.log\\.", "private");
        node.output(service);
        ContainerId task = start(master, "echo brief", "^app\\.log\\.", "private");
        node.end(task);

        roll(service, "app.log.1", "monday");
        roll(service, "app.log.1", "tuesday");
        eventually().until(() -> Files.notExists(node.logDir(task)) && isReported(LogAggregationStatus.RUNNING));

        assertThat(uploaded(node, master))
                .contains("monday", "tuesday", "brief")
                .doesNotContain("current", "secret");
        assertThat(isReported(LogAggregationStatus.SUCCEEDED)).isFalse();
        String route = "/ws/v1/node/containers/" + service + "/logs";
        assertThat(node.get(route).body()).contains("AGGREGATED", "app.log.1");
        assertThat(node.get(route + "?local=true").body()).contains("stdout").doesNotContain("app.log.1");
        assertThat(node.get(route + "/app.log.1").body()).contains("monday", "tuesday");
        assertThat(node.get(route + "/app.log.2").statusCode()).isEqualTo(404);
        assertThat(node.get("/ws/v1/node/containers/" + task + "/logs/stdout").body())
                .contains("brief");
        node.finish(master);
        eventually().until(() -> isReported(LogAggregationStatus.SUCCEEDED));
        assertThat(uploaded(node, master).lines()).containsOnlyOnce("monday", "tuesday", "brief", "current", "secret");
    }

    @Test
    void aFileThatIsStillOpenStaysEvenAcrossARestart() throws Exception {
        Master master =
                node.set("yarn.nodemanager.recovery.supervised", true).start().application();
        ContainerId id = start(master, waitFor("go") + "echo written later", ".*", null);
        node.output(id);
        roll(id, "closed", "first");
        node.stop();
        node.start();
        roll(id, "closed", "second");

        Files.createFile(node.path("go"));
        eventually().until(() -> Files.notExists(node.logDir(id)));

        assertThat(uploaded(node, master).lines()).containsOnlyOnce("first", "second", "written later");
    }

    @Test
    void onlyThisNodesOldestPartsGo() throws Exception {
        Master master =
                node.set(AGGREGATION + "num-log-files-per-app", 2).start().application();
        ContainerId id = start(master, LINGER, "^old", null);
        node.output(id);
        roll(id, "old", "first");
        String neighbour = node.id().getHost() + "_" + node.id().getPort() + "1_1000";
        Path neighbours =
                Files.createFile(node.path("uploaded/alice/bucket-logs-tfile/0001/" + master.id + "/" + neighbour));
        roll(id, "old", "second");
        roll(id, "old", "third");

        assertThat(parts(master)).hasSize(3).contains(neighbour);
        Files.delete(neighbours);
        assertThat(uploaded(node, master)).contains("second", "third").doesNotContain("first");
    }

    @Test
    void aRoundThatFailsDeletesNothing() throws Exception {
        Path blocked = Files.createFile(node.path("uploaded"));
        Master master = node.start().application();
        ContainerId id = start(master, "echo precious >$LOG_DIRS/old; " + LINGER, "^old", null);

        eventually().until(() -> isReported(LogAggregationStatus.RUNNING_WITH_FAILURE));
        assertThat(node.get("/ws/v1/node/containers/" + id + "/logs/old").body())
                .contains("precious");
        Files.delete(blocked);

        eventually().until(() -> Files.notExists(node.logDir(id).resolve("old")));
        assertThat(uploaded(node, master)).contains("precious");
    }

    @Test
    void aUsersFileLeavesNoCopyOnTheNode() throws Exception {
        assumeTrue(Identity.ofAgent().uid() == 0, "becoming another user needs root");
        Files.writeString(node.path("container-executor.cfg"), "allowed.system.users=nobody\n");
        node.set(
                "yarn.nodemanager.container-executor.class",
                "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor");
        Master master = node.start().application();
        ContainerId id = start(master, "id -un >$LOG_DIRS/old; " + LINGER, "^old", null);
        node.output(id);

        eventually().until(() -> Files.notExists(node.logDir(id).resolve("old")));

        assertThat(uploaded(node, master).lines()).containsOnlyOnce("nobody");
        try (Stream<Path> files = Files.walk(node.path("logs"))) {
            assertThat(files).noneMatch(file -> file.endsWith("old"));
        }
    }
}
