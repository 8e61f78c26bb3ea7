package dev.heddle.agent.users;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.FileNotFoundException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class SecureReadsTest {
    @Test
    void onlyAPlainFileOfTheExpectedOwnerIsOpened(@TempDir Path folder) throws Exception {
        assumeTrue(OS.LINUX.isCurrentOs(), "the agent runs only on Linux");
        OwnerCheck.enforce();
        Path file = Files.writeString(folder.resolve("file.out"), "data");
        Path link = Files.createSymbolicLink(folder.resolve("link"), file);
        String owner = Files.getOwner(file).getName();
        new ProcessBuilder("mkfifo", folder + "/pipe").start().waitFor();

        try (InputStream in = SecureReads.openForRead(file.toFile(), owner, null)) {
            assertThat(in).hasContent("data");
        }
        assertThatThrownBy(() -> SecureReads.openForRandomRead(link.toFile(), "r", "another", null))
                .hasMessageContaining("not a plain file of another's");
        assertThatThrownBy(() -> SecureReads.openForRead(folder.resolve("pipe").toFile(), owner, null))
                .hasMessageContaining("not a plain file");
        assertThatThrownBy(() ->
                        SecureReads.openFSDataInputStream(folder.resolve("none").toFile(), owner, null))
                .isInstanceOf(FileNotFoundException.class);
    }
}
