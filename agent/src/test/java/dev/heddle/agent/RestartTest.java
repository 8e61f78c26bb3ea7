package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.apache.hadoop.yarn.api.records.LocalResourceType.FILE;
import static org.apache.hadoop.yarn.api.records.LocalResourceVisibility.PRIVATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.state.Shelf;
import dev.heddle.agent.state.StateFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.apache.commons.io.file.PathUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RestartTest extends NodeTest {
    @BeforeEach
    void useTheDefault() {
        node.unset("yarn.nodemanager.recovery.supervised");
    }

    @Test
    void afterKillNineContainersAreAdoptedWithTheirExitCodesAndRunOnce() throws Exception {
        Process first = node.startProcess();
        NodeId id = node.id();
        Master master = node.application();
        String count = "echo run >> " + node.path("runs") + "; ";
        ContainerId endsUnwatched = master.start(count + waitFor("early") + "exit 7");
        ContainerId endsLater = master.start(count + waitFor("late") + "exit 8");
        Master.Launch stoppedLater = master.container(count + LINGER);
        stoppedLater.start();
        String unwatched = node.output(endsUnwatched);
        node.output(endsLater);
        String lingering = node.output(stoppedLater.id);

        first.destroyForcibly().waitFor();
        Files.createFile(node.path("early"));
        eventually().until(() -> !TestNode.isRunning(unwatched));
        node.start();

        assertThat(node.id()).as("the port that the first agent chose").isEqualTo(id);
        assertThat(node.registration().getNMContainerStatuses()).hasSize(3);
        assertThat(node.end(endsUnwatched).getExitStatus()).isEqualTo(7);
        Files.createFile(node.path("late"));
        assertThat(node.end(endsLater).getExitStatus()).isEqualTo(8);
        assertThat(stoppedLater.refusal()).hasMessageContaining("used before");
        master.stop(stoppedLater.id);
        assertThat(node.end(stoppedLater.id).getExitStatus()).isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
        assertThat(TestNode.isRunning(lingering)).isFalse();
        assertThat(Files.readAllLines(node.path("runs"))).hasSize(3);
    }

    @Test
    void aCleanStopKeepsContainersCacheAndKeysAndNeedsNoManager() throws Exception {
        Path source = Files.writeString(node.path("resource"), "x");
        Master master = node.start().application();
        Master.Launch launch = master.container(LINGER).with("f", source, FILE, PRIVATE);
        String pid = node.output(launch.start());
        Master.Launch next = master.container("cat f; echo").with("f", source, FILE, PRIVATE);
        Files.delete(source);
        Path stale = Files.createDirectories(node.path("local/usercache/bob/appcache/application_1_0001"));

        node.stop();
        assertThat(node.manager.departures).isEmpty();
        node.set("yarn.nodemanager.localizer.cache.target-size-mb", 0).start();

        assertThat(node.output(next.start())).isEqualTo("x");
        assertThat(stale).doesNotExist();

        node.stop();
        node.manager.close();
        node.launch();
        assertThat(TestNode.isRunning(pid)).isTrue();
        assertThat(master.stop(launch.id).getFailedRequests()).isEmpty();
        eventually().until(() -> !TestNode.isRunning(pid));
        assertThatThrownBy(master.container("true")::send).isInstanceOf(NMNotYetReadyException.class);
    }

    @Test
    void aStopThatWasUnderWayIsCompletedWithItsReason() throws Exception {
        node.set("yarn.nodemanager.sleep-delay-before-sigkill.ms", 60_000);
        Process first = node.startProcess();
        Master master = node.application();
        ContainerId id = master.start("trap '' TERM; " + LINGER);
        String pid = node.output(id);
        master.stop(id);

        first.destroyForcibly().waitFor();
        node.unset("yarn.nodemanager.sleep-delay-before-sigkill.ms").start();

        assertThat(node.end(id).getExitStatus()).isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
        assertThat(TestNode.isRunning(pid)).isFalse();
    }

    @Test
    void aContainerThatWasStillLocalisingIsLaunchedByTheNextAgent() throws Exception {
        Path source = node.path("slow");
        new ProcessBuilder("mkfifo", source.toString()).start().waitFor();
        FileTime submitted = Files.getLastModifiedTime(source);
        ContainerId id = node.start()
                .application()
                .container("cat f")
                .with("f", source, FILE, PRIVATE)
                .start();

        try (OutputStream silent = Files.newOutputStream(source)) {
            silent.flush();
            node.stop();
        }
        Files.delete(source);
        Files.setLastModifiedTime(Files.writeString(source, "arrived\n"), submitted);
        node.start();

        assertThat(node.output(id)).isEqualTo("arrived");
    }

    @Test
    void aContainerWhoseKeeperWasKilledIsReportedLostAndSweptUp() throws Exception {
        ContainerId id = node.start().application().start(LINGER);
        String pid = node.output(id);
        node.stop();
        ProcessHandle keeper = ProcessHandle.of(Long.parseLong(pid))
                .flatMap(ProcessHandle::parent)
                .orElseThrow();
        keeper.destroyForcibly();

        node.start();

        assertThat(node.end(id).getExitStatus()).isEqualTo(154);
        assertThat(TestNode.isRunning(pid)).isFalse();
    }

    @Test
    void afterTheMachineRestartsContainersAreAbortedAndTheCacheIsNotTrusted() throws Exception {
        Path source = Files.writeString(node.path("resource"), "x");
        ContainerId id = node.start()
                .application()
                .container(LINGER)
                .with("f", source, FILE, PRIVATE)
                .start();
        String pid = node.output(id);
        node.stop();
        ProcessHandle.of(Long.parseLong(pid)).orElseThrow().destroyForcibly();
        try (StateFolder state = StateFolder.open(node.path("data/agent"))) {
            Shelf shelf = state.shelf("node");
            shelf.put("run", shelf.read("run", fields -> fields).orElseThrow().with("boot", "an earlier boot"));
        }

        node.start();

        assertThat(node.end(id).getExitStatus()).isEqualTo(ContainerExitStatus.ABORTED);
        eventually()
                .until(() -> TestNode.names(node.path("local/usercache/alice/filecache"))
                        .isEmpty());
    }

    /** The folder was written by the first release, and must never be regenerated. */
    @Test
    void aDataFolderOfTheFirstFormatIsTakenOver() throws Exception {
        PathUtils.copyDirectory(
                Path.of(RestartTest.class.getResource("/format-1").toURI()),
                Files.createDirectories(node.path("data/agent")));
        Files.writeString(
                Files.createDirectories(node.logDir(ContainerId.fromString("container_1000_0001_01_000001")))
                        .resolve("stdout"),
                "left behind");
        node.set("yarn.log-aggregation-enable", true)
                .set("yarn.nodemanager.address", "127.0.0.1:" + freePort())
                .set("yarn.nodemanager.webapp.address", "127.0.0.1:" + freePort())
                .start();

        assertThat(node.registration().getRunningApplications()).containsExactly(ApplicationId.newInstance(1000, 2));
        assertThat(node.end(ContainerId.fromString("container_1000_0002_01_000001"))
                        .getExitStatus())
                .isEqualTo(7);
        assertThat(node.end(ContainerId.fromString("container_1000_0002_01_000002"))
                        .getExitStatus())
                .isEqualTo(ContainerExitStatus.ABORTED);
        eventually().until(() -> !node.manager.uploads.isEmpty());
        assertThat(LogUploadTest.uploaded(node, node.application())).contains("left behind");
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Test
    void aStoredPortThatIsTakenMattersOnlyIfApplicationsDependOnIt() throws Exception {
        node.start().stop();
        try (ServerSocket squatter = new ServerSocket(node.id().getPort(), 1, InetAddress.getLoopbackAddress())) {
            assertThat(node.start().id().getPort()).isNotEqualTo(squatter.getLocalPort());
        }
        node.end(node.application().start("true"));
        node.stop();
        try (ServerSocket squatter = new ServerSocket(node.id().getPort(), 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(node::launch)
                    .hasMessageContainingAll(":" + squatter.getLocalPort(), "know it by that port");
        }
    }
}
