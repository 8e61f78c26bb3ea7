package dev.heddle.yarn.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
    @TempDir
    Path dir;

    @Test
    void onlyOneDaemonHasItUnderAnyNameUntilItLetsGo() throws IOException {
        Path link = Files.createSymbolicLink(dir.resolve("link"), dir.resolve("site/data"));
        try (DataFolder held = DataFolder.lock(dir.resolve("site/data"), "manager")) {
            assertThatThrownBy(() -> DataFolder.lock(link, "manager")).hasMessageContaining("Another manager is using");
            assertThat(held.path()).isEqualTo(link.toRealPath());
        }
        DataFolder.lock(link, "manager").close();
    }

    @Test
    void aFolderThatAnOperatorMadeIsClosedToOthers() throws IOException {
        Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
        DataFolder.lock(dir, "agent").close();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(dir)))
                .isEqualTo("rwx------");
    }

    @Test
    void aFileInItsPlaceIsRefusedAndLeftAlone() throws IOException {
        Path file = Files.writeString(dir.resolve("data"), "notes");
        assertThatThrownBy(() -> DataFolder.lock(file, "agent"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(file.toString(), "heddle.data.dir");
        assertThat(file).hasContent("notes");
    }
}
