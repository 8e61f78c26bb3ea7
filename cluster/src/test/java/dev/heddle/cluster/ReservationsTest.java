package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.labelled;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReservationsTest {
    /** Each second the oldest small container ends, and its application wants another. */
    private static void churn(Scenario cluster, App small, int seconds) {
        for (int second = 0; second < seconds; second++) {
            cluster.exit(small.running().get(0), 0);
            cluster.advance(ofSeconds(1));
        }
    }

    @Test
    void aLargeAskIsNotStarvedBySmallOnes() {
        Scenario cluster = scenario().nodes(2, size(8, 8));
        App small = cluster.submit("default", containers(10_000, gib(1)));
        App large = cluster.submit("default", containers(1, gib(8)));
        churn(cluster, small, 40);
        assertThat(large.running()).hasSize(1);
    }

    @Test
    void aGiantReservesOneNodeAtFirstAndNeverMoreThanItsCap() {
        Scenario cluster = scenario().nodes(40, size(8, 8));
        App small = cluster.submit("default", containers(10_000, gib(1)));
        cluster.submit("default", containers(20, gib(8)));
        List<Integer> reserved = new ArrayList<>();
        for (int second = 0; second < 30; second++) {
            churn(cluster, small, 1);
            reserved.add(cluster.books("root.default").reservations());
        }
        assertThat(reserved.subList(0, 5)).containsOnly(0);
        assertThat(reserved.subList(5, 10)).containsOnly(1);
        assertThat(Collections.max(reserved)).isEqualTo(4);
    }

    @Test
    void anAskThatHasReservedMovesToWhereItFitsAndIsChargedOnce() {
        Scenario cluster =
                scenario().queues(queue("other"), queue("capped").atMost(25)).nodes(2, size(8, 8));
        cluster.label("x", true, "node1", "node2");
        App other = cluster.submit("other", labelled("x", 2, gib(6)));
        App capped = cluster.submit("capped", labelled("x", 1, gib(4)));
        for (int second = 0; second < 7; second++) {
            other.ask(labelled("x", 1, gib(1)));
            cluster.exit(other.running().get(2), 0);
            cluster.advance(ofSeconds(1));
            if (cluster.shell().nodes.values().stream()
                    .anyMatch(node -> !node.reserved().isNone())) {
                break;
            }
        }
        String unreserved = cluster.node("node1").reserved().isNone() ? "node1" : "node2";
        assertThat(capped.why()).contains("being reserved for it on 1 node");

        cluster.exit(cluster.runningOn(unreserved).get(0), 0);
        cluster.advance(ofSeconds(1));
        assertThat(capped.hosts()).containsExactly(unreserved);
        assertThat(capped.status().granted()).isEqualTo(gib(4));
        assertThat(cluster.shell().nodes.values())
                .extracting(NodeStatus::reserved)
                .containsOnly(Resources.NONE);
    }

    @Test
    void aLargeAskIsNotStarvedInAQueueAtItsMaximumAndHoldsNoNodeMeanwhile() {
        Scenario cluster = scenario().queues(queue("capped").atMost(25)).nodes(4, size(8, 8));
        App small = cluster.submit("capped", containers(10_000, gib(1)));
        App large = cluster.submit("capped", containers(1, gib(4)));
        for (int second = 0; second < 15; second++) {
            churn(cluster, small, 1);
            assertThat(cluster.books("root").reservations()).isZero();
        }
        assertThat(large.running()).hasSize(1);
        assertThat(small.running()).hasSize(4);
    }
}
