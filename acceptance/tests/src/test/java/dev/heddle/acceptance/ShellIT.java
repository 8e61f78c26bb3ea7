package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** {@code heddle shell}, on a cluster whose access lists are off, as they are by default. */
class ShellIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;
    static Program manager;
    static Program agent;
    static String container;

    @BeforeAll
    static void start() throws IOException {
        cluster = new TestCluster(
                folder,
                Map.of(
                        "yarn.admin.acl", "olga ops",
                        "hadoop.user.group.static.mapping.overrides", "otto=ops;bob=staff"));
        manager = cluster.startManager(HEDDLE);
        agent = cluster.startAgent(HEDDLE);
        container = cluster.start(
                        "run",
                        Map.of("HADOOP_USER_NAME", "alice"),
                        List.of(Checkout.LAUNCHER, "run", "--", "sh", "-c", "echo in $CONTAINER_ID.; exec sleep 600"))
                .awaitOutput("in (container_\\w+)\\.");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    /** Pipes a script into a shell. */
    static Program shell(TestCluster cluster, String user, String container, String script) throws IOException {
        return cluster.start(
                "shell",
                Map.of("HADOOP_USER_NAME", user),
                List.of("bash", "-c", "printf %s \"$2\" | \"$0\" shell \"$1\"", Checkout.LAUNCHER, container, script));
    }

    @Test
    void theOwnersScriptRunsInTheContainerAndGivesItsStatus() throws Exception {
        assertThat(shell(cluster, "alice", container, "echo ${PWD##*/} $USER; exit 42")
                        .exits(42)
                        .out())
                .isEqualTo(container + " alice\n");
        assertThat(manager.err()).contains("Allowed alice from 127.0.0.1 a shell in " + container);
        String shell = "The shell of alice from 127.0.0.1, by way of 127.0.0.1, in " + container;
        assertThat(agent.err()).contains(shell + " is open", shell + " is closed: exit 42");
    }

    @Test
    void besideTheOwnerOnlyNamedAdministratorsGetOne() throws Exception {
        for (String user : List.of("olga", "otto", System.getProperty("user.name"))) {
            assertThat(shell(cluster, user, container, "echo in").succeeds().out())
                    .isEqualTo("in\n");
        }
        Program stranger = shell(cluster, "bob", container, "echo in");
        assertThat(stranger.refuses(1)).contains("bob", "may not open a shell", "alice", "yarn.admin.acl");
        assertThat(stranger.out()).isEmpty();
        assertThat(manager.err()).contains("Refused bob from 127.0.0.1 a shell in " + container);
    }

    @Test
    void aWrongContainerIsRefusedInWords() throws Exception {
        assertThat(shell(cluster, "alice", "nonsense", "").refuses(1)).contains("not a container's id");
        assertThat(shell(cluster, "alice", container + "9", "").refuses(1)).contains("is not running");
        assertThat(shell(cluster, "alice", "container_1_0001_01_000001", "").refuses(1))
                .contains("is not running", "heddle app application_1_0001");
    }

    @Test
    void onATerminalKeysAndSizesPassAndItsSettingsAreRestored() throws Exception {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/script")), "this needs util-linux's script");
        cluster.start("mkfifo", Map.of(), List.of("mkfifo", "keys")).succeeds();
        String session =
                "stty cols 101 rows 31; echo on $(tty).; before=$(stty -g); %s shell %s; echo status $?; [ $before = $(stty -g) ] && echo restored"
                        .formatted(Checkout.LAUNCHER, container);
        try (RandomAccessFile keys = new RandomAccessFile(folder.resolve("keys").toFile(), "rw")) {
            Program terminal = cluster.start(
                    "terminal",
                    Map.of("HADOOP_USER_NAME", "alice", "SHELL", "/bin/bash"),
                    List.of("bash", "-c", "exec script -qec \"$0\" /dev/null <keys", session));
            terminal.awaitOutput(container + "[#$] ");
            // One process group, so that Ctrl-C cannot fall between two commands.
            keys.write("sh -c 'trap exit INT; while sleep 0.1; do stty size; done'\r".getBytes(UTF_8));
            terminal.awaitOutput("31 101");
            cluster.start(
                            "stty",
                            Map.of(),
                            List.of(
                                    "stty",
                                    "-F",
                                    terminal.awaitOutput("on (/dev/\\S+)\\."),
                                    "cols",
                                    "120",
                                    "rows",
                                    "50"))
                    .succeeds();
            terminal.awaitOutput("50 120");
            keys.write(3);
            terminal.awaitOutput("(?s)\\^C.*" + container + "[#$] ");
            keys.write("exit 5\r".getBytes(UTF_8));

            assertThat(terminal.succeeds().out()).contains("status 5", "restored");
        }
    }
}
