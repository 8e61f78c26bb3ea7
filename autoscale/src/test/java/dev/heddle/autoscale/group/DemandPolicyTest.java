package dev.heddle.autoscale.group;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.view.Survey;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.Load;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DemandPolicyTest {
    private static final Resources SHAPE = Resources.ofMibAndCores(16 << 10, 16);
    private static final Resources TASK = Resources.ofMibAndCores(1024, 1);
    private static final long HOUR = 3_600_000;

    private final DemandPolicy policy = new DemandPolicy(SHAPE, DemandPolicy.Timing.defaults(ofSeconds(120)));

    private static List<Survey.Holding> nodes(int count, Resources used) {
        return Collections.nCopies(count, new Survey.Holding(new NodeKey("n", 1), true, SHAPE, used, 0, 0, 0));
    }

    /** Two full nodes, whose containers are of this age. */
    private int wanted(long runningMillis, Load.Waiting... waiting) {
        Load load = new Load(List.of(waiting), 1, List.of(new Load.Running(SHAPE.times(2), runningMillis)));
        return policy.goal(load, nodes(2, SHAPE), 0, 0).atLeast();
    }

    @Test
    void longWorkIsPackedOntoTheShape() {
        Resources wide = Resources.ofMibAndCores(10 << 10, 1);
        Resources narrow = Resources.ofMibAndCores(3 << 10, 1);
        assertThat(wanted(HOUR, new Load.Waiting(wide, 5, HOUR, 0, false))).isEqualTo(2 + 5);
        assertThat(wanted(
                        HOUR, new Load.Waiting(narrow, 10, HOUR, 0, false), new Load.Waiting(wide, 5, HOUR, 0, false)))
                .isEqualTo(2 + 5);
        assertThat(wanted(
                        HOUR, new Load.Waiting(narrow, 16, HOUR, 0, false), new Load.Waiting(wide, 5, HOUR, 0, false)))
                .isEqualTo(2 + 7);
    }

    @Test
    void shortWorkBuysLittleOrNothing() {
        assertThat(wanted(10_000, new Load.Waiting(TASK, 100, 10_000, 0, false)))
                .isZero();
        assertThat(wanted(10_000, new Load.Waiting(TASK, 2000, 10_000, 0, false)))
                .isBetween(3, 6);
    }

    @Test
    void withNoHorizonEverythingIsBoughtForAtOnce() {
        DemandPolicy eager =
                new DemandPolicy(SHAPE, new DemandPolicy.Timing(ofSeconds(120), Duration.ZERO, ofSeconds(30)));
        Load load =
                new Load(List.of(new Load.Waiting(TASK, 2000, 0, 0, false)), 1, List.of(new Load.Running(SHAPE, 0)));
        assertThat(eager.goal(load, nodes(1, SHAPE), 0, 0).atLeast()).isEqualTo(1 + 125);
    }

    @Test
    void aGangOrAStarvingAskGetsNodesThoughRoomKeepsComingFree() {
        assertThat(wanted(1000, new Load.Waiting(TASK, 48, 0, 0, true))).isEqualTo(2 + 3);
        assertThat(wanted(1000, new Load.Waiting(SHAPE, 1, 240_000, 240_000, false)))
                .isEqualTo(2 + 1);
    }

    @Test
    void whatFitsNoNewNodeBuysNothing() {
        assertThat(wanted(HOUR, new Load.Waiting(SHAPE.plus(TASK), 9, HOUR, HOUR, false)))
                .isZero();
    }

    @Test
    void theFirstAskWakesAnEmptyGroupAtOnce() {
        Load load = new Load(List.of(new Load.Waiting(TASK, 1, 0, 0, false)), 1, List.of());
        assertThat(policy.goal(load, List.of(), 0, 0).atLeast()).isEqualTo(1);
    }

    @Test
    void aNewPolicyKeepsWhatThereIsForAWhileAndThenGoesToZero() {
        assertThat(policy.goal(Load.NONE, nodes(5, Resources.NONE), 0, 0).atMost())
                .isEqualTo(5);
        assertThat(policy.goal(Load.NONE, nodes(5, Resources.NONE), 0, 30_000).atMost())
                .isEqualTo(5);
        assertThat(policy.goal(Load.NONE, nodes(5, Resources.NONE), 0, 35_000).atMost())
                .isZero();
    }

    @Test
    void aLoadThatComesAndGoesDoesNotMakeTheSizeFlap() {
        assertThat(IntStream.range(0, 720)
                        .map(round -> policy.goal(
                                        Load.NONE, nodes(4, round % 6 == 0 ? SHAPE : Resources.NONE), 0, round * 5000L)
                                .atMost()))
                .containsOnly(4);
    }
}
