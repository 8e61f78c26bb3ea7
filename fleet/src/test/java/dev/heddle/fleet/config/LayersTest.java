package dev.heddle.fleet.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.Tree;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayersTest {
    private static final Target TARGET = Target.parse("us-east/prod/presto/adhoc");

    @TempDir
    Path folder;

    @Test
    void theDeepestLayerWinsKeyByKeyAndNamesItsFile() {
        Layers layers = new Layers(
                Tree.write(
                        folder,
                        "us-east/values.yaml",
                        "jvm:\n  heap: -Xmx4G\n  gc: G1\n",
                        "us-east/prod/values.yaml",
                        "jvm: {heap: -Xmx192G}\n",
                        "us-east/prod/presto/adhoc/values.yaml",
                        "# Smaller machines\njvm.heap: -Xmx127G\n",
                        "us-east/prod/presto/etl/",
                        "",
                        "us-east/dev/presto/etl/",
                        ""),
                "c");

        assertThat(layers.values(TARGET).all())
                .containsExactly(
                        entry("jvm.gc", new Value("G1", "c/us-east/values.yaml", 3)),
                        entry("jvm.heap", new Value("-Xmx127G", "c/us-east/prod/presto/adhoc/values.yaml", 2)));
        assertThat(layers.values(layers.find("presto-etl-prod-us-east")).text("jvm.heap"))
                .hasValue("-Xmx192G");
        assertThat(layers.values(layers.find("us-east/dev/presto/etl/")).text("jvm.heap"))
                .hasValue("-Xmx4G");
    }

    @Test
    void anUnknownOrAmbiguousTargetIsRefused() {
        Layers layers = new Layers(Tree.write(folder, "a/b/c/d-e/", "", "a/b/c-d/e/", ""), "c");

        assertThatThrownBy(() -> layers.find("a/b/c/x")).hasMessageContainingAll("Unknown target a/b/c/x", "a/b/c/d-e");
        assertThatThrownBy(() -> layers.find("c-d-e-b-a")).hasMessageContainingAll("a/b/c/d-e", "a/b/c-d/e");
        assertThatThrownBy(() -> layers.find("a/b/c/..")).hasMessageContaining("'..' is not a valid");
        assertThatThrownBy(() -> layers.find("a/b/c")).hasMessageContaining("SITE/STAGE/SERVICE/CLUSTER");
    }

    @Test
    void aMisnamedFileIsNotPassedOver() {
        Layers layers = new Layers(Tree.write(folder, TARGET + "/values.yml", "a: 1"), "c");

        assertThatThrownBy(() -> layers.values(TARGET))
                .hasMessageContainingAll("adhoc/values.yml", "Name it values.yaml");
    }

    static Stream<Arguments> typed() {
        return Stream.of(
                Arguments.of("a: no", "no"),
                Arguments.of("a: 1.10", "1.10"),
                Arguments.of("a: 010", "010"),
                Arguments.of("a: 12:30", "12:30"),
                Arguments.of("a:", ""),
                Arguments.of("---\na: x  # why\r\n...\n", "x"),
                Arguments.of("a: [x, y]", "x,y"),
                Arguments.of("a: |\r\n  x\r\n  y\r\n", "x\ny\n"),
                Arguments.of("a:\n  http://x", "http://x"),
                Arguments.of("base: &b {a: 1}\nover: &o {<<: *b, a: 2}\n<<: [*o, *b]", "2"));
    }

    @ParameterizedTest
    @MethodSource("typed")
    void valuesStayAsTyped(String yaml, String value) throws IOException {
        assertThat(read(yaml.getBytes(UTF_8)).all().get("a").value()).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkIsNotPartOfTheFirstKey(String charset) throws IOException {
        assertThat(read("\uFEFFa: Zürich\r\n".getBytes(charset)).text("a")).hasValue("Zürich");
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of("a:\n\tb: 1", "v:2: malformed YAML", "TAB"),
                Arguments.of("a: 1\nb: \"x\nc: 2", "v:3: malformed YAML", "from line 2"),
                Arguments.of("a: 1\n---\nb: 2", "v:2: malformed YAML", "another document"),
                Arguments.of("a: 1\nb: \u0001", "v:2:", "U+0001"),
                Arguments.of("a: 1\na: 2", "v:2:", "already set on line 1"),
                Arguments.of("a:\n  b: 1\na.b: 2", "v:3:", "already set on line 2"),
                Arguments.of("a:\n  b:\u00a01\n  c: 2", "v:3: malformed YAML", "no-break"),
                Arguments.of("a: \"\\0\"", "v:1:", "U+0000"),
                Arguments.of("a: \"\\UFFFFFFFF\"", "v:", "escape"),
                Arguments.of("a=1", "v:1:", "key: value"),
                Arguments.of("a:\n  heap:4G", "v:2:", "a space after the colon"),
                Arguments.of("a:\n\u00a0\u00a0b: 1", "v:2:", "no-break"),
                Arguments.of("a: !secret x", "v:1:", "tag"),
                Arguments.of("a:\n  - b: 1", "v:2:", "a single value"),
                Arguments.of("a: {{b}}", "v:1:", "Quote"),
                Arguments.of("a: &a {b: *a}", "v:1:", "a file may have"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeIsRefusedWithItsLineAndCause(String yaml, String place, String cause) {
        assertThatThrownBy(() -> read(yaml.getBytes(UTF_8)))
                .isInstanceOf(FleetException.class)
                .hasMessageStartingWith(place)
                .hasMessageContaining(cause);
    }

    @Test
    void textThatIsNotUnicodeIsRefused() {
        assertThatThrownBy(() -> read("a: Zürich".getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessageContaining("Save it as UTF-8");
    }

    private Values read(byte[] content) throws IOException {
        return ValuesFile.read(Files.write(folder.resolve("v"), content), "v");
    }
}
