package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
    void theTarballsDemoCountsTheWordsOfAnyFile() throws Exception {
        Path elsewhere = Files.createDirectory(folder.resolve("with space"));
        Program.start(
                        elsewhere,
                        "tar",
                        Map.of(),
                        List.of("tar", "xzf", Checkout.only(Checkout.INSTALLATION.getParent(), "heddle-*.tar.gz")))
                .succeeds();
        Path home = Checkout.only(elsewhere, "heddle-*");
        Path text =
                Files.writeString(folder.resolve("_odd, [name].txt"), "\ufeffto be or\r\nnot to be\r\n\tto caf\u00e9");

        try (Program demo =
                Program.start(folder, "demo", environment, List.of(home.resolve("bin/heddle"), "demo", text))) {
            assertThat(demo.succeeds().out().replaceAll(" +", " ")).isEqualTo("to 3\nbe 2\ncaf\u00e9 1\nnot 1\nor 1\n");
        }
        assertNothingIsLeft();
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.map(file -> home.relativize(file).toString()))
                    .noneMatch(name -> name.matches(".*yarn-server-(resource|node)manager.*|lib/hadoop-yarn-client.*"));
        }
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

    private void assertNothingIsLeft() {
        assertThat(Program.survivorsIn(folder)).isEmpty();
        assertThat(temporary).isEmptyDirectory();
    }
}
