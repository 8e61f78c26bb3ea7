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

import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.reason.Reason;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Admission, and what an application that waits is told. */
class WaitingTest {
    @Test
    void withNoNodesItSaysHowToStartOne() {
        App app = scenario().start().submit(job("default").master(gib(1)));
        assertThat(app.why()).contains("No agent has registered", "heddle agent");
    }

    @Test
    void anAskThatCannotFitBesideItsOwnMasterSaysSo() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        App app = cluster.submit(job("default", containers(1, gib(8))).master(gib(1)));
        cluster.advance(ofSeconds(1));
        assertThat(app.state()).isEqualTo(ApplicationState.RUNNING);
        assertThat(app.why()).contains("8 GB, 1 core cannot fit", "7 GB", "beside this application's own master");
    }

    @Test
    void everyLimitThatBindsIsListed() {
        Scenario cluster = scenario()
                .queues(queue("default").maxRunning(1, 1).mastersShare(0.1))
                .nodes(1, size(8, 8));
        cluster.submit(job("default").master(gib(1)));
        assertThat(cluster.submit(job("default").master(gib(1))).reasons())
                .extracting(Reason::setting)
                .containsExactly("maxRunningApps", "userMaxAppsDefault", "maxAMShare");
    }

    @Test
    void theMastersShareHoldsForCoresToo() {
        Scenario cluster = scenario().queues(queue("default").mastersShare(0.5)).start();
        List<App> apps = Stream.generate(() ->
                        cluster.submit(job("default", containers(1, gib(1))).master(gib(1))))
                .limit(4)
                .toList();
        cluster.nodes(1, size(64, 4));
        for (App app : apps) {
            cluster.advance(ofSeconds(1));
            assertThat(apps).filteredOn(App::hasMaster).hasSizeLessThanOrEqualTo(2);
            cluster.exit(app.running().get(0), 0);
            app.finish();
        }
        assertThat(apps).extracting(App::state).containsOnly(ApplicationState.FINISHED);
    }

    @Test
    void aMasterOverTheShareIsToldTheValueThatAdmitsIt() {
        Scenario cluster = scenario().queues(queue("default").mastersShare(0.1)).nodes(1, size(10, 10));
        cluster.submit(job("default").master(gib(1)));
        App stuck = cluster.submit(job("default").master(gib(2)));
        assertThat(stuck.why()).contains("may hold 1 GB", "needs 2 GB", "raise maxAMShare to 0.3");

        cluster.reload(queue("default").mastersShare(0.3));
        assertThat(stuck.state()).isEqualTo(ApplicationState.RUNNING);
    }

    @Test
    void aChildThatItsParentKeepsOutNamesItAndRaisesOneAlert() {
        Scenario cluster = scenario().queues(queue("default").maxRunning(9, 1)).nodes(1, size(8, 8));
        App parent = cluster.submit(job("default").master(gib(1)));
        App child = cluster.submit(job("default").master(gib(1)).tags("heddle.parent=" + parent.id()));
        assertThat(child.why()).contains("userMaxAppsDefault", parent.id().toString());

        cluster.advance(ofMinutes(8));
        assertThat(cluster.alerts())
                .singleElement()
                .asString()
                .contains(
                        "stalled-queue",
                        parent.id() + " waits for its child " + child.id(),
                        "heddle.scheduler.admit-children");
    }

    @Test
    void aSiteMayLetChildrenFollowTheirParentsButNobodyElses() {
        Scenario cluster = scenario()
                .queues(queue("default").maxRunning(1, 1))
                .tuned(t -> new Tuning(
                        t.sizing(),
                        false,
                        0,
                        t.locality(),
                        t.packing(),
                        t.reserving(),
                        t.preemption(),
                        true,
                        t.gangTimeout(),
                        t.stallAlert()))
                .nodes(1, size(8, 8));
        String tag =
                "heddle.parent=" + cluster.submit(job("default").master(gib(1))).id();
        assertThat(cluster.submit(job("default").master(gib(1)).tags(tag).by("bo"))
                        .state())
                .isEqualTo(ApplicationState.ACCEPTED);
        assertThat(cluster.submit(job("default").master(gib(1)).tags(tag)).state())
                .isEqualTo(ApplicationState.RUNNING);
    }

    @Test
    void theWatchdogNamesMastersThatHoldAllTheRoom() {
        Scenario cluster = scenario().start();
        cluster.submit(job("default", containers(1, gib(2))).master(gib(4)));
        cluster.submit(job("default", containers(1, gib(2))).master(gib(4)));
        cluster.nodes(1, size(8, 8)).advance(ofMinutes(6));
        assertThat(cluster.alerts()).singleElement().asString().contains("only masters run");
    }

    @Test
    void anApplicationIsKilledAtTheEndOfItsLifetime() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        App app = cluster.submit(job("default").lifetime(ofSeconds(30)));
        cluster.command(new Command.SetDeadline(
                Scenario.OPERATOR, app.id(), cluster.now().wallMillis() + 60_000));
        cluster.advance(ofSeconds(59));
        assertThat(app.state()).isEqualTo(ApplicationState.RUNNING);
        cluster.advance(ofSeconds(1));
        assertThat(app.state()).isEqualTo(ApplicationState.KILLED);
    }

    @Test
    void whenEveryNodeHasALabelAnApplicationThatNamesNoneIsToldSo() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        cluster.label("gpu", true, "node1");
        App app = cluster.submit("default", containers(1, gib(1)));
        cluster.advance(ofSeconds(1));
        assertThat(app.why()).contains("Every node in service has a label");
    }
}
