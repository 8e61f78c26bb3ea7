package dev.heddle.agent;

import static dev.heddle.agent.LogUploadTest.healthReport;
import static dev.heddle.agent.LogUploadTest.uploaded;
import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.model.Tags;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The agent with a broker that never answers. */
class ShippingOutageTest extends NodeTest {
    private static final String SERVERS = "heddle.logs.kafka.bootstrap.servers";

    private ServerSocket broker;

    @BeforeEach
    void nameASilentBroker() throws IOException {
        broker = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        node.set(SERVERS, "127.0.0.1:" + broker.getLocalPort())
                .set("heddle.logs.kafka.max.block.ms", 200)
                .set("yarn.log-aggregation-enable", true);
    }

    @AfterEach
    void closeBroker() throws IOException {
        if (broker != null) {
            broker.close();
        }
    }

    private ContainerId runToItsUpload(Master master, String script, String tag) throws Exception {
        Master.Launch launch = master.container(script);
        launch.tag = tag;
        assertThat(node.end(launch.start()).getExitStatus()).isZero();
        node.finish(master);
        eventually()
                .until(() -> node.manager.uploads.stream()
                        .anyMatch(report -> report.getApplicationId().equals(master.id)
                                && report.getLogAggregationStatus() == LogAggregationStatus.SUCCEEDED));
        return launch.id;
    }

    @Test
    void theJobRunsAndItsLogsAreUploadedOnceButStayUntilTheyAreShipped() throws Exception {
        Master master = node.start().application();
        ContainerId shipped = runToItsUpload(master, "echo waiting; seq 200000", Tags.SHIP_LOGS);
        ContainerId other = runToItsUpload(node.application(), "echo not for Kafka", "a-tag");
        eventually().until(() -> Files.notExists(node.logDir(other)));
        node.stop();
        node.start();

        eventually()
                .untilAsserted(
                        () -> assertThat(healthReport(node)).contains("Kafka's topic heddle-logs does not take"));
        assertThat(node.logDir(shipped).resolve("stdout")).content().startsWith("waiting\n");
        assertThat(uploaded(node, master)).containsOnlyOnce("waiting");
        assertThat(TestNode.names(node.path("data/agent/shipping"))).containsExactly(shipped.toString());
    }

    @Test
    void theyStayOnlyWithinTheBudget() throws Exception {
        Master master = node.start().application();
        ContainerId id =
                runToItsUpload(master, "for i in {1..30}; do seq 10000 >$LOG_DIRS/part$i; done", Tags.SHIP_LOGS);
        eventually().until(() -> Files.exists(node.path("data/agent/shipping/" + id)));
        node.stop();

        node.set("heddle.agent.logs.budget-mb", 1)
                .set("yarn.nodemanager.container-log-monitor.interval-ms", 50)
                .start();

        eventually()
                .until(() -> Files.notExists(node.logDir(id))
                        && TestNode.names(node.path("data/agent/shipping")).isEmpty());
    }

    @Test
    void whereNoBrokerIsNamedTheTagHoldsNothingBack() throws Exception {
        node.unset(SERVERS).unset("heddle.logs.kafka.max.block.ms").start();

        ContainerId id = runToItsUpload(node.application(), "echo nowhere to go", Tags.SHIP_LOGS);

        eventually().until(() -> Files.notExists(node.logDir(id)));
    }
}
