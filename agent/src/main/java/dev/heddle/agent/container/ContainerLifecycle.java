package dev.heddle.agent.container;

import static dev.heddle.agent.container.ContainerLifecycle.Effect.CANCEL_FETCH;
import static dev.heddle.agent.container.ContainerLifecycle.Effect.KILL;
import static dev.heddle.agent.container.ContainerLifecycle.Effect.LAUNCH;
import static dev.heddle.agent.container.ContainerLifecycle.Effect.NOTE_ENDING;
import static dev.heddle.agent.container.ContainerLifecycle.Effect.STORE;
import static dev.heddle.agent.container.ContainerLifecycle.Effect.WATCH;
import static dev.heddle.agent.container.ContainerLifecycle.Effect.WIND_UP;
import static dev.heddle.agent.container.ContainerLifecycle.Event.ACKNOWLEDGED;
import static dev.heddle.agent.container.ContainerLifecycle.Event.EXITED;
import static dev.heddle.agent.container.ContainerLifecycle.Event.FAILED;
import static dev.heddle.agent.container.ContainerLifecycle.Event.LAUNCHED;
import static dev.heddle.agent.container.ContainerLifecycle.Event.LOCALIZED;
import static dev.heddle.agent.container.ContainerLifecycle.Event.STOP;
import static dev.heddle.agent.container.ContainerState.ABORTING;
import static dev.heddle.agent.container.ContainerState.ENDED;
import static dev.heddle.agent.container.ContainerState.LAUNCHING;
import static dev.heddle.agent.container.ContainerState.LOCALIZING;
import static dev.heddle.agent.container.ContainerState.RETIRED;
import static dev.heddle.agent.container.ContainerState.RUNNING;
import static dev.heddle.agent.container.ContainerState.STOPPING;

import java.util.List;

/** Every move that a container on a node can make. A pair with no row cannot happen. */
final class ContainerLifecycle {
    enum Event {
        LOCALIZED,
        LAUNCHED,
        /** Localisation or launch failed. */
        FAILED,
        STOP,
        EXITED,
        /** The manager needs to hear of its end no more. */
        ACKNOWLEDGED
    }

    enum Effect {
        LAUNCH,
        WATCH,
        CANCEL_FETCH,
        KILL,
        /** Takes the event's ending as the container's. The first reason stands, so a kill's replaces the exit code. */
        NOTE_ENDING,
        STORE,
        /** Stores the end, frees what the container held, and tells the manager. */
        WIND_UP
    }

    record Row(ContainerState from, Event on, ContainerState to, List<Effect> effects) {}

    // spotless:off
    private static final List<Row> TABLE = List.of(
            //  from        on            to          effects
            row(LOCALIZING, LOCALIZED,    LAUNCHING,  LAUNCH),
            row(LOCALIZING, FAILED,       ENDED,      NOTE_ENDING, WIND_UP),
            row(LOCALIZING, STOP,         ENDED,      NOTE_ENDING, CANCEL_FETCH, WIND_UP),
            row(LAUNCHING,  LAUNCHED,     RUNNING,    WATCH),
            row(LAUNCHING,  FAILED,       ENDED,      NOTE_ENDING, WIND_UP),
            row(LAUNCHING,  STOP,         ABORTING,   NOTE_ENDING, STORE),
            row(ABORTING,   LAUNCHED,     STOPPING,   WATCH, KILL),
            row(ABORTING,   FAILED,       ENDED,      WIND_UP),
            row(RUNNING,    EXITED,       ENDED,      NOTE_ENDING, WIND_UP),
            row(RUNNING,    STOP,         STOPPING,   NOTE_ENDING, STORE, KILL),
            row(STOPPING,   EXITED,       ENDED,      WIND_UP),
            row(ENDED,      ACKNOWLEDGED, RETIRED),

            // Master, manager and memory watch may each ask for a stop.
            row(ABORTING,   STOP,         ABORTING),
            row(STOPPING,   STOP,         STOPPING),
            row(ENDED,      STOP,         ENDED),
            row(RETIRED,    STOP,         RETIRED),

            // A cancelled fetch reports late.
            row(ENDED,      LOCALIZED,    ENDED),
            row(ENDED,      FAILED,       ENDED),
            row(RETIRED,    LOCALIZED,    RETIRED),
            row(RETIRED,    FAILED,       RETIRED),

            // The manager may write off a released container before it has died. It will acknowledge the end again.
            row(LOCALIZING, ACKNOWLEDGED, LOCALIZING),
            row(LAUNCHING,  ACKNOWLEDGED, LAUNCHING),
            row(ABORTING,   ACKNOWLEDGED, ABORTING),
            row(RUNNING,    ACKNOWLEDGED, RUNNING),
            row(STOPPING,   ACKNOWLEDGED, STOPPING),
            row(RETIRED,    ACKNOWLEDGED, RETIRED));
    // spotless:on

    private ContainerLifecycle() {}

    private static Row row(ContainerState from, Event on, ContainerState to, Effect... effects) {
        return new Row(from, on, to, List.of(effects));
    }

    static Row move(ContainerState from, Event on) {
        return TABLE.stream()
                .filter(row -> row.from() == from && row.on() == on)
                .findAny()
                .orElseThrow(() -> new IllegalStateException(on + " cannot happen to a container that is " + from));
    }
}
