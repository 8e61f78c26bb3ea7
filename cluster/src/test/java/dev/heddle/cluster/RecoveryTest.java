package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.reason.Reason;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecoveryTest {
    private final Scenario cluster = scenario().nodes(2, size(8, 8));

    private App running(Job job) {
        App app = cluster.submit(job);
        cluster.advance(ofSeconds(1));
        cluster.restartManager();
        return app;
    }

    @Test
    void workRunsOnNoAttemptIsSpentAndIdsDoNotRepeat() {
        App app = running(job("default", containers(3, gib(3))).master(gib(1)));
        List<ContainerInfo> before = app.running();
        cluster.register("node1", "node2");

        assertThat(app.status().attempts()).hasSize(1);
        assertThat(app.status().granted()).isEqualTo(size(10, 4));
        assertThat(app.ask(containers(9, gib(3))).running())
                .hasSize(4)
                .startsWith(before.toArray(ContainerInfo[]::new));
        assertThat(app.running().get(3).id().epoch()).isEqualTo(1);
    }

    @Test
    void anExitWhileTheManagerWasAwayReachesTheMaster() {
        App app = running(job("default", containers(1, gib(1))).master(gib(1)));
        cluster.exit(app.running().get(0), 42);
        cluster.register("node1", "node2");
        assertThat(app.exitStatuses()).containsExactly(42);
    }

    @Test
    void aContainerReleasedBeforeItsNodeHasReportedIsStopped() {
        App app = running(job("default", containers(1, gib(1))));
        String host = app.hosts().get(0);
        app.release(app.running().get(0));
        cluster.register("node1", "node2");
        assertThat(cluster.runningOn(host)).isEmpty();
    }

    @Test
    void nothingIsGrantedUntilEnoughNodesHaveReported() {
        App app = running(job("default"));
        cluster.register("node1");
        assertThat(app.ask(containers(1, gib(1))).running()).isEmpty();
        assertThat(app.reasons()).containsExactly(new Reason.SafeMode(1, 2, 10, "scheduling-wait-ms"));
        cluster.register("node2");
        assertThat(app.running()).hasSize(1);
    }

    @Test
    void safeModeEndsAtItsTimeLimit() {
        App app = running(job("default"));
        cluster.register("node1");
        app.ask(containers(1, gib(1)));
        cluster.advance(ofSeconds(9));
        assertThat(app.running()).isEmpty();
        cluster.advance(ofSeconds(1));
        assertThat(app.running()).hasSize(1);
    }

    @Test
    void aMasterWhoseNodeNeverReportsIsStartedAgainForFree() {
        App app = running(job("default").master(gib(1))).polling(false);
        cluster.register(app.master().node().id().host().equals("node1") ? "node2" : "node1");
        cluster.advance(Scenario.EXPIRY);
        assertThat(app.status().attempts()).hasSize(2).noneMatch(Durable.AttemptRecord::counts);
    }

    @Test
    void labelsSurviveAndAnEndedApplicationStaysEnded() {
        cluster.label("ssd", true, "node2");
        App app = cluster.submit(job("default").master(gib(1)));
        app.finish();
        ApplicationStatus before = app.status();
        cluster.restartManager();
        cluster.register("node2");
        assertThat(app.status()).isEqualTo(before);
        assertThat(cluster.node("node2").partition()).isEqualTo("ssd");
    }

    @Test
    void aNodeThatNeverReportsToTheNextManagerIsLostAndMastersAreTold() {
        Scenario cluster = scenario().nodes(2, size(2, 2));
        App app = cluster.submit("default", containers(4, gib(1)));
        cluster.advance(ofSeconds(1));
        cluster.restartManager();
        cluster.register("node1");
        cluster.advance(Scenario.EXPIRY.minusSeconds(1));
        assertThat(app.nodeNews()).isEmpty();
        cluster.advance(ofSeconds(1));
        assertThat(cluster.node("node2").state()).isEqualTo(NodeState.LOST);
        assertThat(app.nodeNews()).containsExactly(NodeState.LOST);
        // Nobody was told that its containers had ended, so they are taken up if it comes after all.
        cluster.register("node2");
        assertThat(app.status().containers()).isEqualTo(4);
    }
}
