package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.Tuning;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PreemptionTest {
    private static Scenario halves(Preemption lenderRules) {
        return scenario()
                .queues(
                        queue("etl").guaranteed(50).preempts(),
                        queue("adhoc").guaranteed(50).preemption(lenderRules))
                .preemption(Tuning.Preempting.Mode.ON, ofSeconds(15));
    }

    private static Preemption guards(
            boolean spareMasters, Duration spareOlderThan, double ofApplication, double ofNode) {
        return new Preemption(null, null, 0.5, false, true, spareMasters, spareOlderThan, ofApplication, ofNode);
    }

    @Test
    void aStarvedQueueGetsItsGuaranteeBackAfterAWarningAndTheGracePeriod() {
        Scenario cluster = halves(Preemption.NEVER_TAKES).nodes(2, size(8, 8));
        App borrower = cluster.submit("adhoc", containers(100, gib(4)));
        App owner = cluster.submit("etl", containers(100, gib(4)));
        cluster.advance(ofSeconds(15));
        assertThat(owner.running()).isEmpty();
        assertThat(owner.reasonCodes()).contains("preempting");
        assertThat(borrower.warned()).hasSize(2);

        cluster.advance(ofMinutes(3));
        assertThat(owner.running()).hasSize(2);
        assertThat(borrower.preempted()).hasSize(2);
    }

    @Test
    void theYoungestContainerIsTakenFirst() {
        Scenario cluster = halves(Preemption.NEVER_TAKES).nodes(1, size(8, 8));
        App borrower = cluster.submit("adhoc", containers(3, gib(2)));
        cluster.advance(ofSeconds(60));
        ContainerInfo youngest = borrower.ask(containers(1, gib(2))).running().get(3);
        cluster.submit("etl", containers(1, gib(2)));
        cluster.advance(ofSeconds(20));
        assertThat(borrower.preempted()).extracting(Exit::container).containsExactly(youngest.id());
    }

    @Test
    void nobodyIsKilledForAnAskThatWasServedOrCancelledMeanwhile() {
        Scenario cluster = halves(Preemption.NEVER_TAKES).nodes(2, size(8, 8));
        App borrower = cluster.submit("adhoc", containers(4, gib(4)));
        App owner = cluster.submit("etl", containers(1, gib(4)));
        cluster.advance(ofSeconds(5));
        assertThat(borrower.warned()).hasSize(1);
        owner.ask(containers(0, gib(4)));
        cluster.advance(ofMinutes(1));
        assertThat(borrower.warned()).isEmpty();
        assertThat(borrower.preempted()).isEmpty();
    }

    @Test
    void nobodyIsKilledForRoomThatTheQueuesMaximumNoLongerAllows() {
        Scenario cluster = scenario()
                .queues(
                        queue("etl").guaranteed(50).atMost(50).preempts(),
                        queue("adhoc").guaranteed(25))
                .preemption(Tuning.Preempting.Mode.ON, ofSeconds(15))
                .nodes(4, gib(4));
        App borrower = cluster.submit("adhoc", containers(4, gib(4)));
        App owner = cluster.submit("etl", containers(100, gib(4)));
        cluster.advance(ofSeconds(5));
        List<ContainerKey> warned =
                borrower.warned().stream().map(ContainerInfo::id).toList();
        assertThat(warned).hasSize(2);

        borrower.release(borrower.running().stream()
                .filter(container -> !warned.contains(container.id()))
                .findFirst()
                .orElseThrow());
        assertThat(owner.running()).hasSize(1);
        cluster.advance(ofMinutes(1));
        assertThat(owner.running()).hasSize(2);
        assertThat(borrower.preempted()).hasSize(1);
    }

    @Test
    void nobodyIsKilledForAnApplicationThatCouldNotStart() {
        Scenario cluster = scenario()
                .queues(queue("default").mastersShare(0.125).preempts())
                .preemption(Tuning.Preempting.Mode.ON, ofSeconds(1))
                .nodes(1, size(8, 8));
        App full = cluster.submit(job("default", containers(100, gib(1))).master(gib(1)));
        App late = cluster.submit(job("default").master(gib(1)));
        cluster.advance(ofMinutes(2));
        assertThat(late.reasonCodes()).contains("masters-share");
        assertThat(full.preempted()).isEmpty();
    }

    @Test
    void mastersAreSparedUnlessTheQueueSaysOtherwise() {
        for (boolean spared : List.of(true, false)) {
            Scenario cluster = halves(guards(spared, null, 1, 1)).nodes(1, size(8, 8));
            List<App> borrowers = List.of(
                    cluster.submit(job("adhoc").master(gib(4))),
                    cluster.submit(job("adhoc").master(gib(4))));
            App owner = cluster.submit("etl", containers(1, gib(4)));
            cluster.advance(ofMinutes(1));
            assertThat(owner.running()).hasSize(spared ? 0 : 1);
            assertThat(borrowers)
                    .allSatisfy(app -> assertThat(app.status().attempts()).noneMatch(Durable.AttemptRecord::counts));
        }
    }

    @Test
    void oldContainersAreSpared() {
        Scenario cluster = halves(guards(true, ofMinutes(1), 1, 1)).nodes(1, size(8, 8));
        App borrower = cluster.submit("adhoc", containers(8, gib(1)));
        cluster.advance(ofMinutes(1));
        cluster.submit("etl", containers(1, gib(1)));
        cluster.advance(ofMinutes(1));
        assertThat(borrower.preempted()).isEmpty();
    }

    @Test
    void onlyAFractionOfAnApplicationIsTakenAtOnce() {
        Scenario cluster = halves(guards(true, null, 0.25, 1)).nodes(8, gib(1));
        App borrower = cluster.submit("adhoc", containers(8, gib(1)));
        cluster.submit("etl", containers(4, gib(1)));
        cluster.advance(ofSeconds(10));
        assertThat(borrower.warned()).hasSize(2);
    }

    @Test
    void onlyAFractionOfANodeIsTakenAtOnce() {
        Scenario cluster = halves(guards(true, null, 1, 0.25)).nodes(1, size(8, 8));
        App borrower = cluster.submit("adhoc", containers(8, gib(1)));
        App owner = cluster.submit("etl", containers(1, gib(3)));
        cluster.advance(ofMinutes(1));
        assertThat(borrower.preempted()).isEmpty();
        owner.ask(containers(1, gib(2)));
        cluster.advance(ofMinutes(1));
        assertThat(borrower.preempted()).hasSize(2);
    }

    @Test
    void observingOnlySaysWhatWouldBeTaken() {
        Scenario cluster = halves(Preemption.NEVER_TAKES)
                .preemption(Tuning.Preempting.Mode.OBSERVE, ofSeconds(1))
                .nodes(1, size(8, 8));
        App borrower = cluster.submit("adhoc", containers(2, gib(4)));
        cluster.submit("etl", containers(1, gib(4)));
        cluster.advance(ofSeconds(30));
        assertThat(borrower.warned()).isEmpty();
        assertThat(borrower.preempted()).isEmpty();
        assertThat(cluster.alerts())
                .singleElement()
                .asString()
                .contains("would take 1 container(s) of " + borrower.id());
    }

    @Test
    void manyContainersOnOneNodeComeBackInOneGracePeriod() {
        Scenario cluster = halves(Preemption.NEVER_TAKES).nodes(1, size(8, 8));
        App borrower = cluster.submit("adhoc", containers(100, size(2, 2)));
        App owner = cluster.submit("etl", containers(100, gib(1)));
        cluster.advance(ofSeconds(16));
        assertThat(owner.running()).hasSize(4);
        cluster.advance(ofMinutes(1));
        assertThat(borrower.preempted()).hasSize(2);
    }
}
