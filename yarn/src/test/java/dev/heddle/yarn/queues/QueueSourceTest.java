package dev.heddle.yarn.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.TextFile;
import dev.heddle.yarn.queues.QueueSource.Kind;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueueSourceTest {
    private static final String FAIR = "yarn.resourcemanager.scheduler.class=a.b.FairScheduler\n";

    private Site site;

    @BeforeEach
    void folder(@TempDir Path dir) {
        site = new Site(dir);
    }

    private QueueSource read() {
        return QueueSource.read(Settings.load(site.dir()));
    }

    @Test
    void theSchedulerClassChoosesAndFailingThatTheFilesDo() {
        assertThat(read().kind()).isEqualTo(Kind.DEFAULT);
        assertThat(site.compile().paths()).containsExactly("root", "root.default");

        site.fair("<queue name='f'/>");
        assertThat(site.compile().paths()).containsExactly("root", "root.f");

        site.capacity("root.queues=c\nroot.c.capacity=100");
        assertThat(site.compile().paths()).containsExactly("root", "root.c");

        site.yarnSite(FAIR);
        assertThat(site.compile().paths()).containsExactly("root", "root.f");

        site.yarnSite("yarn.resourcemanager.scheduler.class=com.example.Mine");
        assertThat(site.errors()).singleElement().asString().contains("does not load scheduler classes");
    }

    @Test
    void theCapacitySchedulerWithNoFileHasOneQueue() {
        site.yarnSite("yarn.resourcemanager.scheduler.class=a.b.CapacityScheduler");

        assertThat(site.compile().paths()).containsExactly("root", "root.default");
        assertThat(site.warnings()).singleElement().asString().contains("no such file");
    }

    @Test
    void aNamedFileThatIsMissingCannotStartACluster() {
        Settings settings = Settings.load(site.yarnSite(FAIR + "yarn.scheduler.fair.allocation.file=gone.xml")
                .dir());

        assertThatThrownBy(() -> QueueSource.read(settings).requirePresent(settings))
                .hasMessageContainingAll("yarn-site.xml:2: ", "gone.xml", "no such file");
    }

    @Test
    void aStoredSourceCompilesWithoutItsFiles(@TempDir Path elsewhere) {
        site.fair("<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='team.xml'/>")
                .file("team.xml", "<queue name='a'/>");
        QueueSource stored = read();

        assertThat(stored.compile(Settings.load(elsewhere)).plan()).isEqualTo(site.plan());
        assertThat(site.compile().paths()).contains("root.a");
        assertThat(read()).isEqualTo(stored);
        site.file("team.xml", "<queue name='b'/>");
        assertThat(read()).isNotEqualTo(stored);
    }

    @Test
    void anEmptyOrOversizedFileIsRefused() throws IOException {
        assertThat(site.file("fair-scheduler.xml", "").errors())
                .singleElement()
                .asString()
                .contains("is empty");
        try (RandomAccessFile file =
                new RandomAccessFile(site.dir().resolve("fair-scheduler.xml").toFile(), "rw")) {
            file.setLength(TextFile.MAX_BYTES + 1);
        }
        assertThat(site.errors()).singleElement().asString().contains("limit of 32 MiB");
    }

    @Test
    void entitiesNeitherReachOutNorRunAway() {
        String outside =
                site.file("other.txt", "1").dir().resolve("other.txt").toUri().toString();
        String use = "]><allocations><queue name='a'><weight>&e9;</weight></queue></allocations>";
        StringBuilder nested = new StringBuilder("<!DOCTYPE allocations [<!ENTITY e0 '1'>");
        for (int i = 1; i <= 9; i++) {
            nested.append("<!ENTITY e%d '%s'>".formatted(i, ("&e" + (i - 1) + ";").repeat(10)));
        }

        site.file("fair-scheduler.xml", "<!DOCTYPE allocations [<!ENTITY e9 SYSTEM '" + outside + "'>" + use);
        assertThat(site.errors()).singleElement().asString().contains("external entities are not allowed");
        assertThat(site.file("fair-scheduler.xml", nested + use).errors())
                .singleElement()
                .asString()
                .contains("limit");
    }

    @Test
    void anyValueForAnySettingIsAcceptedOrRefusedCleanly() {
        List<String> values = List.of(
                "",
                " ",
                "0",
                "-1",
                "1e400",
                "99999999999999999999",
                "9223372036854775807",
                "%",
                "w",
                "[",
                "[]",
                "[memory=9999999999999999999Pi]",
                "=",
                "a=b=c",
                ",",
                ".",
                "*",
                "${",
                "true",
                "u:%user:%user.",
                "{}",
                "1 mb",
                "default");
        List<String> endings = List.of(
                "queues",
                "capacity",
                "maximum-capacity",
                "maximum-allocation",
                "state",
                "priority",
                "accessible-node-labels",
                "accessible-node-labels.x.capacity",
                "maximum-application-lifetime",
                "user-settings..weight",
                "auto-queue-creation-v2.enabled",
                "auto-queue-creation-v2.maximum-queue-depth",
                "queue-mappings",
                "acl_submit_applications");
        long seed = 20;
        Random random = new Random(seed);
        for (int round = 0; round < 60; round++) {
            StringBuilder lines = new StringBuilder("root.queues=default\nroot.default.capacity=100\n");
            StringBuilder elements = new StringBuilder();
            for (int i = 0; i < 4; i++) {
                String value = values.get(random.nextInt(values.size()));
                String element = Elements.QUEUE
                        .names()
                        .get(random.nextInt(Elements.QUEUE.names().size()));
                lines.append(List.of("", "root.", "root.default.").get(random.nextInt(3))
                        + endings.get(random.nextInt(endings.size())) + "=" + value + "\n");
                elements.append("<%s>%s</%1$s>".formatted(element, value));
            }
            site.capacity(lines.toString()).fair("<queue name='a'>" + elements + "</queue>");
            for (String file : List.of("capacity-scheduler.xml", "fair-scheduler.xml")) {
                Inspection inspection = Inspection.of(site.dir().resolve(file), List.of());
                assertThat(inspection.queues().isEmpty())
                        .as("seed %d, round %d", seed, round)
                        .isNotEqualTo(inspection.ok());
                assertThat(inspection.problems())
                        .as("seed %d, round %d", seed, round)
                        .allMatch(problem -> problem.location().line() > 0);
            }
        }
    }

    @Test
    void aSiteGetsAllOfItsBadValuesAndIgnoredKeysAtOnce() {
        site.yarnSite("a=one\nb=two\nyarn.scheduler.maximum-allocation-mb=big\nyarn.federation.enabled=true");

        Inspection inspection = Inspection.of(site.dir(), List.of(settings -> {
            settings.integer("a", 0);
            settings.integer("b", 0);
        }));

        assertThat(inspection.ok()).isFalse();
        assertThat(inspection.problems())
                .extracting(
                        problem -> problem.severity() + " " + problem.location().line())
                .containsExactly("ERROR 1", "ERROR 2", "ERROR 3", "WARNING 4");
    }

    @Test
    void resourceTypesAreCheckedAtTheDoor() {
        assertThat(Settings.load(site.yarnSite("yarn.resource-types=disk\nyarn.resource-types.disk.units=Gi")
                                .dir())
                        .resourceTypes()
                        .get(2)
                        .unit())
                .isEqualTo("Gi");
        assertThatThrownBy(() -> Settings.load(
                                site.yarnSite("yarn.resource-types=vcores").dir())
                        .resourceTypes())
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("always a resource type");
    }
}
