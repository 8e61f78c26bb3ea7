package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tarball and the Debian package, in the hands of somebody who has neither root nor the checkout. */
class InstallIT {
    private static final Path BUILT = Checkout.INSTALLATION.getParent();
    private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private Path temporary;

    @BeforeEach
    void openTheFolder() throws IOException {
        temporary = Files.createDirectory(folder.resolve("tmp"));
        for (Path open : List.of(folder, temporary)) {
            Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));
        }
    }

    @Test
    void theTarballRunsTheCommandsOfTheReadmeAndOfGettingStarted() throws Exception {
        Path elsewhere = Files.createDirectory(folder.resolve("with space"));
        shell(
                "umask 022; chmod 755 \"$1\"; tar xzf \"$0\" -C \"$1\"",
                Checkout.only(BUILT, "heddle-*.tar.gz"),
                elsewhere);
        Path home = Checkout.only(elsewhere, "heddle-*");
        Walkthrough pages = Walkthrough.of("docs/getting-started.md", "README.md");
        assertThat(pages.commands()).contains("bin/heddle demo", "bin/heddle up");

        try (Program reader = asNewcomer("bash", "-c", "cd \"$0\"\n" + pages.script(), home)) {
            assertThat(reader.succeeds().out().lines()).containsAll(pages.promised());
        }

        assertThat(Program.survivorsIn(folder)).isEmpty();
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.map(file -> home.relativize(file).toString()))
                    .contains(
                            "Containerfile",
                            "monitoring/alerts.yml",
                            "systemd/heddle-agent.service",
                            "legal/lib.cdx.json")
                    .noneMatch(name -> name.matches(".*yarn-server-(resource|node)manager.*|lib/hadoop-yarn-client.*"));
        }
    }

    @Test
    void theDebianPackageCountsTheWordsOfAnyFileAndCompletesCommands() throws Exception {
        assumeTrue(Files.exists(Path.of("/usr/bin/dpkg-deb")), "this needs dpkg-deb");
        Path root = folder.resolve("root");
        shell("dpkg-deb --extract \"$0\" \"$1\"; chmod 755 \"$1\"", Checkout.only(BUILT, "heddle_*.deb"), root);
        Path heddle = root.resolve("usr/bin/heddle");
        Path text =
                Files.writeString(folder.resolve("_odd, [name].txt"), "\ufeffto be or\r\nnot to be\r\n\tto caf\u00e9");
        Files.setPosixFilePermissions(text, PosixFilePermissions.fromString("rw-r--r--"));

        try (Program demo = asNewcomer(heddle, "demo", text)) {
            assertThat(demo.succeeds().out().replaceAll(" +", " ")).isEqualTo("to 3\nbe 2\ncaf\u00e9 1\nnot 1\nor 1\n");
        }
        assertThat(Program.survivorsIn(folder)).isEmpty();
        assertThat(temporary).isEmptyDirectory();

        String version = shell("dpkg-deb --field \"$0\" Version", Checkout.only(BUILT, "heddle_*.deb"));
        assertThat(asNewcomer(heddle, "--version").succeeds().out()).isEqualTo("Heddle " + version);
        assertThat(shell("""
                PATH=$0/usr/bin:$PATH
                source "$0/usr/share/bash-completion/completions/heddle"
                COMP_WORDS=(heddle labels ex) COMP_CWORD=2 COMP_LINE='heddle labels ex'
                [[ $(complete -p heddle) =~ -F.([a-z_]+) ]]
                set +e
                ${BASH_REMATCH[1]}
                echo "${COMPREPLY[@]}"
                """, root)).isEqualTo("export\n");
        for (String daemon : List.of("manager", "agent", "router")) {
            assertThat(Files.readAllLines(root.resolve("usr/lib/systemd/system/heddle-%s.service".formatted(daemon))))
                    .contains("ExecStart=/usr/bin/heddle " + daemon, "EnvironmentFile=/etc/default/heddle");
        }
        assertThat(root.resolve("etc/default/heddle")).isRegularFile();
    }

    @Test
    void anOldJavaIsRefusedInWords() throws Exception {
        shell(
                "mkdir -p jdk/jre/bin; install /bin/false jdk/jre/bin/java; echo 'JAVA_VERSION=\"1.8.0_402\"' >jdk/release");

        assertThat(Program.heddle(folder, Map.of("JAVA_HOME", folder.resolve("jdk/jre")), "--version")
                        .refuses(1))
                .contains("Java 17 or later", "is 1.8.0_402");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lib", "hadoop"})
    void theBillOfMaterialsAndTheNoticesNameEveryJar(String shipped) throws Exception {
        String notices = Files.readString(Checkout.INSTALLATION.resolve("legal/%s-notices.txt".formatted(shipped)));
        List<String> listed = new ArrayList<>();
        for (JsonNode library : billOf(shipped)) {
            String name = library.get("name").asText();
            String version = library.get("version").asText();
            assertThat(library.get("licenses")).as(name).isNotEmpty();
            assertThat(notices).contains(":%s:%s\n".formatted(name, version));
            listed.add(name + "-" + version);
        }

        try (Stream<Path> jars = Files.list(Checkout.INSTALLATION.resolve(shipped))) {
            assertThat(jars.map(jar -> jar.getFileName().toString().replaceFirst("(-linux-\\w+)?\\.jar$", ""))
                            .filter(name -> !name.startsWith("heddle-")))
                    .isNotEmpty()
                    .hasSameElementsAs(listed);
        }
    }

    @Test
    void theManualGivesAReasonForEachMakerOfHeddlesLibrariesAndForNoOther() throws Exception {
        List<String> explained = Files.readAllLines(Checkout.ROOT.resolve("docs/dependencies.md")).stream()
                .filter(line -> line.startsWith("| `"))
                .flatMap(row -> Stream.of(row.substring(3, row.indexOf("` |")).split("`, `")))
                .toList();

        assertThat(billOf("lib").findValuesAsText("group")).hasSameElementsAs(explained);
    }

    private static JsonNode billOf(String shipped) throws IOException {
        return Json.MAPPER
                .readTree(Checkout.INSTALLATION
                        .resolve("legal/%s.cdx.json".formatted(shipped))
                        .toFile())
                .get("components");
    }

    /** Under root it is {@code nobody}, and where mounts are allowed, an empty folder lies over the checkout. */
    private Program asNewcomer(Object... command) throws Exception {
        List<Object> line = new ArrayList<>();
        if (shell("id -u").equals("0\n")) {
            if (works("unshare --mount mount -t tmpfs none \"$0\"", Checkout.ROOT)) {
                line.addAll(List.of(
                        "unshare", "--mount", "sh", "-c", "mount -t tmpfs none \"$0\" && exec \"$@\"", Checkout.ROOT));
            }
            List<String> nobody = List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");
            assumeTrue(
                    works(String.join(" ", nobody) + " test -x \"$0\"", JAVA),
                    "under root, this needs setpriv and a Java that other users may run");
            line.addAll(nobody);
        }
        line.addAll(List.of(command));
        return Program.start(
                folder,
                "newcomer",
                Map.of(
                        "PATH",
                        JAVA.getParent() + ":" + System.getenv("PATH"),
                        "TMPDIR",
                        temporary,
                        "HEDDLE_OPTS",
                        "-Djava.io.tmpdir=" + temporary),
                line);
    }

    private boolean works(String script, Object argument) throws Exception {
        return shell("if %s; then echo yes; fi".formatted(script), argument).equals("yes\n");
    }

    private String shell(String script, Object... arguments) throws Exception {
        List<?> command = Stream.concat(Stream.of("bash", "-ec", script), Stream.of(arguments))
                .toList();
        return Program.start(folder, "shell", Map.of(), command).succeeds().out();
    }
}
