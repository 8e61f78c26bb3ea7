package dev.heddle.agent.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.files.Resource.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DownloadTest {
    @TempDir
    Path dir;

    private Path into;
    private Quota quota = Quota.standard();

    @BeforeEach
    void createTarget() throws IOException {
        into = Files.createDirectories(dir.resolve("cache/copy"));
    }

    private Path fetch(Path source, Kind kind, String pattern) throws IOException {
        long modified = Files.getLastModifiedTime(source).toMillis();
        Resource resource = new Resource(source.toUri(), modified, kind, Resource.Visibility.PRIVATE, pattern);
        new Download(resource, new Configuration(false), quota).into(into);
        return into.resolve(resource.fileName());
    }

    /** Each file's content is its name. */
    private Path zip(String name, String... entries) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(dir.resolve(name)))) {
            for (String entry : entries) {
                zip.putNextEntry(new ZipEntry(entry));
                zip.write(entry.getBytes(StandardCharsets.UTF_8));
            }
        }
        return dir.resolve(name);
    }

    /** "a -> b" is a symbolic link, "a = b" a hard link, and anything else a file whose content is its name. */
    private Path tar(String name, String... entries) throws IOException {
        OutputStream file = Files.newOutputStream(dir.resolve(name));
        try (TarArchiveOutputStream tar =
                new TarArchiveOutputStream(name.endsWith("gz") ? new GZIPOutputStream(file) : file)) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (String text : entries) {
                String[] parts = text.split(" ");
                boolean isLink = parts.length == 3;
                byte[] content = isLink || text.endsWith("/") ? new byte[0] : text.getBytes(StandardCharsets.UTF_8);
                TarArchiveEntry entry = isLink
                        ? new TarArchiveEntry(
                                parts[0], parts[1].equals("=") ? TarConstants.LF_LINK : TarConstants.LF_SYMLINK)
                        : new TarArchiveEntry(text, true);
                entry.setLinkName(isLink ? parts[2] : "");
                entry.setSize(content.length);
                entry.setModTime(1_000_000);
                tar.putArchiveEntry(entry);
                tar.write(content);
                tar.closeArchiveEntry();
            }
        }
        return dir.resolve(name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.zip", "a.JAR", "a.tar", "a.tgz", "a.tar.gz"})
    void anArchiveBecomesAFolderOfReadOnlyExecutables(String name) throws IOException {
        String[] entries = {"./", "bin/tool", "empty/", "/rooted"};
        Path copy = fetch(name.contains(".t") ? tar(name, entries) : zip(name, entries), Kind.ARCHIVE, ".*");

        assertThat(copy.resolve("bin/tool")).hasContent("bin/tool");
        assertThat(copy.resolve("rooted")).exists();
        assertThat(copy.resolve("empty")).isEmptyDirectory();
        assertThat(Files.getPosixFilePermissions(copy.resolve("bin/tool")))
                .isEqualTo(PosixFilePermissions.fromString("r-x------"));
        assertThat(into.toFile().list()).containsExactly(name);
    }

    @Test
    void aPatternUnpacksWhatMatchesAndKeepsTheJar() throws IOException {
        Path jar = zip("job.jar", "lib/a.jar", "classes/B.class", "Main.class");

        Path copy = fetch(jar, Kind.PATTERN, "(?:classes/|lib/).*");

        assertThat(copy.toFile().list()).containsExactlyInAnyOrder("lib", "classes", "job.jar");
        assertThat(copy.resolve("job.jar")).hasSameBinaryContentAs(jar);
    }

    @Test
    void aFileAndAnArchiveOfUnknownFormatAreCopied() throws IOException {
        assertThat(fetch(zip("a.zip", "x"), Kind.FILE, ".*")).isRegularFile();
        assertThat(fetch(zip("a.rar", "x"), Kind.ARCHIVE, ".*")).isRegularFile();
    }

    @Test
    void aVirtualEnvironmentKeepsItsLinksAndTimes() throws IOException {
        Path python = Files.writeString(dir.resolve("python3"), "");
        Set<PosixFilePermission> before = Files.getPosixFilePermissions(python);

        Path copy =
                fetch(tar("env.tgz", "lib/a.py", "lib/b.py = lib/a.py", "bin/python -> " + python), Kind.ARCHIVE, ".*");

        assertThat(Files.readSymbolicLink(copy.resolve("bin/python"))).isEqualTo(python);
        assertThat(Files.getPosixFilePermissions(python)).isEqualTo(before);
        assertThat(copy.resolve("lib/b.py")).hasContent("lib/a.py");
        assertThat(Files.getLastModifiedTime(copy.resolve("lib/a.py")).toMillis())
                .isEqualTo(1_000_000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "../../../outside",
                "a/../../../../outside",
                "up -> ../../..,up/outside",
                "stolen = ../../../outside",
                "up -> ../../..,stolen = up/outside"
            })
    void aTarEntryThatLeavesItsFolderIsRefused(String entries) throws IOException {
        Path outside = Files.writeString(dir.resolve("outside"), "untouched");

        assertThatThrownBy(() -> fetch(tar("a.tar", entries.split(",")), Kind.ARCHIVE, ".*"))
                .hasMessageContaining("leads out of its folder");
        assertThat(outside).hasContent("untouched");
    }

    @Test
    void aZipEntryThatLeavesItsFolderIsRefused() {
        assertThatThrownBy(() -> fetch(zip("a.zip", "../../../outside"), Kind.ARCHIVE, ".*"))
                .hasMessage("'../../../outside' leads out of its folder");
        assertThat(dir.resolve("outside")).doesNotExist();
    }

    @Test
    void aFileReplacesALinkOfTheSameNameAndIsNotWrittenThroughIt() throws IOException {
        Path outside = Files.writeString(dir.resolve("outside"), "untouched");

        assertThat(fetch(tar("a.tar", "f -> " + outside, "f"), Kind.ARCHIVE, ".*")
                        .resolve("f"))
                .hasContent("f");
        assertThat(outside).hasContent("untouched");
    }

    @Test
    void aTruncatedTarIsRefused() throws IOException {
        Path tar = tar("a.tar", "x".repeat(90));
        Files.write(tar, Arrays.copyOf(Files.readAllBytes(tar), 550));

        assertThatThrownBy(() -> fetch(tar, Kind.ARCHIVE, ".*")).isInstanceOf(IOException.class);
    }

    @Test
    void expansionStopsAtItsLimits() {
        quota = new Quota(5, 100);
        assertThatThrownBy(() -> fetch(tar("a.tgz", "abc", "def"), Kind.ARCHIVE, ".*"))
                .hasMessageContaining("more than 5 bytes");
        quota = new Quota(100, 2);
        assertThatThrownBy(() -> fetch(tar("b.tgz", "a", "b", "c"), Kind.ARCHIVE, ".*"))
                .hasMessageContaining("more than 2 entries");
    }
}
