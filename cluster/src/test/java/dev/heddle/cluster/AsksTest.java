package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.at;
import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Resources;
import org.junit.jupiter.api.Test;

/** YARN's rules for asks, to the letter. */
class AsksTest {
    private final Scenario cluster = scenario().nodes(2, size(8, 8));

    @Test
    void aCountReplacesTheOneBeforeAndZeroCancels() {
        App filler = cluster.submit("default", containers(2, gib(8)));
        App app = cluster.submit("default", containers(5, gib(1))).ask(containers(3, gib(1)));
        cluster.exit(filler.running().get(0), 0);
        assertThat(app.running()).hasSize(3);

        app.ask(containers(2, gib(8))).ask(containers(0, gib(8)));
        filler.finish();
        assertThat(app.running()).hasSize(3);
    }

    @Test
    void grantsThatTheMasterHasNotHeardOfCountAgainstItsNextTotal() {
        App app = cluster.submit("default")
                .polling(false)
                .ask(containers(3, gib(1)))
                .ask(containers(4, gib(1)));
        assertThat(app.polling(true).running()).hasSize(4);
    }

    @Test
    void theLowerPriorityNumberGoesFirstAndThenTheLowerRequestId() {
        App app = cluster.submit(
                "default",
                AskRow.anywhere(new AskKey(20, 0), gib(8), 1),
                AskRow.anywhere(new AskKey(10, 7), gib(8), 1),
                AskRow.anywhere(new AskKey(10, 3), gib(8), 1));
        assertThat(app.running()).extracting(ContainerInfo::ask).containsExactly(new AskKey(10, 3), new AskKey(10, 7));
    }

    @Test
    void aSizeIsRoundedUpAndNeverDown() {
        App app = cluster.submit("default", containers(1, Resources.of(300, 0)));
        assertThat(app.running().get(0).size()).isEqualTo(Resources.ofMibAndCores(512, 1));
    }

    @Test
    void aCallWithOneBadRowChangesNothing() {
        App app = cluster.submit("default");
        assertThatThrownBy(() -> app.ask(containers(1, gib(1)), AskRow.anywhere(new AskKey(2, 0), gib(2048), 1)))
                .isInstanceOfSatisfying(
                        RefusedException.class, e -> assertThat(e.code()).isEqualTo(RefusedException.Code.INVALID_ASK))
                .hasMessageContainingAll("2048 GB", "1024 GB", "maximum-allocation");
        cluster.advance(ofSeconds(1));
        assertThat(app.running()).isEmpty();
    }

    @Test
    void nothingIsGrantedWithoutATotal() {
        assertThat(cluster.submit("default", at("node1", 1, gib(1), true), at("/rack1", 1, gib(1), true))
                        .running())
                .isEmpty();
    }

    @Test
    void aBlacklistedHostIsAvoidedAndNamedAsTheReason() {
        App app = cluster.submit("default").blacklist("node1").ask(containers(2, gib(8)));
        assertThat(app.hosts()).containsExactly("node2");
        assertThat(app.reasonCodes()).containsExactly("blacklisted");
        assertThatThrownBy(() -> app.blacklist("*")).hasMessageContaining("every node");
    }

    @Test
    void aReleaseFreesTheRoomAtOnceAndComesBackAsAborted() {
        App app = cluster.submit("default", containers(2, gib(8)));
        App next = cluster.submit("default", containers(1, gib(8)));
        ContainerInfo released = app.running().get(0);
        app.release(released);

        assertThat(next.running()).hasSize(1);
        assertThat(app.exitStatuses()).containsExactly(Exit.ABORTED);
        assertThat(cluster.toldToNodes())
                .contains(new Effect.StopContainer(released.node().id(), released.id()));
        assertThatThrownBy(() -> next.release(app.running().get(0))).hasMessageContaining("another attempt");
    }

    @Test
    void anAgentKeepsAnExitUntilTheMasterHasHeardIt() {
        App app = cluster.submit("default", containers(1, gib(1))).polling(false);
        ContainerInfo task = app.running().get(0);
        cluster.exit(task, 3);
        assertThat(cluster.toldToNodes()).isEmpty();

        assertThat(app.polling(true).exitStatuses()).containsExactly(3);
        assertThat(cluster.toldToNodes())
                .containsExactly(new Effect.AcknowledgeExit(task.node().id(), task.id()));
    }

    @Test
    void aGrantThatIsNeverStartedExpires() {
        App app = cluster.submit("default").neverStarting().ask(containers(1, gib(1)));
        cluster.advance(Scenario.EXPIRY.minusSeconds(1));
        assertThat(app.running()).hasSize(1);
        cluster.advance(ofSeconds(1));
        assertThat(app.exitStatuses()).containsExactly(Exit.ABORTED);
    }

    @Test
    void headroomIsTheLeastOfWhatTheQueueAndTheClusterHaveLeft() {
        Scenario capped =
                scenario().queues(queue("small").atMost(25), queue("large")).nodes(2, size(8, 8));
        App small = capped.submit("small", containers(1, gib(1)));
        assertThat(small.headroom()).isEqualTo(size(3, 3));
        capped.submit("large", containers(2, gib(7)));
        assertThat(small.headroom()).isEqualTo(size(1, 3));
    }
}
