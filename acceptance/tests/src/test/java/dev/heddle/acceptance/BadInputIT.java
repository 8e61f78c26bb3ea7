package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each mistake gets one message and the right status, and daemons stop when told to. */
class BadInputIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "aps, Did you mean apps",
        "app, ID",
        "run, CMD",
        "run -n 0 -- true, from 1 to",
        "run --memory lots -- true, such as 512m",
        "up --nodes many, from 1 to",
        "nodes --jsn, --json",
        "drain a --timeout soon, such as 90s",
        "drain a --timeout 1h --cancel, exclusive"
    })
    void wrongUsageIsStatusTwo(String line, String advice) throws Exception {
        assertThat(Program.heddle(folder, Map.of(), (Object[]) line.split(" ")).refuses(2))
                .contains(advice);
    }

    @ParameterizedTest
    @CsvSource({
        "apps, heddle up",
        "manager, --conf",
        "agent --conf nowhere, nowhere",
        "demo absent.txt, absent.txt: no such file",
        "demo ., is a folder"
    })
    void somethingMissingIsStatusOne(String line, String advice) throws Exception {
        assertThat(Program.heddle(folder, Map.of(), (Object[]) line.split(" ")).refuses(1))
                .contains(advice)
                .hasLineCount(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"apps", "kill application_1_0001", "run -- true"})
    void aManagerThatIsDownIsReported(String line) throws Exception {
        try (TestCluster cluster = new TestCluster(folder, Map.of())) {
            assertThat(cluster.heddle((Object[]) line.split(" ")).refuses(1))
                    .contains("does not answer")
                    .hasLineCount(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "manager, yarn.resourcemanager.address",
        "manager, yarn.resourcemanager.webapp.address",
        "agent, yarn.nodemanager.address"
    })
    void aPortInUseIsNamed(String daemon, String key) throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                TestCluster cluster = new TestCluster(folder, Map.of(key, "127.0.0.1:" + taken.getLocalPort()))) {
            assertThat(cluster.heddle(daemon).refuses(1)).contains(key, ":" + taken.getLocalPort());
        }
    }

    @Test
    void aBadFileIsNamed() throws Exception {
        try (TestCluster cluster = new TestCluster(folder, Map.of("yarn.nodemanager.resource.memory-mb", "plenty"))) {
            assertThat(cluster.heddle("agent").refuses(1))
                    .contains("yarn-site.xml", "memory-mb", "plenty")
                    .hasLineCount(1);

            Files.writeString(cluster.conf().resolve("yarn-site.xml"), "<configuration><property>");
            assertThat(cluster.heddle("manager").refuses(1))
                    .contains("yarn-site.xml")
                    .hasLineCount(1);
        }
    }

    @Test
    void capacitiesThatDoNotAddUpGetOneMessage() throws Exception {
        try (TestCluster cluster =
                new TestCluster(folder, Map.of("yarn.scheduler.capacity.root.default.capacity", "90"))) {
            assertThat(cluster.heddle("manager").refuses(1))
                    .contains("capacity-scheduler.xml", "root", "90")
                    .hasLineCount(1);
        }
    }

    @Test
    void daemonsNameIgnoredKeysOnceAndStopOnSigterm() throws Exception {
        String misspelt = "yarn.nodemanager.resource.memory_mb";
        try (TestCluster cluster = new TestCluster(folder, Map.of(misspelt, "1024"))) {
            Program manager = cluster.startManager(HEDDLE);
            Program agent = cluster.startAgent(HEDDLE);
            manager.awaitOutput(misspelt);
            agent.awaitOutput(misspelt);

            assertThat(cluster.heddle("manager").refuses(1)).hasLineCount(1);
            assertThat(manager.terminate().err())
                    .containsOnlyOnce(misspelt)
                    .doesNotContain("resource.cpu-vcores", "minimum-allocation-mb");
            assertThat(agent.terminate().err())
                    .containsOnlyOnce(misspelt)
                    .doesNotContain("yarn.resourcemanager.admin.address");
        }
    }
}
