package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.junit.jupiter.api.Test;

class HealthTest extends NodeTest {
    private void awaitHealth(boolean healthy, String report) {
        eventually().untilAsserted(() -> {
            NodeHealthStatus status = node.manager.lastHeartbeat().getNodeHealthStatus();
            assertThat(status.getIsNodeHealthy()).isEqualTo(healthy);
            assertThat(status.getHealthReport()).matches(report);
        });
    }

    private void writeScript(String body) throws IOException {
        Path draft = Files.writeString(node.path("draft"), "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwx------"));
        Files.move(draft, node.path("check"), StandardCopyOption.ATOMIC_MOVE);
    }

    @Test
    void aScriptTakesTheNodeOutByItsWordAloneAndBringsItBack() throws Exception {
        writeScript("echo fine; echo \"ERROR $1 is down\"");
        node.set("yarn.nodemanager.health-checker.script.path", node.path("check"))
                .set("yarn.nodemanager.health-checker.script.opts", "eth0")
                .set("yarn.nodemanager.health-checker.interval-ms", 20)
                .set("yarn.nodemanager.health-checker.timeout-ms", 500)
                .start();
        awaitHealth(false, ".* says: ERROR eth0 is down");

        writeScript("exit 1");
        awaitHealth(true, "");

        writeScript("sleep 60 & echo $! >> %s; wait".formatted(node.path("hung")));
        eventually().until(() -> node.path("hung").toFile().length() > 0);
        awaitHealth(true, ".* gave no verdict: .* did not end within 500 ms");

        writeScript("true");
        awaitHealth(true, "");
        for (String child : Files.readAllLines(node.path("hung"))) {
            assertThat(TestNode.isRunning(child)).isFalse();
        }

        Files.delete(node.path("check"));
        awaitHealth(true, ".* gave no verdict: .*No such file.*");
    }

    @Test
    void aBrokenDiskFailsALaunchWithItsOwnStatusAndTheNodeReturnsByItself() throws Exception {
        Master master = node.set("yarn.nodemanager.disk-health-checker.interval-ms", 20)
                .start()
                .application();
        eventually().ignoreExceptions().until(() -> {
            Files.deleteIfExists(node.path("logs"));
            return Files.exists(Files.createFile(node.path("logs")));
        });

        assertThat(node.end(master.start("true")).getExitStatus()).isEqualTo(ContainerExitStatus.DISKS_FAILED);
        awaitHealth(false, ".*/logs cannot be written.*");

        Files.delete(node.path("logs"));
        awaitHealth(true, "");
        assertThat(node.end(master.start("true")).getExitStatus()).isZero();
    }

    @Test
    void oneBrokenDiskOfTwoIsAvoided() throws Exception {
        node.set("yarn.nodemanager.local-dirs", Files.createFile(node.path("broken")) + "," + node.path("local"))
                .start();

        awaitHealth(true, ".*/broken cannot be written.*");
        assertThat(node.output(node.application().start("echo $LOCAL_USER_DIRS")))
                .isEqualTo(node.path("local") + "/usercache/alice/");
    }
}
