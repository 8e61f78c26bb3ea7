package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
    void aNamedClustersOwnFolderIsChecked() throws IOException {
        Path site = Files.writeString(dir.resolve("yarn-site.xml"), """
                <configuration>
                <property><name>heddle.clusters</name><value>west</value></property>
                <property><name>heddle.cluster.west.conf</name><value>west</value></property>
                </configuration>""");
        Path west = Files.writeString(Files.createDirectory(dir.resolve("west")).resolve("yarn-site.xml"), """
                <configuration>
                <property><name>yarn.scheduler.maximum-allocation-mb</name><value>8g</value></property>
                </configuration>""");

        assertThat(check(1, dir.toString(), "--cluster", "west")).startsWith(west + ":2: error: ");
        assertThatThrownBy(() -> check(1, dir.toString(), "--cluster", "east")).hasMessageContaining("Known: west.");
        assertThatThrownBy(() -> check(1, site.toString(), "--cluster", "west"))
                .hasMessageContaining("give the folder");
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

    @Test
    void onlyTheChosenSchedulersSwitchLeadsToADifferenceInPreemption() throws IOException {
        Files.writeString(dir.resolve("yarn-site.xml"), """
                <configuration>
                <property><name>yarn.resourcemanager.scheduler.class</name><value>CapacityScheduler</value></property>
                <property><name>yarn.resourcemanager.scheduler.monitor.enable</name><value>true</value></property>
                <property><name>yarn.scheduler.fair.preemption</name><value>true</value></property>
                <property><name>yarn.scheduler.capacity.root.queues</name><value>default</value></property>
                <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>100</value></property>
                </configuration>""");

        assertThat(Json.MAPPER.readTree(check(0, dir.toString(), "--json")).findValuesAsText("subject"))
                .contains("yarn.resourcemanager.scheduler.monitor.enable")
                .doesNotContain("yarn.scheduler.fair.preemption");
    }

    @Test
    void aSiteIsToldWhatIsHonouredIgnoredAndDifferent() throws IOException {
        Files.writeString(dir.resolve("yarn-env.sh"), "export HADOOP_HEAPSIZE=4096");
        Files.writeString(dir.resolve("yarn-site.xml"), """
                <configuration>
                <property><name>heddle.data.dir</name><value>/var/lib/heddle</value></property>
                <property><name>yarn.resourcemanager.zk-timeout-ms</name><value>1000</value></property>
                <property><name>yarn.timeline-service.enabled</name><value>true</value></property>
                <property><name>yarn.application.classpath</name><value>$HADOOP_YARN_HOME/*</value></property>
                <property><name>yarn.nodemanager.pmem-check-enabled</name><value>true</value></property>
                <property><name>mapreduce.application.classpath</name><value>${endless}</value></property>
                <property><name>endless</name><value>${endless}:/a</value></property>
                </configuration>""");

        JsonNode verdict = Json.MAPPER.readTree(check(0, dir.toString(), "--json"));

        assertThat(verdict.get("keys"))
                .map(key -> "%s %s %s"
                        .formatted(
                                key.get("line"),
                                key.get("use").asText(),
                                key.get("key").asText()))
                .containsExactly(
                        "2 honoured heddle.data.dir",
                        "3 ignored yarn.resourcemanager.zk-timeout-ms",
                        "4 ignored yarn.timeline-service.enabled",
                        "5 others yarn.application.classpath",
                        "6 honoured yarn.nodemanager.pmem-check-enabled",
                        "7 others mapreduce.application.classpath",
                        "8 honoured endless");
        assertThat(verdict.get("problems").findValuesAsText("line")).containsExactly("3", "4");
        assertThat(verdict.get("differences").findValuesAsText("subject"))
                .containsExactly(
                        "yarn.nodemanager.recovery.supervised",
                        "yarn.application.classpath",
                        "hadoop.http.authentication.type",
                        "yarn.timeline-service.enabled",
                        "yarn-env.sh");
        assertThat(check(0, dir.toString(), "--keys"))
                .contains("differs from stock: yarn.application.classpath: This names HADOOP_YARN_HOME,")
                .containsPattern("\nhonoured +heddle.data.dir +\\S+yarn-site.xml:2\n")
                .endsWith(
                        "Keys: 3 honoured, 2 ignored, 2 left to clients, libraries and other servers.\nAccepted: 2 queues, 2 warnings.\n");
    }
}
