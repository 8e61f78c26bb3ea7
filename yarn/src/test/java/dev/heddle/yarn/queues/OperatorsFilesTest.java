package dev.heddle.yarn.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.IgnoredKeys;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.queues.QueueSource.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Real operators' files against stock YARN's verdict on each. Their licences keep them out of the project. */
class OperatorsFilesTest {
    /** Tests run in the module's folder, so this is {@code ../shared} as seen from the project's. */
    private static final Path CONFIGS =
            Path.of("../../shared/data/configs").toAbsolutePath().normalize();

    @TempDir
    Path empty;

    @BeforeEach
    void needsTheFiles() {
        assumeTrue(
                Files.isDirectory(CONFIGS), "operators' files are not beside the project, in ../shared/data/configs");
    }

    @TestFactory
    Stream<DynamicTest> queueFilesGetStocksVerdict() throws IOException {
        return Files.readAllLines(CONFIGS.resolve("stock-verdicts.tsv")).stream()
                .map(line -> line.split("\t"))
                .map(row -> dynamicTest(row[0], () -> {
                    if (row[1].equals("accepted")) {
                        assertThat(compile(row[0]).paths()).containsExactlyInAnyOrder(row[2].split(","));
                    } else {
                        ConfigException refusal = catchThrowableOfType(ConfigException.class, () -> compile(row[0]));
                        assertThat(refusal.problems())
                                .filteredOn(Problem::isError)
                                .isNotEmpty()
                                .allSatisfy(error -> {
                                    assertThat(error.location().file()).endsWith(row[0]);
                                    assertThat(error.location().line()).isPositive();
                                });
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> siteFilesAreReadAndTheirKeysLocated() throws IOException {
        List<Path> files;
        try (Stream<Path> listing = Files.list(CONFIGS.resolve("yarn-site"))) {
            files = listing.sorted().toList();
        }
        return files.stream()
                .map(file -> dynamicTest(file.getFileName().toString(), () -> {
                    List<String> lines = Files.readAllLines(file);
                    assertThat(IgnoredKeys.in(Settings.loadAround(file)))
                            .isNotEmpty()
                            .allSatisfy(warning -> {
                                String key = warning.message().split(" ", 2)[0];
                                int line = warning.location().line();
                                assertThat(String.join("", lines.subList(line - 1, line + 1)))
                                        .contains(key);
                            });
                }));
    }

    private CompiledQueues compile(String file) {
        Settings settings = Settings.load(empty);
        Kind kind = file.startsWith("fair/") ? Kind.FAIR : Kind.CAPACITY;
        return QueueSource.read(settings, kind, CONFIGS.resolve(file).toString())
                .compile(settings);
    }
}
