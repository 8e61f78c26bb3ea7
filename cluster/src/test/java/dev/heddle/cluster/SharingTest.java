package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SharingTest {
    /** Fills the cluster only once everybody has asked. */
    private static void open(Scenario cluster, int nodes, Resources size) {
        cluster.nodes(nodes, size).advance(ofSeconds(1));
    }

    private static Scenario unpacked(Given.Draft... queues) {
        return scenario()
                .queues(queues)
                .tuned(tuning -> tuning.with(tuning.locality(), Tuning.Packing.OFF, tuning.preemption()))
                .start();
    }

    @Test
    void queuesShareByWeightAtEveryLevel() {
        Scenario cluster = unpacked(queue("a", queue("x"), queue("y").weight(2)).weight(3), queue("b"));
        List<App> apps = Stream.of("x", "y", "b")
                .map(queue -> cluster.submit(queue, containers(100, gib(1))))
                .toList();
        open(cluster, 1, size(40, 40));
        assertThat(apps).extracting(app -> app.running().size()).containsExactly(10, 20, 10);
    }

    @Test
    void aGuaranteeComesBeforeAWeight() {
        Scenario cluster = unpacked(queue("owed").guaranteed(75), queue("heavy").weight(100));
        App owed = cluster.submit("owed", containers(100, gib(1)));
        App heavy = cluster.submit("heavy", containers(100, gib(1)));
        open(cluster, 1, size(40, 40));
        assertThat(owed.running()).hasSize(30);
        assertThat(heavy.running()).hasSize(10);
    }

    @Test
    void idleRoomIsLentUpToTheMaximumAndComesBack() {
        Scenario cluster = scenario()
                .queues(queue("a").guaranteed(50).atMost(75), queue("b").guaranteed(50))
                .nodes(1, size(8, 8));
        App borrower = cluster.submit("a", containers(100, gib(1)));
        assertThat(borrower.running()).hasSize(6);
        assertThat(borrower.reasonCodes()).containsExactly("queue-maximum");

        App owner = cluster.submit("b", containers(100, gib(1)));
        borrower.running().forEach(container -> cluster.exit(container, 0));
        assertThat(owner.running()).hasSize(4);
        assertThat(borrower.running()).hasSize(4);
    }

    /** The example of Ghodsi and others, "Dominant Resource Fairness" (NSDI 2011). */
    @Test
    void drfEvensOutDominantShares() {
        Scenario cluster = unpacked(queue("default"));
        App wantsMemory = cluster.submit("default", containers(100, size(4, 1)));
        App wantsCores = cluster.submit("default", containers(100, size(1, 3)));
        open(cluster, 1, size(18, 9));
        assertThat(wantsMemory.running()).hasSize(3);
        assertThat(wantsCores.running()).hasSize(2);
    }

    @Test
    void fairOrderingEvensOutMemoryAlone() {
        Scenario cluster = unpacked(queue("default").ordering(Ordering.FAIR));
        App light = cluster.submit("default", containers(100, size(1, 1)));
        App heavy = cluster.submit("default", containers(100, size(1, 5)));
        open(cluster, 1, size(12, 100));
        assertThat(light.running()).hasSize(6);
        assertThat(heavy.running()).hasSize(6);
    }

    @Test
    void fifoServesTheOldestUnlessAnotherHasAHigherPriority() {
        Scenario cluster = scenario()
                .queues(queue("default").ordering(Ordering.FIFO))
                .tuned(t -> new Tuning(
                        t.sizing(),
                        false,
                        5,
                        t.locality(),
                        t.packing(),
                        t.reserving(),
                        t.preemption(),
                        false,
                        t.gangTimeout(),
                        t.stallAlert()))
                .start();
        List<App> apps = Stream.generate(() -> cluster.submit("default", containers(3, gib(1))))
                .limit(3)
                .toList();
        cluster.command(new Command.SetPriority(Scenario.OPERATOR, apps.get(2).id(), 99));
        open(cluster, 1, size(7, 7));
        assertThat(apps).extracting(app -> app.running().size()).containsExactly(3, 1, 3);
        assertThat(apps.get(2).status().stored().priority()).isEqualTo(5);
    }

    @Test
    void usersShareALeafEquallyHoweverManyApplicationsTheyHave() {
        Scenario cluster = unpacked(
                queue("default").guaranteed(100).ordering(Ordering.FIFO).userLimit(0.25, 1));
        List<App> apps = Stream.of("ana", "ana", "bo")
                .map(user ->
                        cluster.submit(job("default", containers(100, gib(1))).by(user)))
                .toList();
        open(cluster, 1, size(40, 40));
        assertThat(apps.get(2).running().size()).isBetween(19, 21);
    }

    @Test
    void aUserStopsAtTheFactorOfTheGuaranteeAndIsToldSo() {
        Scenario cluster = scenario()
                .queues(queue("a").guaranteed(25).userLimit(1, 1), queue("b").guaranteed(75))
                .nodes(1, size(40, 40));
        App app = cluster.submit("a", containers(100, gib(1)));
        cluster.advance(ofSeconds(1));
        assertThat(app.running()).hasSize(11);
        assertThat(app.why()).contains("User ana holds 11 GB", "limit of 10 GB", "user-limit-factor");
    }

    @Test
    void theSteadyShareCountsEveryQueueAndTheFairShareOnlyBusyOnes() {
        Scenario cluster = scenario()
                .queues(queue("a"), queue("b").weight(3), queue("idle").weight(4))
                .nodes(1, size(16, 16));
        cluster.submit("a");
        cluster.submit("b");
        cluster.advance(ofSeconds(1));
        assertThat(cluster.books("root.b").steadyShare()).isEqualTo(size(6, 6));
        assertThat(cluster.books("root.b").fairShare()).isEqualTo(size(12, 12));
    }

    @Test
    void aMovedApplicationTakesItsChargeAlongAndGrowsInItsNewQueue() {
        Scenario cluster =
                scenario().queues(queue("small").atMost(25), queue("large")).nodes(1, size(8, 8));
        App app = cluster.submit("small", containers(6, gib(1)));
        cluster.command(new Command.Move(Scenario.OPERATOR, app.id(), "large"));
        cluster.advance(ofSeconds(1));
        assertThat(cluster.books("root.small").used()).isEqualTo(Resources.NONE);
        assertThat(cluster.books("root.large").used()).isEqualTo(size(6, 6));
    }

    @Test
    void aSubmissionToAnUnknownQueueFailsAndListsTheRealOnes() {
        App app = scenario().queues(queue("etl"), queue("adhoc")).start().submit("elt");
        assertThat(app.state()).isEqualTo(ApplicationState.FAILED);
        assertThat(app.status().stored().diagnostics()).contains("no queue elt", "root.etl, root.adhoc");
    }

    @Test
    void aRefusedReloadLeavesNothingBehindAndTheCorrectedOneWorks() {
        Scenario cluster = scenario().queues(queue("busy"), queue("old")).nodes(1, size(8, 8));
        App app = cluster.submit("busy", containers(2, gib(1)));
        cluster.advance(ofSeconds(1));
        QueueStatus before = cluster.shell().queues;

        assertThatThrownBy(() -> cluster.reload(queue("new"))).hasMessageContaining("root.busy has 1 application");
        cluster.advance(ofSeconds(1));
        assertThat(cluster.shell().queues).isEqualTo(before);

        cluster.reload(queue("busy").atMost(25), queue("new"));
        assertThat(cluster.submit("new", containers(1, gib(1))).running()).hasSize(1);
        assertThat(app.ask(containers(1, gib(1))).running()).hasSize(2);
    }

    @Test
    void aMoveMayNotTakeAQueuePastItsLimits() {
        Scenario cluster = scenario()
                .queues(
                        queue("large"),
                        queue("small").atMost(25),
                        queue("single").maxRunning(1, 1))
                .nodes(1, size(8, 8));
        App app = cluster.submit("large", containers(3, gib(1)));
        cluster.submit("single");
        assertThatThrownBy(() -> cluster.command(new Command.Move(Scenario.OPERATOR, app.id(), "small")))
                .hasMessageContainingAll("root.small", "maximum-capacity");
        assertThatThrownBy(() -> cluster.command(new Command.Move(Scenario.OPERATOR, app.id(), "single")))
                .hasMessageContainingAll("root.single", "maxRunningApps");
        assertThat(app.status().stored().queue()).isEqualTo("root.large");
    }
}
