package dev.heddle.cluster;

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
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What changes a grant after it is made: an estimate of its needs, and its master's updates. */
class SizesTest {
    private static final Estimates ONE_GIB = new Estimates(Map.of(new Role(false, 1), gib(1)));

    private final Scenario cluster = scenario()
            .queues(queue("lean").rightSized(), queue("plain"), queue("capped").atMost(50))
            .nodes(1, size(8, 16));

    private static List<Long> gibs(App app) {
        return app.running().stream()
                .map(container -> container.size().memoryMib() / 1024)
                .toList();
    }

    @Test
    void theBooksHoldTheEstimateAndTheMasterSeesWhatItAsked() {
        App app = cluster.submit("lean", containers(20, gib(4)));
        assertThat(app.running()).hasSize(2);
        cluster.command(new Command.Estimate(app.id(), ONE_GIB));
        assertThat(gibs(app)).hasSize(8).containsOnly(4L);
        assertThat(app.status().estimates()).isEqualTo(ONE_GIB);
    }

    @Test
    void aHigherEstimateKillsNothingAndGrantsNothingUntilThereIsRoom() {
        App app = cluster.submit("lean", containers(20, gib(4)));
        cluster.command(new Command.Estimate(app.id(), ONE_GIB));
        cluster.command(new Command.Estimate(app.id(), new Estimates(Map.of(new Role(false, 1), gib(2)))));
        app.running().subList(0, 4).forEach(container -> cluster.exit(container, 0));
        assertThat(app.running()).hasSize(4);
        cluster.exit(app.running().get(0), Exit.PREEMPTED);
        assertThat(app.running()).hasSize(4);
        assertThat(app.status().usage().preempted().containers()).isOne();
    }

    @Test
    void onlyAQueueThatOptsInIsChargedLess() {
        App app = cluster.submit("plain", containers(20, gib(4)));
        cluster.command(new Command.Estimate(app.id(), ONE_GIB));
        assertThat(app.running()).hasSize(2);
        cluster.command(new Command.Move(Scenario.OPERATOR, app.id(), "lean"));
        assertThat(app.running()).hasSize(8);
        cluster.reload(queue("lean"), queue("plain"));
        assertThat(cluster.books("root.lean").used().memoryMib()).isEqualTo(32 * 1024);
    }

    @Test
    void aDecreaseFreesRoomAtOnceAndAnIncreaseWaitsForIt() {
        App app = cluster.submit("plain", containers(2, gib(4)));
        App other = cluster.submit("lean", containers(1, gib(3)));
        app.resize(app.running().get(0), gib(1));
        assertThat(gibs(app)).containsExactly(1L, 4L);
        assertThat(other.running()).hasSize(1);

        app.resize(app.running().get(1), gib(6));
        cluster.advance(ofSeconds(2));
        assertThat(gibs(app)).containsExactly(1L, 4L);
        assertThatThrownBy(() -> app.resize(app.running().get(1), gib(7))).hasMessageContaining("already waiting");
        cluster.exit(other.running().get(0), 0);
        cluster.advance(ofSeconds(1));
        assertThat(gibs(app)).containsExactly(1L, 6L);
        assertThat(app.running()).extracting(ContainerInfo::version).containsExactly(1, 1);
        assertThat(app.status().waiting()).isEqualTo(Resources.NONE);
    }

    @Test
    void anIncreaseObeysItsQueuesMaximumAndEndsWithItsContainer() {
        App app = cluster.submit("capped", containers(1, gib(3)));
        app.resize(app.running().get(0), gib(5));
        cluster.advance(ofSeconds(1));
        assertThat(gibs(app)).containsExactly(3L);
        assertThat(app.reasonCodes()).isNotEmpty();
        cluster.exit(app.running().get(0), 0);
        cluster.advance(ofSeconds(2));
        assertThat(app.running()).isEmpty();
        assertThat(app.status().waiting()).isEqualTo(Resources.NONE);
    }

    @Test
    void anIncreaseStaysOnItsOwnNode() {
        App app = cluster.submit("plain", containers(2, gib(4)));
        cluster.nodes(1, size(8, 16));
        app.resize(app.running().get(0), gib(5));
        cluster.advance(ofSeconds(20));
        assertThat(gibs(app)).containsExactly(4L, 4L);
        assertThat(cluster.runningOn("node2")).isEmpty();
        assertThat(app.reasonCodes()).containsExactly("no-room-to-grow");
        app.resize(app.running().get(0), gib(3));
        cluster.advance(ofSeconds(1));
        assertThat(gibs(app)).as("a decrease withdraws it").containsExactly(3L, 4L);
        assertThat(app.status().waiting()).isEqualTo(Resources.NONE);
    }

    @Test
    void aDecreaseNeverRaisesACharge() {
        App app = cluster.submit("lean", containers(8, gib(4)));
        cluster.command(new Command.Estimate(app.id(), ONE_GIB));
        app.running().forEach(container -> app.resize(container, gib(3)));
        cluster.command(new Command.Tick(Map.of()));
        assertThat(cluster.books("root.lean").used().memoryMib()).isEqualTo(8 * 1024);
    }
}
