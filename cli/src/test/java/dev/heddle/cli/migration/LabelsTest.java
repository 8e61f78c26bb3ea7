package dev.heddle.cli.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cli.shell.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabelsTest {
    @TempDir
    Path dir;

    private Labels read(String json) throws IOException {
        return Labels.read(Files.writeString(dir.resolve("labels.json"), json.replace('\'', '"')));
    }

    @Test
    void formatOneIsRead() throws IOException {
        Labels labels = read("""
                {'version': 1, 'labels': [{'name': 'gpu', 'exclusive': true}],
                 'nodes': [{'node': 'a', 'label': 'gpu'}, {'node': 'b:45454', 'label': 'gpu'}],
                 'attributes': [{'host': 'a', 'name': 'disk', 'value': ''}]}""");

        assertThat(labels.labels()).containsExactly(new Labels.Label("gpu", true));
        assertThat(labels.nodes()).map(node -> node.host() + " " + node.port()).containsExactly("a 0", "b 45454");
        assertThat(labels.attributes()).containsExactly(new Labels.Attribute("a", "disk", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""                                                                                   | no version
            gpu=worker7                                                                          | Unrecognized token
            {'version': 2, 'labels': 'of another shape'}                                         | has format 2
            {'version': 1}                                                                       | labels is missing
            {'version': 1, 'labels': [{'exclusive': true}], 'nodes': [], 'attributes': []}       | no name
            {'version': 1, 'labels': [{'name': 'gpu'}], 'nodes': [], 'attributes': []}           | exclusive
            {'version': 1, 'labels': [], 'nodes': [{'node': 'a', 'label': 'x'}], 'attributes': []}   | not among the labels
            {'version': 1, 'labels': [], 'nodes': [{'node': 'a:b', 'label': 'x'}], 'attributes': []} | HOST:PORT
            {'version': 1, 'labels': [], 'nodes': [], 'attributes': [{'host': 'a'}]}             | an attribute needs
            """)
    void aFaultyFileIsRefusedWithItsCause(String json, String cause) {
        assertThatThrownBy(() -> read(json)).isInstanceOf(Failure.class).hasMessageContainingAll("labels.json", cause);
    }
}
