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
import dev.heddle.cluster.scenario.Scenario;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GangsTest {
    private final Scenario cluster =
            scenario().queues(queue("default"), queue("tiny").atMost(25)).nodes(2, size(8, 8));

    @Test
    void aGangStartsAllAtOnceAndHoldsNothingBefore() {
        App busy = cluster.submit("default", containers(3, gib(4)));
        App gang = cluster.submit(job("default", containers(2, gib(4))).tags("heddle.gang=2"));
        cluster.advance(ofSeconds(1));
        assertThat(gang.running()).isEmpty();
        assertThat(gang.reasonCodes()).contains("gang-forming");
        assertThat(cluster.books("root").used()).isEqualTo(size(12, 3));

        cluster.exit(busy.running().get(0), 0);
        cluster.advance(ofSeconds(1));
        assertThat(gang.running()).hasSize(2);
    }

    @Test
    void aHoardKeepsEachPieceOfRoomUntilItHasEnough() {
        App busy = cluster.submit("default", containers(100, gib(4)));
        App hoard = cluster.submit(job("default", containers(2, gib(4))).tags("heddle.hoard=2"));
        cluster.exit(busy.running().get(0), 0);
        assertThat(busy.running()).hasSize(3);
        assertThat(hoard.running()).isEmpty();
        cluster.exit(busy.running().get(0), 0);
        assertThat(hoard.running()).hasSize(2);
    }

    @Test
    void twoHoardsThatEachNeedMostOfTheClusterTakeTurns() {
        App busy = cluster.submit("default", containers(4, gib(4)));
        List<App> hoards = Stream.generate(() ->
                        cluster.submit(job("default", containers(3, gib(4))).tags("heddle.hoard=3")))
                .limit(2)
                .toList();
        busy.running().forEach(container -> cluster.exit(container, 0));
        for (App hoard : hoards) {
            cluster.advance(ofSeconds(2));
            assertThat(hoard.running()).hasSize(3);
            hoard.finish();
        }
    }

    @Test
    void aGangOverItsQueuesMaximumFailsAtOnceWithTheNumbers() {
        App gang = cluster.submit(job("tiny", containers(3, gib(2))).tags("heddle.gang=3"));
        assertThat(gang.state()).isEqualTo(ApplicationState.FAILED);
        assertThat(gang.status().stored().diagnostics())
                .contains("needs 6 GB", "root.tiny can hold only 2", "4 GB", "maximum-capacity");
    }

    @Test
    void aGangThatTimesOutGivesEverythingBackAndIsTold() {
        cluster.submit("default", containers(3, gib(4)));
        App hoard =
                cluster.submit(job("default", containers(2, gib(4))).tags("heddle.hoard=2", "heddle.gang-timeout=20"));
        cluster.advance(ofSeconds(19));
        assertThat(cluster.books("root").used()).isEqualTo(size(16, 4));
        cluster.advance(ofSeconds(1));
        assertThat(cluster.books("root").used()).isEqualTo(size(12, 3));
        assertThat(hoard.status().stored().diagnostics()).contains("room for only 1 after 20 s");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "heddle.gang=0",
                "heddle.gang=many",
                "heddle.hoard=",
                "heddle.parent=me",
                "heddle.gpu-share=0.0",
                "heddle.gpu-share=1.5"
            })
    void aTagThatMakesNoSenseIsRefused(String tag) {
        assertThatThrownBy(() -> cluster.submit(job("default").tags(tag))).hasMessageContaining("The tag heddle.");
        assertThat(cluster.shell().applications).isEmpty();
    }
}
