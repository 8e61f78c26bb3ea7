package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.acceptance.TestCluster.Node;
import dev.heddle.api.NodeView;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** On a real file system that only the agent and its containers see. */
class FullDiskIT {
    private static final int DISK_BYTES = 8 << 20;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void aFullDiskIsNamedSparesRunningWorkAndComesBackByItself() throws Exception {
        Path disk = Files.createDirectory(folder.resolve("disk"));
        Process trial = new ProcessBuilder(withOwnDisk(disk, "true")).start();
        assumeTrue(trial.waitFor() == 0, "this user may not mount a file system in a namespace of its own");

        try (TestCluster cluster = TestCluster.start(folder, Map.of(), HEDDLE)) {
            Node node = cluster.startNode(
                    Map.of(
                            "yarn.nodemanager.log-dirs", disk.toString(),
                            "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", "90",
                            "yarn.nodemanager.disk-health-checker.interval-ms", "100"),
                    withOwnDisk(disk).toArray());
            Path ballast = Path.of("/proc/" + node.agent().pid() + "/root" + disk, "ballast");
            Path gate = folder.resolve("gate");
            Program running = cluster.heddle(
                    "run", "--", "sh", "-c", "echo waiting; until [ -e \"$0\" ]; do sleep 0.1; done", gate);
            running.awaitOutput("(?m)^waiting$");

            Files.write(ballast, new byte[DISK_BYTES / 100 * 91]);
            assertThat(cluster.awaitNode(node, NodeView.State.UNHEALTHY).note()).contains(disk + " is full");
            Program waiting = cluster.heddle("run", "--", "true");
            String id = WordCountJob.applicationOf(waiting);
            eventually()
                    .untilAsserted(() ->
                            assertThat(cluster.application(id).diagnostics()).contains(disk + " is full"));
            Files.createFile(gate);
            running.succeeds();
            assertThat(cluster.attempts(WordCountJob.applicationOf(running))).hasSize(1);

            Files.write(ballast, new byte[DISK_BYTES / 2]);
            cluster.awaitNode(node, NodeView.State.RUNNING);
            waiting.succeeds();
        }
    }

    private static List<String> withOwnDisk(Path disk, String... command) {
        String mount = "mount -t tmpfs -o size=%d tmpfs \"$0\" && exec \"$@\"".formatted(DISK_BYTES);
        return Stream.concat(
                        Stream.of("unshare", "--map-root-user", "--mount", "sh", "-c", mount, disk.toString()),
                        Stream.of(command))
                .toList();
    }
}
