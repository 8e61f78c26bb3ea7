package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.at;
import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.cluster.view.NodeStatus;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nodes that fall silent, fall ill, fail launches or are drained. */
class NodesTest {
    private static Job onNode1() {
        return job("default", at("node1", 1, gib(1), true), at("*", 1, gib(1), false));
    }

    @Test
    void aSilentNodeGetsNoWorkAndIsLostWithItsContainersAtTheExpiry() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        App app = cluster.submit("default", containers(1, gib(1)));
        cluster.silence("node1");
        cluster.advance(Scenario.EXPIRY.minusSeconds(1));
        assertThat(app.ask(containers(1, gib(1))).running()).hasSize(1);

        cluster.advance(ofSeconds(1));
        assertThat(app.exitStatuses()).containsExactly(Exit.ABORTED);
        assertThat(app.nodeNews()).containsExactly(NodeState.LOST);

        cluster.register("node1");
        assertThat(cluster.runningOn("node1"))
                .as("its old container is stopped")
                .isEqualTo(app.running())
                .hasSize(1);
    }

    @Test
    void whenManyFallSilentAtOnceExpirySlowsDown() {
        Scenario cluster = scenario().nodes(10, size(8, 8));
        cluster.silence("node1", "node2", "node3", "node4", "node5");
        cluster.advance(Scenario.EXPIRY.multipliedBy(3).minusSeconds(1));
        assertThat(cluster.node("node1").state()).isEqualTo(NodeState.RUNNING);
        assertThat(cluster.alerts()).singleElement().asString().contains("5 of 10 nodes are silent");
        cluster.advance(ofSeconds(1));
        assertThat(cluster.node("node1").state()).isEqualTo(NodeState.LOST);
    }

    @Test
    void nothingExpiresBecauseTheManagerStoodStill() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        App app = cluster.submit(job("default").master(gib(1)));
        cluster.advance(ofSeconds(1));
        cluster.silence("node1");
        cluster.pause(ofHours(1));
        cluster.advance(ofSeconds(5));
        assertThat(cluster.node("node1").state()).isEqualTo(NodeState.RUNNING);
        assertThat(app.status().attempts()).hasSize(1);
    }

    @Test
    void aMasterHearsOnlyTheLatestOfManyChangesToANode() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        App app = cluster.submit("default").polling(false);
        for (int change = 0; change < 5; change++) {
            cluster.health("node1", change % 2 == 1, "");
        }
        assertThat(app.polling(true).nodeNews()).containsExactly(NodeState.UNHEALTHY);
    }

    @Test
    void anUnhealthyNodeKeepsItsWorkExplainsTheWaitAndReturns() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        App running = cluster.submit("default", containers(1, gib(1)));
        cluster.health("node1", false, "/data/1 is 91% full");
        App waiting = cluster.submit(job("default").master(gib(1)));
        assertThat(waiting.why()).contains("node1", "/data/1 is 91% full");
        assertThat(running.running()).hasSize(1);

        cluster.health("node1", true, "");
        assertThat(waiting.state()).isEqualTo(ApplicationState.RUNNING);
    }

    @Test
    void aNodeThatFailsEveryLaunchIsQuarantinedAndTriedAgainLater() {
        Scenario cluster = scenario().queues(queue("default").spread()).nodes(3, size(32, 32));
        cluster.failLaunches("node2", true);
        List<App> apps = Stream.generate(
                        () -> cluster.submit(job("default").master(gib(1)).attempts(1, null)))
                .limit(20)
                .toList();

        assertThat(cluster.node("node2").state()).isEqualTo(NodeState.QUARANTINED);
        assertThat(apps).extracting(App::state).containsOnly(ApplicationState.RUNNING);
        assertThat(apps).filteredOn(app -> app.status().attempts().size() > 1).hasSize(3);

        cluster.failLaunches("node2", false);
        cluster.advance(ofMinutes(5));
        assertThat(cluster.submit(job("default").master(gib(1)))
                        .master()
                        .node()
                        .id()
                        .host())
                .isEqualTo("node2");
    }

    @Test
    void noMoreThanTheStatedShareIsQuarantined() {
        Scenario cluster = scenario().nodes(3, size(8, 8));
        for (String name : List.of("node1", "node2")) {
            cluster.failLaunches(name, true);
            for (int i = 0; i < 5; i++) {
                cluster.submit("default", at(name, 1, gib(1), true), at("*", 1, gib(1), false));
            }
        }
        assertThat(cluster.shell().nodes.values())
                .extracting(NodeStatus::state)
                .containsExactly(NodeState.QUARANTINED, NodeState.RUNNING, NodeState.RUNNING);
    }

    @Test
    void aGrantThatNoAgentHasSeenHoldsADrain() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        App app = cluster.submit("default").neverStarting().ask(containers(1, gib(1)));
        cluster.drain("node1", ofSeconds(60));
        cluster.advance(ofSeconds(59));
        assertThat(cluster.node("node1").state()).isEqualTo(NodeState.DRAINING);
        assertThat(cluster.node("node1").note())
                .contains("1 container", app.id().toString());
        cluster.advance(ofSeconds(1));
        assertThat(app.nodeNews()).containsExactly(NodeState.DRAINING, NodeState.DECOMMISSIONED);
    }

    @Test
    void aDrainAndItsDeadlineSurviveAFailover() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        cluster.submit(onNode1());
        cluster.drain("node1", ofSeconds(60));
        cluster.advance(ofSeconds(30));
        cluster.restartManager();
        cluster.register("node1");
        cluster.advance(ofSeconds(29));
        assertThat(cluster.node("node1").state()).isEqualTo(NodeState.DRAINING);
        cluster.advance(ofSeconds(1));
        assertThat(cluster.node("node1").state()).isEqualTo(NodeState.DECOMMISSIONED);
    }

    @Test
    void anEmptyNodeStaysForTheShuffleDataOfARunningApplication() {
        Scenario cluster = scenario().nodes(2, size(8, 8));
        App app = cluster.submit(onNode1());
        cluster.exit(app.running().get(0), 0);
        cluster.drain("node1", ofHours(1));
        cluster.restartManager();
        cluster.register("node1", "node2");
        cluster.advance(ofMinutes(1));
        assertThat(cluster.node("node1").note()).contains("shuffle files of " + app.id());
        assertThat(app.ask(containers(9, gib(1))).hosts()).containsOnly("node2");

        app.finish();
        cluster.advance(ofSeconds(1));
        assertThat(cluster.node("node1").state()).isEqualTo(NodeState.DECOMMISSIONED);
    }

    @Test
    void aCancelledDrainLetsTheNodeWorkAgain() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        App app = cluster.submit(onNode1());
        cluster.drain("node1", ofHours(1));
        assertThat(app.ask(containers(1, gib(1))).running()).hasSize(1);
        cluster.drain("node1", null);
        assertThat(app.running()).hasSize(2);
    }
}
