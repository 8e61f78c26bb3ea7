package dev.heddle.fleet.bundle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.fleet.Tree;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.repository.Document;
import dev.heddle.fleet.repository.FolderRepository;
import dev.heddle.fleet.trust.FleetKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.TimeZone;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest {
    private static final Target TARGET = Target.parse("east/prod/web/one");
    private static final String SPEC = "version: 0.0\nos: linux\nhooks:\n  ApplicationStart:\n    - location: start\n";

    @TempDir
    Path folder;

    Path source;
    Layers layers;
    Catalog catalog;

    @BeforeEach
    void write() {
        source = Tree.write(
                folder.resolve("web"),
                "appspec.yml",
                SPEC,
                "start",
                "#!/bin/sh\n",
                "port.template",
                "{{port}}",
                "empty/",
                "");
        layers = Layers.in(Tree.write(
                folder.resolve("c"),
                TARGET + "/values.yaml",
                "port: 80",
                "east/prod/db/one/values.yaml",
                "password: x"));
        catalog = new Catalog(new FolderRepository(folder.resolve("repository")), FleetKey.generate());
    }

    @Test
    void theSameFilesGiveTheSameBytesAtAnyTimeAndPlace() throws IOException {
        String first = publish("1").sha256();
        Files.setLastModifiedTime(source.resolve("start"), FileTime.fromMillis(0));
        Files.setAttribute(source.resolve("start"), "unix:mode", 0600);
        source = Files.move(source, folder.resolve("moved"));
        TimeZone zone = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
        try {
            assertThat(publish("1").sha256()).isEqualTo(first).isEqualTo(Archive.sha256(folder.resolve("p.zip")));
        } finally {
            TimeZone.setDefault(zone);
        }
    }

    @Test
    void aPackageHoldsItsOwnServicesValuesAndNoOthers() throws IOException {
        publish("1");
        Path host = folder.resolve("host");
        Archive.unpack(folder.resolve("p.zip"), "p", host);
        Bundle bundle = Bundle.in(host);
        bundle.configure(TARGET);

        assertThat(bundle.entries()).containsOnlyKeys("appspec.yml", "start", "port", "empty");
        assertThat(host.resolve("port")).hasContent("80");
        assertThat(bundle.packedLayers().targets()).containsExactly(TARGET);
    }

    @Test
    void aVersionNeverChanges() throws IOException {
        String first = publish("1").sha256();
        assertThat(catalog.isOutdated(TARGET, "1", layers)).isFalse();
        Tree.write(layers.folder(), TARGET + "/values.yaml", "port: 81", "east/prod/web/two/values.yaml", "port: 82");

        assertThatThrownBy(() -> publish("1")).hasMessageContaining("A version never changes");
        assertThat(catalog.release(TARGET, "1").sha256()).isEqualTo(first);
        assertThat(catalog.isOutdated(TARGET, "1", layers)).isTrue();
        assertThatThrownBy(() -> catalog.release(Target.parse("east/prod/web/two"), "1"))
                .hasMessageContaining("has no values for it");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "c/east/dev/web/one/values.yaml | other: 1 | port.template:1: no layer sets port",
                "c/values.yaml | fleet.drain.bussy: x | values.yaml:1: fleet.drain.bussy=x: there is no such setting",
                "c/values.yaml | fleet.scale.mxa: 3 | values.yaml:1: fleet.scale.mxa=3: there is no such setting",
                "c/values.yaml | fleet.scale.schedule.a.mni: 1 | there is no such setting",
                "c/values.yaml | fleet.aws.regoin: x | there is no such setting",
                "web/values.yaml | fleet.helth: x | web/values.yaml:1: fleet.helth=x: there is no such setting",
                "web/values.yaml | fleet.rollout.batch: 1 | web/values.yaml:1: fleet.rollout.batch=1: commands read this from",
                "web/values.yaml | fleet.drain.timeout: 6h | would remove a busy host after 3600 s",
                "web/start | 'cd /opt\r\n' | start:1: has Windows line ends",
                "c/values.yaml | {a.b: 1, a-b: 2} | HEDDLE_VALUE_A_B",
                "web/start | '#!/bin/sh\r\n' | start:1: has Windows line ends",
                "web/port | 80 | would replace"
            })
    void aMistakeStoresNothing(String file, String text, String message) {
        Tree.write(folder, file, text);

        assertThatThrownBy(() -> publish("1")).hasMessageContaining(message);
        assertThat(folder.resolve("repository")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"../escaped", "a/../../escaped", "/"})
    void anEntryOutsideItsFolderIsRefused(String name) throws IOException {
        Path zip = folder.resolve("bad.zip");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip))) {
            out.putNextEntry(new ZipEntry(name.equals("/") ? folder + "/escaped" : name));
        }

        assertThatThrownBy(() -> Archive.unpack(zip, "bad", folder.resolve("host")))
                .hasMessageContainingAll("escaped", "outside");
        assertThat(folder.resolve("escaped")).doesNotExist();
    }

    @Test
    void theFleetsFolderIsNeverPacked() throws IOException {
        layers = Layers.in(Files.move(layers.folder(), source.resolve("c")));

        assertThatThrownBy(() -> publish("1")).hasMessageContaining("is inside the source");
    }

    @Test
    void aNewerFormatIsRefused() {
        assertThatThrownBy(() -> Document.read("{\"format\": 2}", Release.class, "r"))
                .hasMessageContainingAll("format 2", "newer Heddle");
    }

    private Catalog.Version publish(String version) throws IOException {
        return catalog.publish(Bundle.in(source), layers, "web", version, null, folder.resolve("p.zip"));
    }
}
