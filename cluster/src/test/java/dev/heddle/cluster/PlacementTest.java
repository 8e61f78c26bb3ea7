package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.at;
import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.labelled;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static dev.heddle.cluster.scenario.Job.job;
import static dev.heddle.cluster.scenario.Scenario.scenario;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.scenario.App;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.ask.Constraint;
import dev.heddle.scheduler.queue.Tuning;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static Scenario twoRacks() {
        Tuning.Delay wait = new Tuning.Delay(0, 0, ofSeconds(3));
        return scenario()
                .tuned(tuning -> tuning.with(new Tuning.Locality(wait, wait), tuning.packing(), tuning.preemption()))
                .node("/a", size(8, 8))
                .node("/a", size(8, 8))
                .node("/b", size(8, 8));
    }

    private static AskRow[] near(String host, String rack, int count, boolean relax) {
        return new AskRow[] {
            at(host, count, gib(8), true), at(rack, count, gib(8), relax), at("*", count, gib(8), relax)
        };
    }

    private static AskRow constrained(int count, String tag, Constraint constraint) {
        return new AskRow(new AskKey(1, 0), "*", gib(1), count, true, null, List.of(tag), constraint);
    }

    @Test
    void anAskTakesItsHostThenAfterAWaitItsRackAndThenAnyNode() {
        Scenario cluster = twoRacks();
        App app = cluster.submit("default", near("node2", "/a", 3, true));
        cluster.advance(ofSeconds(2));
        assertThat(app.hosts()).containsExactly("node2");
        assertThat(app.reasonCodes()).containsExactly("locality-delay");
        cluster.advance(ofSeconds(3));
        assertThat(app.hosts()).containsExactly("node2", "node1");
        cluster.advance(ofSeconds(1));
        assertThat(app.hosts()).containsExactly("node2", "node1", "node3");
    }

    @Test
    void aPlaceWithNoAgentIsNotWaitedFor() {
        assertThat(twoRacks().submit("default", near("datanode", "/c", 1, true)).running())
                .hasSize(1);
    }

    @Test
    void aStrictAskWaitsWithAReasonUntilItsHostComes() {
        Scenario cluster = twoRacks();
        App app = cluster.submit("default", near("node4", "/b", 1, false));
        cluster.advance(ofSeconds(30));
        assertThat(app.why()).contains("insists on node4", "no agent");
        cluster.node("/b", size(8, 8));
        assertThat(app.hosts()).containsExactly("node4");
    }

    @Test
    void anExclusiveLabelIsKeptForThoseWhoAskForIt() {
        Scenario cluster = scenario().nodes(2, size(8, 8));
        cluster.label("ssd", true, "node2");
        assertThat(cluster.submit("default", containers(2, gib(8))).hosts()).containsExactly("node1");
        assertThat(cluster.submit("default", labelled("ssd", 2, gib(8))).hosts())
                .containsExactly("node2");
        assertThatThrownBy(() -> cluster.submit("default").ask(labelled("sdd", 1, gib(1))))
                .hasMessageContaining("no node label 'sdd'");
    }

    @Test
    void aSharedLabelIsLentAndItsOwnersComeFirst() {
        Scenario cluster = scenario().nodes(2, size(8, 8));
        cluster.label("ssd", false, "node2");
        App guest = cluster.submit("default", containers(3, gib(8)));
        App owner = cluster.submit("default", labelled("ssd", 1, gib(8)));
        assertThat(guest.hosts()).containsExactly("node1", "node2");

        cluster.exit(guest.running().get(1), 0);
        assertThat(owner.hosts()).containsExactly("node2");
    }

    @Test
    void anOperatorsSizeWinsOverTheAgents() {
        Scenario cluster = scenario().nodes(1, size(8, 8));
        cluster.override("node1", override -> override.withCapacity(size(2, 8)));
        cluster.register("node1");
        assertThat(cluster.submit("default", containers(8, gib(1))).running()).hasSize(2);
    }

    @Test
    void antiAffinityCardinalityAffinityAndAttributesHold() {
        Scenario cluster = scenario().nodes(3, size(8, 8));
        App apart = cluster.submit(
                "default", constrained(4, "db", new Constraint.Cardinality(false, List.of("db"), "self", 0, 0)));
        assertThat(apart.hosts()).containsExactlyInAnyOrder("node1", "node2", "node3");
        assertThat(apart.reasonCodes()).containsExactly("placement-constraint");

        App pairs = cluster.submit(
                "default", constrained(9, "web", new Constraint.Cardinality(false, List.of("web"), "self", 0, 1)));
        assertThat(pairs.hosts()).containsExactlyInAnyOrder("node1", "node1", "node2", "node2", "node3", "node3");

        cluster.override("node2", override -> override.withAttributes(Map.of("os", "new")));
        cluster.submit("default", constrained(1, "cache", new Constraint.Attribute("os", "new", true)));
        App beside = cluster.submit(
                "default", constrained(2, "reader", new Constraint.Cardinality(false, List.of("cache"), "all", 1, 9)));
        assertThat(beside.hosts()).containsExactly("node2", "node2");
    }

    @Test
    void containersArePackedUnlessTheirQueueSpreadsThem() {
        assertThat(Set.copyOf(scenario()
                        .nodes(4, size(8, 8))
                        .submit("default", containers(4, gib(1)))
                        .hosts()))
                .hasSize(1);
        assertThat(scenario()
                        .queues(queue("default").spread())
                        .nodes(4, size(8, 8))
                        .submit("default", containers(4, gib(1)))
                        .hosts())
                .doesNotHaveDuplicates();
    }

    @Test
    void aContainerGoesToTheNodeThatItEvensOut() {
        Scenario cluster = scenario().nodes(2, size(16, 16));
        cluster.submit("default", at("node1", 1, size(9, 1), true), at("*", 1, size(9, 1), false));
        cluster.submit("default", at("node2", 1, size(1, 8), true), at("*", 1, size(1, 8), false));
        assertThat(cluster.submit("default", containers(1, size(1, 4))).hosts()).containsExactly("node1");
        assertThat(cluster.submit("default", containers(1, size(4, 1))).hosts()).containsExactly("node2");
    }

    @Test
    void sharesOfAGpuFillOneDeviceAndLeaveTheOthersWhole() {
        Scenario cluster = scenario().withGpus().nodes(1, size(64, 64).with(2, 3000));
        App shares = cluster.submit("default", containers(3, gib(1).with(2, 300)));
        App whole = cluster.submit("default", containers(2, gib(1).with(2, 2000)));
        assertThat(shares.running())
                .extracting(ContainerInfo::devices)
                .containsOnly(List.of(0))
                .hasSize(3);
        assertThat(whole.running()).extracting(ContainerInfo::devices).containsExactly(List.of(1, 2));
        assertThat(shares.ask(containers(1, gib(1).with(2, 300))).running()).hasSize(3);
    }

    @Test
    void aTagTurnsAsksForOneGpuIntoSharesAlsoAfterARestart() {
        Scenario cluster = scenario().withGpus().nodes(1, size(64, 64).with(2, 1000));
        App app = cluster.submit(
                job("default", containers(1, gib(1).with(2, 1000))).tags("heddle.gpu-share=0.5"));
        cluster.restartManager();
        cluster.register("node1");
        assertThat(app.ask(containers(5, gib(1).with(2, 1000))).running())
                .extracting(ContainerInfo::devices)
                .containsExactly(List.of(0), List.of(0));
    }
}
