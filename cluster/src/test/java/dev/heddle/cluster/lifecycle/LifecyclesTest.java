package dev.heddle.cluster.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.NodeState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Every state and event of every lifecycle, against a grid that is written out separately. A cell holds the next state, or
 * a dash where the pair cannot happen.
 */
class LifecyclesTest {
    @Test
    void application() {
        assertGrid(ApplicationLifecycle.TABLE, ApplicationState.class, ApplicationLifecycle.Event.class, """
                .        MASTER_REGISTERED MASTER_UNREGISTERED RETRY    GIVE_UP  KILL     MASTER_DONE
                ACCEPTED RUNNING           -                   ACCEPTED FAILED   KILLED   -
                RUNNING  RUNNING           FINISHED            ACCEPTED FAILED   KILLED   -
                FINISHED -                 -                   -        FINISHED FINISHED FINISHED
                FAILED   -                 -                   -        FAILED   FAILED   -
                KILLED   -                 -                   -        KILLED   KILLED   -
                """);
    }

    @Test
    void attempt() {
        assertGrid(AttemptLifecycle.TABLE, AttemptState.class, AttemptLifecycle.Event.class, """
                .         PLACED    STARTED   NEVER_STARTED REGISTERED UNREGISTERED MASTER_GONE KILL
                SCHEDULED ALLOCATED -         -             -          -            FAILED      KILLED
                ALLOCATED -         LAUNCHED  SCHEDULED     RUNNING    -            FAILED      KILLED
                LAUNCHED  -         LAUNCHED  -             RUNNING    -            FAILED      KILLED
                RUNNING   -         RUNNING   -             RUNNING    FINISHING    FAILED      KILLED
                FINISHING -         FINISHING -             -          -            FINISHED    -
                FINISHED  -         FINISHED  -             -          -            FINISHED    -
                FAILED    -         FAILED    -             -          -            FAILED      -
                KILLED    -         KILLED    -             -          -            KILLED      -
                """);
    }

    @Test
    void container() {
        assertGrid(ContainerLifecycle.TABLE, ContainerState.class, ContainerLifecycle.Event.class, """
                .         HANDED_OVER STARTED EXITED  REVOKED NODE_GONE END_HEARD
                GRANTED   DELIVERED   GRANTED GRANTED ENDED   ENDED     -
                DELIVERED -           RUNNING ENDED   ENDED   ENDED     -
                RUNNING   -           RUNNING ENDED   ENDED   ENDED     -
                ENDED     -           ENDED   ENDED   ENDED   ENDED     ENDED
                """);
    }

    @Test
    void node() {
        assertGrid(NodeLifecycle.TABLE, NodeState.class, NodeLifecycle.Event.class, """
                .              REGISTERED  FELL_ILL  RECOVERED   QUARANTINE  PAROLE  DRAIN    CANCEL_DRAIN DECOMMISSION   EXPIRED UNREGISTERED
                RUNNING        RUNNING     UNHEALTHY RUNNING     QUARANTINED -       DRAINING RUNNING      DECOMMISSIONED LOST    SHUTDOWN
                UNHEALTHY      UNHEALTHY   UNHEALTHY RUNNING     -           -       DRAINING UNHEALTHY    DECOMMISSIONED LOST    SHUTDOWN
                QUARANTINED    QUARANTINED UNHEALTHY QUARANTINED -           RUNNING DRAINING QUARANTINED  DECOMMISSIONED LOST    SHUTDOWN
                DRAINING       DRAINING    DRAINING  DRAINING    -           -       DRAINING RUNNING      DECOMMISSIONED LOST    DECOMMISSIONED
                DECOMMISSIONED RUNNING     -         -           -           -       -        -            DECOMMISSIONED -       -
                LOST           RUNNING     -         -           -           -       -        -            DECOMMISSIONED -       -
                SHUTDOWN       RUNNING     -         -           -           -       -        -            DECOMMISSIONED -       -
                """);
    }

    @Test
    void aContainersRoomIsFreedExactlyWhenItEnds() {
        for (ContainerState from : ContainerState.values()) {
            for (ContainerLifecycle.Event event : ContainerLifecycle.Event.values()) {
                moveOf(ContainerLifecycle.TABLE, from, event)
                        .ifPresent(move -> assertThat(move.steps().contains(ContainerLifecycle.Step.FREE))
                                .as("%s in %s", event, from)
                                .isEqualTo(from != ContainerState.ENDED && move.to() == ContainerState.ENDED));
            }
        }
    }

    private static <S extends Enum<S>, E extends Enum<E>> void assertGrid(
            Lifecycle<S, E, ?> table, Class<S> states, Class<E> events, String grid) {
        List<List<String>> expected =
                grid.lines().map(line -> List.of(line.split(" +"))).toList();
        List<List<String>> actual = new ArrayList<>();
        actual.add(Stream.concat(
                        Stream.of("."), Stream.of(events.getEnumConstants()).map(Enum::name))
                .toList());
        for (S state : states.getEnumConstants()) {
            Stream<String> cells = Stream.of(events.getEnumConstants())
                    .map(event -> moveOf(table, state, event)
                            .map(move -> move.to().name())
                            .orElse("-"));
            actual.add(Stream.concat(Stream.of(state.name()), cells).toList());
        }
        assertThat(actual).isEqualTo(expected);
    }

    private static <S extends Enum<S>, E extends Enum<E>, A> Optional<Lifecycle.Move<S, A>> moveOf(
            Lifecycle<S, E, A> table, S from, E event) {
        try {
            return Optional.of(table.move(from, event));
        } catch (IllegalStateException impossible) {
            return Optional.empty();
        }
    }
}
