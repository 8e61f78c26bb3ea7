package dev.heddle.agent.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.container.ContainerLifecycle.Effect;
import dev.heddle.agent.container.ContainerLifecycle.Event;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ContainerLifecycleTest {
    /** The state after each event, or a dash where the event cannot happen. */
    private static final List<List<String>> EXPECTED =
            """
            from        LOCALIZED  LAUNCHED  FAILED   STOP      EXITED  ACKNOWLEDGED
            LOCALIZING  LAUNCHING  -         ENDED    ENDED     -       LOCALIZING
            LAUNCHING   -          RUNNING   ENDED    ABORTING  -       LAUNCHING
            ABORTING    -          STOPPING  ENDED    ABORTING  -       ABORTING
            RUNNING     -          -         -        STOPPING  ENDED   RUNNING
            STOPPING    -          -         -        STOPPING  ENDED   STOPPING
            ENDED       ENDED      -         ENDED    ENDED     -       RETIRED
            RETIRED     RETIRED    -         RETIRED  RETIRED   -       RETIRED
            """.lines().map(line -> List.of(line.split(" +"))).toList();

    static Stream<Arguments> everyPair() {
        return Stream.of(ContainerState.values())
                .flatMap(state -> Stream.of(Event.values()).map(event -> Arguments.of(state, event)));
    }

    @ParameterizedTest
    @MethodSource("everyPair")
    void eachEventInEachState(ContainerState from, Event event) {
        String expected = EXPECTED.stream()
                .filter(row -> row.get(0).equals(from.name()))
                .findAny()
                .orElseThrow()
                .get(EXPECTED.get(0).indexOf(event.name()));
        if (expected.equals("-")) {
            assertThatThrownBy(() -> ContainerLifecycle.move(from, event)).isInstanceOf(IllegalStateException.class);
            return;
        }
        ContainerLifecycle.Row row = ContainerLifecycle.move(from, event);
        List<Effect> effects = row.effects();

        assertThat(row.to().name()).isEqualTo(expected);
        assertThat(effects.contains(Effect.WIND_UP))
                .as("wound up once")
                .isEqualTo(!from.isOver() && row.to().isOver());
        assertThat(effects.contains(Effect.NOTE_ENDING))
                .as("the first reason stands")
                .isEqualTo(!hasReason(from) && hasReason(row.to()));
        assertThat(effects.contains(Effect.KILL)).as("killed once").isEqualTo(enters(row, ContainerState.STOPPING));
        assertThat(effects.contains(Effect.LAUNCH))
                .as("launched once")
                .isEqualTo(enters(row, ContainerState.LAUNCHING));
        assertThat(effects.contains(Effect.WATCH))
                .as("every process is watched")
                .isEqualTo(event == Event.LAUNCHED);
        assertThat(effects.contains(Effect.STORE)
                        || effects.contains(Effect.WIND_UP)
                        || !effects.contains(Effect.NOTE_ENDING))
                .as("a reason is stored")
                .isTrue();
    }

    private static boolean enters(ContainerLifecycle.Row row, ContainerState state) {
        return row.from() != state && row.to() == state;
    }

    private static boolean hasReason(ContainerState state) {
        return state == ContainerState.ABORTING || state == ContainerState.STOPPING || state.isOver();
    }
}
