package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.heddle.api.ApiClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** {@code demo} and {@code up}, which must leave nothing behind. */
class LocalClusterIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private Path temporary;
    private Map<String, String> environment;

    @BeforeEach
    void giveItsOwnTemporaryFolder() throws IOException {
        temporary = Files.createDirectory(folder.resolve("tmp"));
        environment = Map.of("HEDDLE_OPTS", "-Djava.io.tmpdir=" + temporary);
    }

    @Test
    void anInterruptedDemoLeavesNothing() throws Exception {
        try (Program demo = Program.heddle(folder, environment, "demo")) {
            demo.awaitOutput("\\d+%");
            demo.interrupt();
        }
        assertNothingIsLeft();
    }

    @Test
    void theDemoSaysWhatToDoIfTheMachinesNameDoesNotResolve() throws Exception {
        String name = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        assumeFalse(name.equals("localhost"), "Java never looks this name up");
        Path hosts = Files.createFile(folder.resolve("hosts"));

        assertThat(Program.heddle(folder, Map.of("HEDDLE_OPTS", "-Djdk.net.hosts.file=" + hosts), "demo")
                        .refuses(1))
                .contains("(" + name, "Add the name to /etc/hosts");
    }

    @Test
    void commandsFindTheClusterOfUpAndItsContainersEndWithIt() throws Exception {
        Path data = folder.resolve("cluster");
        try (Program up = Program.heddle(folder, environment, "up", "--nodes", "2", "--data", data)) {
            assertThat(up.awaitOutput("HADOOP_CONF_DIR=(\\S+)\n"))
                    .isEqualTo(data.resolve("conf").toString());
            assertThat(Program.heddle(folder, Map.of(), "up", "--data", data).refuses(1))
                    .contains("already running");
            assertThat(Program.heddle(folder, Map.of(), "nodes")
                            .succeeds()
                            .out()
                            .lines())
                    .filteredOn(line -> line.contains("RUNNING"))
                    .hasSize(2);

            try (Program run =
                    Program.heddle(folder, Map.of(), "run", "--", "sh", "-c", "echo awake; exec sleep 900")) {
                run.awaitOutput("awake");
                assertThat(Program.survivorsIn(data)).isNotEmpty();
                up.interrupt();
            }
        }
        assertNothingIsLeft();
    }

    @Test
    void upKeepsItsHistoryAndTheUsersOwnSettings() throws Exception {
        Path site = folder.resolve(".heddle/local/conf/yarn-site.xml");
        String id;
        try (Program up = Program.heddle(folder, environment, "up")) {
            up.awaitOutput("Heddle is up");
            id = WordCountJob.applicationOf(
                    Program.heddle(folder, Map.of(), "run", "--", "true").succeeds());
        }
        Files.writeString(site, Files.readString(site).replace(">8192<", ">4096<"));
        try (Program up = Program.heddle(folder, environment, "up")) {
            up.awaitOutput("Heddle is up");
            assertThat(Program.heddle(folder, Map.of(), "apps").succeeds().out())
                    .containsPattern(id + " +SUCCEEDED");
            assertThat(Program.heddle(folder, Map.of(), "nodes").succeeds().out())
                    .containsPattern("RUNNING .* 4 GB");
        }
    }

    @Test
    void aRunAndTheCommandsOutliveTheActiveManagerOfUpsPair() throws Exception {
        Path gate = folder.resolve("gate");
        try (Program up = Program.heddle(folder, environment, "up", "--ha")) {
            up.awaitOutput("HADOOP_CONF_DIR");
            try (Program run = Program.heddle(
                    folder,
                    Map.of(),
                    "run",
                    "--",
                    "sh",
                    "-c",
                    "echo before; until [ -e \"$0\" ]; do sleep 0.1; done; echo after",
                    gate)) {
                run.awaitOutput("before");
                List<MatchResult> managers = Pattern.compile("(http://\\S+) .*process (\\d+)")
                        .matcher(up.out())
                        .results()
                        .toList();
                List<MatchResult> active = managers.stream()
                        .filter(manager -> ApiClient.isActive(URI.create(manager.group(1)), Optional.empty()))
                        .toList();
                assertThat(managers).hasSize(2);
                assertThat(active).hasSize(1);
                ProcessHandle.of(Long.parseLong(active.get(0).group(2)))
                        .orElseThrow()
                        .destroyForcibly();
                up.awaitOutput("has stopped");

                String id = WordCountJob.applicationOf(run);
                assertThat(Program.heddle(folder, Map.of(), "apps").succeeds().out())
                        .contains(id);
                Files.createFile(gate);
                assertThat(run.succeeds().out()).isEqualTo("before\nafter\n");
            }
            try (Program run = Program.heddle(folder, Map.of(), "run", "--", "sleep", "900")) {
                Program.heddle(folder, Map.of(), "kill", WordCountJob.applicationOf(run))
                        .succeeds();
                assertThat(run.refuses(1)).contains("was killed");
            }
            up.interrupt();
        }
        assertNothingIsLeft();
    }

    private void assertNothingIsLeft() {
        assertThat(Program.survivorsIn(folder)).isEmpty();
        assertThat(temporary).isEmptyDirectory();
    }
}
