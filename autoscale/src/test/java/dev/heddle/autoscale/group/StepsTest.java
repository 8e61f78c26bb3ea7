package dev.heddle.autoscale.group;

import static dev.heddle.autoscale.group.Member.State.LEAVING;
import static dev.heddle.autoscale.group.Member.State.RETIRING;
import static dev.heddle.autoscale.group.Member.State.SERVING;
import static dev.heddle.autoscale.group.Member.State.STARTING;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class StepsTest {
    private static final Bounds WIDE = new Bounds(0, 100);
    private static final List<Member> GROUP = List.of(
            new Member("dear", SERVING, 9),
            new Member("cheap", SERVING, 1),
            new Member("coming", STARTING, 0),
            new Member("nearly-gone", RETIRING, 1),
            new Member("held", RETIRING, 9),
            new Member("spot", LEAVING, 9));

    private static Steps toward(int size, Bounds bounds) {
        return Steps.toward(new Goal(size, size, "Why."), bounds, GROUP);
    }

    @Test
    void machinesOnTheirWayCountAndDrainsAreCancelledBeforeAnythingIsBought() {
        assertThat(toward(3, WIDE).isEmpty()).isTrue();
        assertThat(toward(4, WIDE)).isEqualTo(new Steps(List.of("held"), 0, List.of(), 4, "Why."));
        assertThat(toward(7, WIDE)).isEqualTo(new Steps(List.of("held", "nearly-gone"), 2, List.of(), 7, "Why."));
    }

    @Test
    void workThatIsWorthNoMachineStillCancelsDrains() {
        assertThat(Steps.toward(new Goal(0, 2, 4, "Why."), WIDE, GROUP))
                .isEqualTo(new Steps(List.of("held"), 0, List.of(), 4, "Why."));
        assertThat(Steps.toward(new Goal(0, 2, 50, "Why."), WIDE, GROUP))
                .isEqualTo(new Steps(List.of("held", "nearly-gone"), 0, List.of(), 5, "Why."));
        assertThat(Steps.toward(new Goal(0, 2, 50, "Why."), new Bounds(0, 3), GROUP)
                        .isEmpty())
                .isTrue();
    }

    @Test
    void theCheapestDrainsAndNoneForAMachineThatMayNeverCome() {
        assertThat(toward(2, WIDE).isEmpty()).isTrue();
        assertThat(toward(1, WIDE).retire()).containsExactly("cheap");
        assertThat(toward(0, WIDE).retire()).containsExactly("cheap", "dear");
    }

    @Test
    void theBoundsWinAndSaySo() {
        assertThat(toward(50, new Bounds(0, 6)))
                .extracting(Steps::add, Steps::reason)
                .containsExactly(1, "Why. The maximum is 6.");
        assertThat(toward(0, new Bounds(1, 6)))
                .extracting(Steps::retire, Steps::reason)
                .containsExactly(List.of("cheap"), "Why. The minimum is 1.");
    }

    @Test
    void withStaleDataItStillReachesItsMinimumAndRemovesNothing() {
        assertThat(Steps.toward(Goal.hold("Stale."), new Bounds(0, 0), GROUP).isEmpty())
                .isTrue();
        assertThat(Steps.toward(Goal.hold("Stale."), new Bounds(6, 6), GROUP).size())
                .isEqualTo(6);
    }
}
