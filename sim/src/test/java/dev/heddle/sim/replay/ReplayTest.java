package dev.heddle.sim.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.trace.Model;
import dev.heddle.sim.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayTest {
    private static final Resources NODE = Resources.ofMibAndCores(4096, 4);
    private static final String HEADER =
            "job,queue,submit_seconds,containers,memory_mb,cores,run_seconds,stage,master_mb\n";

    @TempDir
    Path folder;

    private Outcome play(Setup setup, String rows) throws IOException {
        return Replay.run(
                setup,
                Trace.read(Files.writeString(folder.resolve("trace.csv"), HEADER + rows), null, Model.DEFAULT),
                ended -> {});
    }

    private Setup fair(String queues) throws IOException {
        Files.writeString(folder.resolve("yarn-site.xml"), """
                <configuration>
                  <property><name>yarn.scheduler.fair.preemption</name><value>true</value></property>
                </configuration>""");
        return Setup.withQueueFile(
                Files.writeString(folder.resolve("queues.xml"), "<allocations>" + queues + "</allocations>"), 1, NODE);
    }

    @Test
    void aJobTakesItsWavesAndThenItsNextStage() throws IOException {
        Outcome outcome = play(Setup.withOneQueue(1, NODE), """
                a,,0,6,1024,1,100,0,1024
                a,,0,1,2048,1,50,1,1024
                """);
        assertThat(outcome.jobs().waitSeconds().max()).isZero();
        assertThat(outcome.jobs().jobSeconds().max()).isBetween(250.0, 251.0);
        assertThat(outcome.used().memory()).isCloseTo((200 + 50 * 0.75) / 250, within(0.04));
    }

    @Test
    void coresThatRunOutStrandMemory() throws IOException {
        assertThat(play(Setup.withOneQueue(2, NODE), "a,,0,100,1024,2,100,0,0\n")
                        .stranded())
                .isEqualTo(new Outcome.Shares(0.5, 0));
    }

    @Test
    void preemptionShortensAWaitAndItsVictimsRunAgain() throws IOException {
        String rows = """
                long,a,0,4,1024,1,1000,0,0
                urgent,b,10,2,1024,1,10,0,0
                """;
        Outcome patient = play(fair("<queue name='a'/><queue name='b'/>"), rows);
        Outcome preempting = play(
                fair(
                        "<queue name='a'/><queue name='b'><fairSharePreemptionTimeout>5</fairSharePreemptionTimeout><fairSharePreemptionThreshold>1</fairSharePreemptionThreshold></queue>"),
                rows);

        assertThat(patient.jobs().waitSeconds().max()).isBetween(990.0, 991.0);
        assertThat(patient.lowestFairShare()).isZero();
        assertThat(preempting.jobs().waitSeconds().max()).isBetween(20.0, 25.0);
        assertThat(preempting.queues())
                .extracting(queue -> queue.jobs().preempted())
                .containsExactly(2L, 0L);
        assertThat(preempting.seconds()).isGreaterThan(1040);
    }

    @Test
    void aJobThatCanNeverRunIsNamedWithTheReason() {
        assertThatThrownBy(() -> play(Setup.withOneQueue(1, NODE), "huge,,0,1,8192,1,1,0,0\n"))
                .hasMessageContainingAll("job huge", "8 GB", "--node-size");
        assertThatThrownBy(() -> play(Setup.withOneQueue(1, NODE), "tight,,0,1,4096,1,1,0,1024\n"))
                .hasMessageContainingAll("job tight", "own master");
    }

    @Test
    void namesStayTextOnThePage() throws IOException {
        Outcome outcome = play(fair(""), "a,<script>,0,1,1024,1,1,0,0\n");
        assertThat(ReportPage.render("<b>.csv", new Comparison(List.of(outcome, outcome))))
                .contains("root.&lt;script&gt;", "&lt;b&gt;.csv", "<polyline")
                .doesNotContain("<script", "<b>");
    }
}
