package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Page;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Stock's {@code yarn} command against Heddle. */
class YarnCommandIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;
    static String id;
    static String attempt;
    static String node;

    @BeforeAll
    static void start() throws IOException {
        cluster = TestCluster.start(folder, Map.of(), HEDDLE, HEDDLE);
        id = startSleeper("sleeper");
        attempt = cluster.operations().application(id).attempts().get(0).id();
        node = Page.collect(cluster.operations()::nodes).get(0).id();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void application() throws Exception {
        assertThat(yarn("ApplicationCLI", "application", "-list"))
                .containsPattern(id + "\\s+sleeper\\s.*root.default\\s+RUNNING");
        assertThat(yarn("ApplicationCLI", "application", "-status", id))
                .contains("State : RUNNING", "Queue : root.default");
    }

    @Test
    void attemptsAndContainers() throws Exception {
        String task = Page.<ContainerView>collect(page -> cluster.operations().containers(id, page))
                .get(1)
                .id();

        assertThat(yarn("ApplicationCLI", "applicationattempt", "-list", id)).containsPattern(attempt + "\\s+RUNNING");
        assertThat(yarn("ApplicationCLI", "container", "-list", attempt)).contains("containers :2", task);
        assertThat(yarn("ApplicationCLI", "container", "-status", task)).contains("State : RUNNING", "Host : " + node);
    }

    @Test
    void nodesQueuesAndLabels() throws Exception {
        assertThat(yarn("NodeCLI", "-list")).containsPattern(node + "\\s+RUNNING");
        assertThat(yarn("NodeCLI", "-status", node)).contains("Memory-Capacity : 8192MB");
        assertThat(yarn("QueueCLI", "-status", "default")).contains("State : RUNNING", "Capacity : 100.0");
        assertThat(yarn("ClusterCLI", "-lnl")).contains("Node Labels:");
    }

    @Test
    void top() throws Exception {
        try (Program top = start("TopCLI", "-rows", "40", "-cols", "200")) {
            top.awaitOutput(id);
            assertThat(top.out()).contains("1 active");
            assertThat(top.err()).doesNotContain("Could not fetch RM start time");
        }
    }

    @Test
    void logsOfARunningApplication() throws Exception {
        assertThat(yarn("LogsCLI", "-applicationId", id)).contains("LogAggregationType: LOCAL", "\nsleeper is awake\n");
        assertThat(yarn("LogsCLI", "-applicationId", id, "-am", "1")).contains("started container_");
    }

    @Test
    void killAndLogsOfAnEndedApplication() throws Exception {
        String victim = startSleeper("victim");

        yarn("ApplicationCLI", "application", "-kill", victim);

        assertThat(cluster.operations().application(victim).application().state())
                .isEqualTo(ApplicationView.State.KILLED);
        await().atMost(Program.PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(yarn("LogsCLI", "-applicationId", victim))
                        .contains("LogAggregationType: AGGREGATED", "\nvictim is awake\n"));
    }

    private static String startSleeper(String name) throws IOException {
        Program run = cluster.heddle("run", "--name", name, "--", "sh", "-c", "echo $0 is awake; exec sleep 900", name);
        run.awaitOutput("is awake");
        return WordCountJob.applicationOf(run);
    }

    private static Program start(String main, Object... arguments) throws IOException {
        Object[] line = Stream.concat(Stream.of("org.apache.hadoop.yarn.client.cli." + main), Stream.of(arguments))
                .toArray();
        return cluster.client("yarn", Map.of(), List.of(Checkout.HADOOP_JARS), line);
    }

    private static String yarn(String main, Object... arguments) throws Exception {
        return start(main, arguments).succeeds().out();
    }
}
