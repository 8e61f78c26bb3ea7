package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import dev.heddle.cli.shell.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class CheckCommandTest {
    @TempDir
    Path dir;

    private String check(int expectedStatus, String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int status = CommandLine.populateCommand(new CheckCommand(), args).report(new Terminal(out, false));
        assertThat(status).as(out.toString(UTF_8)).isEqualTo(expectedStatus);
        return out.toString(UTF_8);
    }

    @Test
    void aFileOfAnyNameIsKnownByItsContentAndWarningsDoNotFailIt() throws IOException {
        Path file = Files.writeString(
                dir.resolve("draft.txt"), "<allocations><queue name='a'>\n<wieght>2</wieght></queue></allocations>");

        JsonNode verdict = Json.MAPPER.readTree(check(0, file.toString(), "--json"));

        assertThat(verdict.fieldNames()).toIterable().containsExactly("ok", "queues", "problems");
        assertThat(verdict.get("ok").asBoolean()).isTrue();
        assertThat(verdict.get("queues").findValuesAsText("path")).containsExactly("root", "root.a");
        assertThat(verdict.get("problems")).singleElement().satisfies(problem -> {
            assertThat(problem.get("severity").asText()).isEqualTo("warning");
            assertThat(problem.get("file").asText()).isEqualTo(file.toString());
            assertThat(problem.get("line").asInt()).isEqualTo(2);
            assertThat(problem.get("message").asText()).endsWith("Did you mean <weight>?");
        });
    }

    @Test
    void aFolderGetsEveryProblemOfBothDaemonsAtOnce() throws IOException {
        Files.writeString(dir.resolve("yarn-site.xml"), """
                <configuration>
                <property><name>yarn.nodemanager.resource.cpu-vcores</name><value>many</value></property>
                <property><name>yarn.nodemanager.webapp.address</name><value>host:port</value></property>
                <property><name>yarn.scheduler.maximum-allocation-mb</name><value>8g</value></property>
                <property><name>yarn.nodemanager.resource.memory_mb</name><value>1</value></property>
                <property><name>yarn.nodemanager.local-dirs</name><value>/data</value></property>
                </configuration>""");

        assertThat(check(1, dir.toString()).lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("yarn-site.xml:2: error: ", "many"),
                        line -> assertThat(line).contains("yarn-site.xml:3: error: ", "host:port"),
                        line -> assertThat(line).contains("yarn-site.xml:4: error: ", "8g"),
                        line -> assertThat(line).contains("yarn-site.xml:5: warning: ", "resource.memory-mb?"),
                        line -> assertThat(line).isEqualTo("Refused: 3 errors, 1 warning."));
    }

    @Test
    void aMissingFileIsAProblemWithNoLine() throws IOException {
        JsonNode verdict = Json.MAPPER.readTree(check(1, dir.resolve("gone.xml").toString(), "--json"));

        assertThat(verdict.get("ok").asBoolean()).isFalse();
        assertThat(verdict.at("/problems/0/line").asInt(-1)).isZero();
    }
}
