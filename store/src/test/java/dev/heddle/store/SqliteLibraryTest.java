package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.scheduler.resource.ResourceTypes;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteLibraryTest {
    /** A process loads the library once, so this needs one of its own. It ends as if killed, with no clearing up. */
    static final class KilledManager {
        private KilledManager() {}

        public static void main(String[] arguments) {
            new SqliteStore(Path.of(arguments[0]), ResourceTypes.STANDARD).load();
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    void aKilledManagersStoreLeavesNothingInTheTemporaryFolder(@TempDir Path path) throws Exception {
        Path temporary = Files.createDirectory(path.resolve("tmp"));
        Path said = path.resolve("said");
        Process manager = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        KilledManager.class.getName(),
                        Files.createDirectory(path.resolve("data")).toString())
                .redirectErrorStream(true)
                .redirectOutput(said.toFile())
                .start();
        assertThat(manager.waitFor()).as(Files.readString(said)).isZero();
        assertThat(temporary).isEmptyDirectory();
    }
}
