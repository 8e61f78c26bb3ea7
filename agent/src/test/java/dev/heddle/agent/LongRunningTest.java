package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.tools.Tool;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** What jobs that run for months need of an agent. */
class LongRunningTest extends NodeTest {
    @Test
    void aFixedPortInTheEphemeralRangeIsNamedWithItsRemedy() throws Exception {
        Path settings = Files.createDirectories(node.path("root/proc/sys/net/ipv4"));
        Files.writeString(settings.resolve("ip_local_port_range"), "10000\t60999\n");
        Files.writeString(settings.resolve("ip_local_reserved_ports"), "45000-45500\n");
        node.set("heddle.agent.system-root", node.path("root"))
                .set("yarn.nodemanager.address", "127.0.0.1:45454")
                .set("yarn.nodemanager.webapp.address", "127.0.0.1:8042")
                .set("yarn.nodemanager.aux-services", "mapreduce_shuffle");
        assertThat(AgentConfig.read(node.settings()).ports().warnings())
                .singleElement()
                .asString()
                .startsWith("Port 13562 (mapreduce.shuffle.port) is in the kernel's ephemeral range, 10000-60999")
                .endsWith("net.ipv4.ip_local_reserved_ports=45000-45500,13562");
    }

    @Test
    void aContainerOutlivesALostPidFileAMissingServiceAndOpenConnections() throws Exception {
        Process first = node.startProcess();
        ContainerId id = node.application().start(waitFor("go") + "exit 3");
        String pid = node.output(id);
        NodeId before = node.id();
        assertThat(node.get("/ws/v1/node/info").statusCode()).isEqualTo(200);
        try (Socket held = new Socket("127.0.0.1", before.getPort())) {
            assertThat(held.isConnected()).isTrue();
            first.destroyForcibly().waitFor();
            Files.delete(node.path("data/agent/processes/" + id + ".pid"));
            node.set("yarn.nodemanager.aux-services", "gone")
                    .set("yarn.nodemanager.aux-services.gone.class", "no.Such")
                    .start();
        }
        assertThat(node.id()).isEqualTo(before);
        TestNode.eventually()
                .untilAsserted(
                        () -> assertThat(LogUploadTest.healthReport(node)).contains("service gone is down"));
        Files.createFile(node.path("go"));
        assertThat(node.end(id).getExitStatus()).isEqualTo(3);
        assertThat(node.output(id)).as("it ran once").isEqualTo(pid);
    }

    @Test
    void pastTheLogBudgetARunningContainerLosesTheStartOfItsLogAndRunsOn() throws Exception {
        node.set("heddle.agent.logs.budget-mb", 2)
                .set("yarn.nodemanager.container-log-monitor.interval-ms", 50)
                .start();
        ContainerId id = node.application().start("seq 1000000; " + waitFor("go"));
        String route = "/node/containerlogs/" + id + "/alice/stdout";
        TestNode.eventually().untilAsserted(() -> {
            String kept = node.get(route).body();
            assertThat(kept.length()).isBetween(1 << 20, 2 << 20);
            assertThat(kept.contains("\n1000000\n") && !kept.contains("\0")).isTrue();
        });
        assertThat(Long.parseLong(Tool.run(
                                "stat",
                                "--format=%b",
                                node.logDir(id).resolve("stdout").toString()))
                        * 512)
                .isLessThan(3 << 20);
        assertThat(node.manager.completions).isEmpty();
    }

    @Test
    void zerosThatAContainerWroteAreNoCut() throws Exception {
        ContainerId id = node.start().application().start("head -c 32768 /dev/zero; seq 5000");
        node.end(id);
        assertThat(node.get("/node/containerlogs/" + id + "/alice/stdout")
                        .body()
                        .length())
                .isEqualTo(56_661);
    }

    @Test
    void pastTheLogBudgetTheOldestEndedApplicationsGoFirst() throws Exception {
        node.set("heddle.agent.logs.budget-mb", 1)
                .set("yarn.nodemanager.container-log-monitor.interval-ms", 50)
                .start();
        List<ContainerId> ids = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Master master = node.application();
            ids.add(master.start("for i in {1..8}; do seq 10000 >$LOG_DIRS/part$i; done"));
            node.end(ids.get(i));
            node.finish(master);
        }
        TestNode.eventually().until(() -> Files.notExists(node.logDir(ids.get(0))));
        assertThat(node.logDir(ids.get(1)).resolve("part1")).content().startsWith("1\n");
    }
}
