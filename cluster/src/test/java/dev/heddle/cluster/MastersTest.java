package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of an application whose master fails. */
class MastersTest {
    private final Scenario cluster = scenario().nodes(3, size(8, 8));

    @Test
    void aMasterThatDiesIsStartedAgainUpToTheLimit() {
        App app = cluster.submit(job("default", containers(1, gib(1))).master(gib(1)));
        ContainerInfo task = app.running().get(0);
        cluster.exit(app.master(), 1);
        assertThat(app.state()).isEqualTo(ApplicationState.RUNNING);
        assertThat(cluster.runningOn(task.node().id().host())).doesNotContain(task);

        cluster.exit(app.master(), 0);
        assertThat(app.state()).isEqualTo(ApplicationState.FAILED);
        assertThat(app.status().stored().diagnostics()).contains("failed 2 times", "status 0");
    }

    @ParameterizedTest
    @ValueSource(ints = {Exit.ABORTED, Exit.DISKS_FAILED, Exit.PREEMPTED, Exit.KILLED_BY_MANAGER})
    void whatIsNotItsFaultDoesNotCount(int status) {
        App app = cluster.submit(job("default").master(gib(1)));
        for (int failure = 0; failure < 3; failure++) {
            cluster.exit(app.master(), status);
        }
        assertThat(app.status().attempts()).hasSize(4);
    }

    @Test
    void failuresOlderThanTheValidityIntervalAreForgotten() {
        App app = cluster.submit(job("default").master(gib(1)).attempts(2, ofSeconds(30)));
        for (int failure = 0; failure < 3; failure++) {
            cluster.advance(ofSeconds(31));
            cluster.exit(app.master(), 1);
        }
        assertThat(app.state()).isEqualTo(ApplicationState.RUNNING);
        cluster.exit(app.master(), 1);
        assertThat(app.state()).isEqualTo(ApplicationState.FAILED);
    }

    @Test
    void aMasterThatAskedToKeepsItsContainersAndTheirUnheardEnds() {
        App app = cluster.submit(job("default").master(gib(1)).keepingContainers())
                .ask(containers(2, gib(1)));
        List<ContainerInfo> tasks = app.polling(false).running();
        cluster.exit(tasks.get(0), 7);
        cluster.exit(app.master(), 1);
        assertThat(app.polling(true).running()).containsExactly(tasks.get(1));
        assertThat(app.exitStatuses()).containsExactly(7);
    }

    @Test
    void aSilentMasterIsStoppedAndStartedElsewhere() {
        App app = cluster.submit(job("default").master(gib(1))).polling(false);
        ContainerInfo first = app.master();
        cluster.advance(Scenario.EXPIRY);
        assertThat(app.status().attempts().get(0).diagnostics()).contains("timed out");
        assertThat(cluster.runningOn(first.node().id().host())).isEmpty();
        assertThat(app.master().node()).isNotEqualTo(first.node());
    }

    @Test
    void aMasterThatHasUnregisteredIsLeftToExitAndThenItsNodesCleanUp() {
        App app = cluster.submit(job("default").master(gib(1)));
        ContainerInfo master = app.master();
        cluster.command(new Command.FinishMaster(master.id().attempt(), Verdict.FAILED, "bad input", ""));
        assertThat(app.state()).isEqualTo(ApplicationState.FINISHED);
        assertThat(cluster.toldToNodes()).isEmpty();

        cluster.exit(master, 1);
        assertThat(app.status().attempts())
                .extracting(Durable.AttemptRecord::state)
                .containsExactly(AttemptState.FINISHED);
        assertThat(cluster.toldToNodes())
                .contains(new Effect.CleanUp(master.node().id(), app.id()));
    }

    @Test
    void onlyItsOwnerOrAnAdministratorMayKillIt() {
        Admission open = Admission.OPEN;
        QueueSpec closed = QueueSpec.named("root", QueueSpec.named("default"));
        Admission nobody = new Admission(
                open.open(),
                open.submit(),
                Access.NOBODY,
                open.maxApplications(),
                open.maxRunning(),
                open.maxRunningPerUser(),
                open.largestContainer(),
                0,
                null,
                null);
        cluster.command(new Command.ReplaceQueues(QueuePlan.of(
                closed.withPlace(
                                "root",
                                List.of(closed.children().get(0).withLimits(nobody, null, Preemption.NEVER_TAKES)),
                                null)
                        .withLimits(nobody, null, Preemption.NEVER_TAKES),
                Given.TUNING)));
        App app = cluster.submit(job("default").master(gib(1)));
        assertThatThrownBy(() -> cluster.command(new Command.Kill(new Caller("bo", List.of(), false), app.id(), "")))
                .hasMessageContaining("Ask its owner, ana");
        cluster.command(new Command.Kill(new Caller("ana", List.of(), false), app.id(), ""));
        assertThat(app.state()).isEqualTo(ApplicationState.KILLED);
    }
}
