package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.at;
import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.cluster.view.Survey;
import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.Load;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Placement that lets nodes empty, and what an autoscaler is told. */
class ElasticTest {
    private static final Resources NODE = size(16, 16);

    private static Scenario elastic() {
        return scenario()
                .tuned(tuning ->
                        tuning.with(tuning.locality(), tuning.packing().withElastic(true), tuning.preemption()));
    }

    private static Survey survey(Scenario cluster) {
        return cluster.shell().cluster.survey("", cluster.now());
    }

    private static long wanted(Scenario cluster) {
        return survey(cluster).load().waiting().stream()
                .mapToLong(Load.Waiting::count)
                .sum();
    }

    /** Thirty nodes with room for one container each. */
    private static Scenario withScraps(Scenario cluster) {
        cluster.nodes(30, NODE).submit("default", containers(30, size(15, 15)));
        return cluster;
    }

    @Test
    void anApplicationLeavesScrapsOfRoomUntilItHasWaitedTooLong() {
        assertThat(withScraps(scenario())
                        .submit("default", containers(20, gib(1)))
                        .running())
                .hasSize(20);

        Scenario cluster = withScraps(elastic());
        App app = cluster.submit("default", containers(20, gib(1)));
        assertThat(app.running()).hasSize(5);
        assertThat(app.reasonCodes()).containsExactly("kept-together");
        assertThat(wanted(cluster)).isEqualTo(15);

        ContainerInfo first = app.running().get(0);
        cluster.exit(first, 0);
        assertThat(app.hosts()).hasSize(5).contains(first.node().id().host());

        cluster.advance(ofSeconds(31));
        assertThat(app.running()).hasSize(19);
    }

    @Test
    void aHeldBackApplicationTakesANewNode() {
        Scenario cluster = withScraps(elastic());
        App app = cluster.submit("default", containers(20, gib(1)));
        cluster.nodes(1, NODE).advance(ofSeconds(1));
        assertThat(cluster.runningOn("node31")).hasSize(15);
        assertThat(app.running()).hasSize(20);
    }

    @Test
    void mastersShareANodeThoughAnotherIsFuller() {
        Scenario cluster = elastic().nodes(3, NODE);
        App first = cluster.submit(job("default").master(gib(1)));
        App filler = cluster.submit("default", containers(12, gib(1)));
        App second = cluster.submit(job("default").master(gib(1)));
        assertThat(filler.hosts()).doesNotContain(first.master().node().id().host());
        assertThat(second.master().node()).isEqualTo(first.master().node());
    }

    @Test
    void aLargeApplicationLeavesRoomForASmallOneButNotForEver() {
        Scenario cluster = elastic().nodes(2, NODE);
        App large = cluster.submit("default", containers(32, gib(1)));
        assertThat(large.running()).hasSize(29);
        App small = cluster.submit("default", containers(2, gib(1)));
        assertThat(small.running()).hasSize(2);
        small.finish();
        cluster.advance(ofMinutes(5));
        assertThat(large.running()).hasSize(32);
    }

    @Test
    void aGangWaitsForNodesThatMayBeBought() {
        Scenario cluster = elastic().nodes(1, NODE);
        cluster.advance(ofSeconds(11));
        App gang = cluster.submit(job("default", containers(3, size(16, 16))).tags("heddle.gang=3"));
        assertThat(survey(cluster).load().waiting()).singleElement().matches(Load.Waiting::together);
        cluster.nodes(2, NODE).advance(ofSeconds(2));
        assertThat(gang.running()).hasSize(3);
    }

    @Test
    void whatAQueuesMaximumHoldsBackIsNotWanted() {
        Scenario cluster =
                scenario().queues(queue("half").atMost(50), queue("other")).nodes(1, NODE);
        cluster.submit("half", containers(100, gib(1)));
        assertThat(wanted(cluster)).isZero();
        cluster.submit("other", containers(100, gib(1)));
        assertThat(wanted(cluster)).isEqualTo(92);
    }

    @Test
    void anAbsoluteMaximumBindsWhileThereAreNoNodes() {
        Given.Draft plain = queue("capped");
        Amount tenGib = new Amount(
                Map.of(Resources.MEMORY, new Amount.Absolute(10 << 10)), new Amount.Absolute(Resources.UNLIMITED));
        Scenario cluster = scenario()
                .queues(new Given.Draft(
                        plain.spec().withShare("", Share.EQUAL.withMaximum(new Governed<>(tenGib, "")))))
                .start();
        cluster.submit("capped", containers(7, gib(1)));
        cluster.submit("capped", containers(7, gib(1)));
        assertThat(wanted(cluster)).isEqualTo(10);
    }

    @Test
    void whatOtherLimitsHoldBackIsNotWantedEither() {
        Scenario cluster = scenario()
                .queues(
                        queue("one").maxRunning(1, 1),
                        queue("users").guaranteed(25).userLimit(1, 1),
                        queue("any"))
                .nodes(1, NODE);
        cluster.submit(job("one").master(gib(1)));
        assertThat(cluster.submit(job("one").master(gib(1))).reasonCodes()).contains("running-limit");
        assertThat(cluster.submit("users", containers(100, gib(1))).reasonCodes())
                .contains("user-limit");
        assertThat(cluster.submit("any", at("elsewhere", 3, gib(1), true), at("*", 3, gib(1), false))
                        .reasonCodes())
                .contains("strict-locality");
        assertThat(wanted(cluster)).isZero();
    }

    @Test
    void aMasterOverTheMastersShareWantsTheRoomThatWouldAdmitIt() {
        Scenario cluster = scenario().queues(queue("q").mastersShare(0.1)).nodes(1, NODE);
        cluster.submit(job("q").master(gib(1)));
        assertThat(cluster.submit(job("q").master(gib(1))).reasonCodes()).containsExactly("masters-share");
        assertThat(wanted(cluster)).isEqualTo(10);
    }

    @Test
    void theSurveyGivesAgesAndWhatHoldsEachNode() {
        Scenario cluster = scenario().nodes(1, NODE);
        App app = cluster.submit("default", containers(20, gib(1)));
        cluster.advance(ofSeconds(66));
        assertThat(survey(cluster).load())
                .isEqualTo(new Load(
                        List.of(new Load.Waiting(gib(1), 4, 65_536, 65_536, false)),
                        1,
                        List.of(new Load.Running(NODE, 65_536))));

        app.ask(containers(0, gib(1))).running().forEach(container -> cluster.exit(container, 0));
        cluster.nodes(1, NODE);
        assertThat(survey(cluster).nodes())
                .extracting(Survey.Holding::used, Survey.Holding::applications, Survey.Holding::oldestMillis)
                .containsExactly(tuple(Resources.NONE, 1, 66_000L), tuple(Resources.NONE, 0, 0L));

        cluster.restartManager();
        assertThat(survey(cluster).settled()).isFalse();
    }
}
