package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Json;
import dev.heddle.api.Usage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class RightSizingIT {
    /** dd holds a block of $1 in memory for as long as nobody reads it, which is until the file $2 exists. */
    private static final String HOLD =
            "dd if=/dev/zero bs=$1 count=1 iflag=fullblock | { head -c1 >/dev/null; echo holding; sleep 0.6; until [ -e \"$2\" ]; do sleep 0.2; done; }";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private Program hold(TestCluster cluster, String name, int count, String memory, String touched, Path until)
            throws Exception {
        return cluster.heddle(
                "run", "-n", count, "--name", name, "--memory", memory, "--", "sh", "-c", HOLD, "-", touched, until);
    }

    @Test
    void aKnownLoadIsMeteredWithinATenth() throws Exception {
        try (TestCluster cluster = TestCluster.start(
                folder, Map.of("yarn.nodemanager.container-monitor.interval-ms", "2000"), HEDDLE, HEDDLE)) {
            Program load = cluster.heddle(
                    "run",
                    "--memory",
                    "1g",
                    "--",
                    "sh",
                    "-c",
                    "timeout 100 sh -c 'echo spinning $$; while :; do :; done' & " + HOLD,
                    "-",
                    "400M",
                    folder.resolve("never"));
            Path spinner = Path.of("/proc", load.awaitOutput("spinning (\\d+)"), "schedstat");
            load.awaitOutput("holding");
            String id = WordCountJob.applicationOf(load);

            // How much of a core the loop gets is up to the machine, so the kernel's count says what the load is.
            eventually().untilAsserted(() -> {
                long start = System.nanoTime();
                long before = Long.parseLong(Files.readString(spinner).split(" ")[0]);
                Thread.sleep(3000);
                double cores =
                        (double) (Long.parseLong(Files.readString(spinner).split(" ")[0]) - before)
                                / (System.nanoTime() - start);
                Usage.Used used =
                        cluster.operations().usage(id, 10).containers().get(0).used();
                assertThat(used.memoryMb()).isCloseTo(400, withinPercentage(10));
                assertThat(used.cores()).isNotNull().isCloseTo(cores, withinPercentage(10));
                assertThat(used.networkInBytesPerSecond()).isNull();
            });
            assertThat(cluster.heddle("top").succeeds().out())
                    .containsPattern("queue root.default +2 +\\d+ MB +1.3 GB +1.3 GB .* unknown +unknown")
                    .contains(id);
        }
    }

    @Test
    void writesToDiskAreMetered() throws Exception {
        try (TestCluster cluster = TestCluster.start(
                folder, Map.of("yarn.nodemanager.container-monitor.interval-ms", "1000"), HEDDLE, HEDDLE)) {
            assumeFalse(Files.getFileStore(folder).type().equals("tmpfs"), "the temporary folder is not on a disk");
            String id = WordCountJob.applicationOf(cluster.heddle(
                    "run",
                    "--",
                    "bash",
                    "-c",
                    "for i in {1..3000}; do printf '%01048576d' 0 >file; sync file; sleep 0.1; done"));

            eventually()
                    .untilAsserted(() -> assertThat(cluster.operations()
                                    .usage(id, 1)
                                    .cluster()
                                    .used()
                                    .diskWriteBytesPerSecond())
                            .isNotNull()
                            .isBetween(1L << 20, 16L << 20));
        }
    }

    @Test
    void aJobThatAsksTooMuchIsAdvisedPackedTighterAndGivesWayWhenItOutgrowsThat() throws Exception {
        Map<String, String> site = Map.of(
                "yarn.nodemanager.resource.memory-mb", "4608",
                "yarn.nodemanager.container-monitor.interval-ms", "500",
                "yarn.scheduler.capacity.root.default.right-size", "true");
        try (TestCluster cluster = TestCluster.start(folder, site, HEDDLE, HEDDLE)) {
            for (int day = 1; day <= 5; day++) {
                hold(cluster, "report-2026-03-0" + day, 1, "4g", "600M", folder).succeeds();
            }
            JsonNode advice = Json.MAPPER.readTree(
                    cluster.heddle("advise", "report", "--json").succeeds().out());
            assertThat(advice.get("runs").asInt()).isEqualTo(5);
            assertThat(advice.get("memoryMb").asInt()).isBetween(600, 1024);
            assertThat(cluster.heddle("advise", "report-2026-03-05").succeeds().out())
                    .contains("asks for 4 GB", "Set --memory " + advice.get("memoryMb") + "m");

            // The node has room for one of the size that is asked.
            Program packed = hold(cluster, "report-2026-03-06", 4, "4g", "600M", folder.resolve("go"));
            packed.awaitOutput("(?s)(holding.*){4}");
            Files.createFile(folder.resolve("go"));
            packed.succeeds();

            Program grown = hold(cluster, "report-2026-03-07", 4, "4g", "1300M", folder.resolve("never"));
            String id = WordCountJob.applicationOf(grown);
            eventually()
                    .untilAsserted(() -> assertThat(cluster.containers(id))
                            .extracting(ContainerView::exitStatus)
                            .contains(-102)
                            .doesNotContain(-104));
            assertThat(cluster.operations().advice("report", null).memoryMb()).isGreaterThan(1300);
        }
    }
}
