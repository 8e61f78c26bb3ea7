package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands of daily work, against a live cluster. */
class CommandsIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;

    @BeforeAll
    static void start() throws IOException {
        cluster = TestCluster.start(folder, Map.of(), HEDDLE, HEDDLE);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void runPassesItsArgumentsExactly() throws Exception {
        List<String> arguments = List.of(
                "two words", "", "$HOME", "`id`", "\"'\\", "*", "<LOG_DIR>", "{{USER}}", "@file", "--", "-n", "a\nb");
        Object[] line = Stream.concat(Stream.of("run", "--", "printf", "[%s]"), arguments.stream())
                .toArray();

        assertThat(cluster.heddle(line).succeeds().out()).isEqualTo("[" + String.join("][", arguments) + "]");
    }

    @Test
    void runLosesNothingOfALargeOutput() throws Exception {
        List<String> lines = cluster.heddle("run", "-n", "2", "--", "seq", "300000")
                .succeeds()
                .out()
                .lines()
                .toList();

        assertThat(lines.stream()
                        .collect(Collectors.groupingBy(line -> line, Collectors.counting()))
                        .values())
                .hasSize(300_000)
                .allMatch(times -> times == 2);
    }

    @Test
    void runFailsIfAnyContainerDoes() throws Exception {
        Program run = cluster.heddle(
                "run",
                "-n",
                "3",
                "--",
                "sh",
                "-c",
                "echo out; echo err $HEDDLE_INDEX >&2; [ $HEDDLE_INDEX != 1 ] || exit 7");

        assertThat(run.refuses(1))
                .contains(
                        "err 0\n", "err 1\n", "err 2\n", "1 of 3 containers failed", "(index 1) exited with status 7");
        assertThat(run.out()).isEqualTo("out\n".repeat(3));
        String id = WordCountJob.applicationOf(run);
        assertThat(cluster.heddle("app", id).succeeds().out())
                .containsPattern("Status +FAILED")
                .contains("exited with status 7")
                .containsPattern("(?s)ended with status 7\n.*From stderr:\\s+err 1\n")
                .containsPattern("container_\\S+ +FAILED .* 7\n");
        assertThat(cluster.heddle("why", id).succeeds().out())
                .isEqualTo("%s has ended: FAILED. heddle app %<s says why.\n".formatted(id));
        assertThat(json("apps", "--failed", "--json").path("applications"))
                .allMatch(app -> app.path("outcome").asText().equals("FAILED"))
                .anyMatch(app -> app.path("id").asText().equals(id));
        assertThat(cluster.heddle("apps", "--state", "failed").succeeds().err()).contains("--failed");
        assertThat(json("why", id, "--json")).hasToString("{\"reasons\":[]}");
        assertThat(cluster.heddle("logs", id).succeeds().out()).contains("/stderr <==\nerr 1\n");
    }

    @Test
    void runSaysWhyItCannot() throws Exception {
        assertThat(cluster.heddle("run", "--memory", "1t", "--", "true").refuses(1))
                .contains("1024 GB", "at most 8 GB");
        assertThat(cluster.heddle("run", "--queue", "nowhere", "--", "true").refuses(1))
                .contains("nowhere");
        assertThat(cluster.heddle("run", "--", "no-such-program").refuses(1)).contains("no-such-program: not found");
    }

    @Test
    void logsAreFollowedUntilTheEnd() throws Exception {
        Path gate = folder.resolve("gate");
        Program run = cluster.heddle(
                "run", "--", "sh", "-c", "echo before; until [ -e \"$0\" ]; do sleep 0.1; done; printf after", gate);
        Program logs = cluster.heddle("logs", "-f", WordCountJob.applicationOf(run));
        run.awaitOutput("before");
        logs.awaitOutput("before");

        Files.createFile(gate);

        assertThat(run.succeeds().out()).isEqualTo("before\nafter");
        assertThat(logs.succeeds().out()).containsOnlyOnce("before\n").containsOnlyOnce("after\n");
    }

    @Test
    void aWaitIsExplainedAndKillEndsIt() throws Exception {
        Program run = cluster.heddle("run", "--memory", "8g", "--", "true");
        String id = WordCountJob.applicationOf(run);
        await().atMost(Program.PATIENCE)
                .until(() -> cluster.operations().application(id).application().state() == ApplicationView.State.RUNNING
                        && !cluster.operations().why(id).reasons().isEmpty());

        JsonNode reason = json("why", id, "--json").at("/reasons/0");
        assertThat(reason.fieldNames()).toIterable().containsExactly("code", "message", "setting");
        assertThat(cluster.heddle("why", id).succeeds().out())
                .contains(reason.path("message").asText());

        assertThat(cluster.heddle("kill", id).succeeds().out()).isEqualTo("Killed " + id + "\n");
        assertThat(run.refuses(1)).contains(id + " was killed");
    }

    @Test
    void usersTextCannotDriveTheTerminalAndCtrlCKillsARun() throws Exception {
        String name = "red\u001b[31m\nrow";
        Program run =
                cluster.heddle("run", "--name", name, "--", "sh", "-c", "printf '\\033[2Jwiped\\n'; exec sleep 900");
        String id = WordCountJob.applicationOf(run);
        run.awaitOutput("wiped");

        assertThat(cluster.heddle("apps").succeeds().out())
                .contains("red\\x1b[31m\\x0arow")
                .doesNotContain("\u001b");
        assertThat(cluster.heddle("logs", id).succeeds().out())
                .contains("\\x1b[2Jwiped")
                .doesNotContain("\u001b");
        assertThat(json("app", id, "--json").at("/application/name").asText()).isEqualTo(name);

        run.interrupt();
        assertThat(json("apps", "--state", "killed", "--json").findValuesAsText("id"))
                .contains(id);
    }

    @Test
    void nodesAndQueuesAreListed() throws Exception {
        assertThat(cluster.heddle("nodes").succeeds().out())
                .containsPattern("localhost:\\d+ +RUNNING .* 8 GB, 8 cores");
        assertThat(json("nodes", "--json").at("/nodes/0/capacity/memoryMb").asInt())
                .isEqualTo(8192);
        assertThat(cluster.heddle("queues").succeeds().out()).contains("\nroot ", "\nroot.default ");
    }

    @ParameterizedTest
    @CsvSource({"app, application_1_0001", "why, aplication_1", "kill, application_1_x", "logs, 42"})
    void aMistypedIdIsNoSuchApplication(String command, String id) throws Exception {
        assertThat(cluster.heddle(command, id).refuses(1)).isEqualTo("No such application: " + id + "\n");
    }

    private static JsonNode json(Object... arguments) throws Exception {
        return Json.MAPPER.readTree(cluster.heddle(arguments).succeeds().out());
    }
}
