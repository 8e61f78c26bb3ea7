package dev.heddle.cluster.lifecycle;

import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Event.KILL;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Event.MASTER_GONE;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Event.NEVER_STARTED;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Event.PLACED;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Event.REGISTERED;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Event.STARTED;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Event.UNREGISTERED;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Step.ASK_FOR_MASTER;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Step.CLOSE;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Step.DROP_ASKS;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Step.LAUNCH;
import static dev.heddle.cluster.lifecycle.AttemptLifecycle.Step.STORE;
import static dev.heddle.cluster.model.AttemptState.ALLOCATED;
import static dev.heddle.cluster.model.AttemptState.FAILED;
import static dev.heddle.cluster.model.AttemptState.FINISHED;
import static dev.heddle.cluster.model.AttemptState.FINISHING;
import static dev.heddle.cluster.model.AttemptState.KILLED;
import static dev.heddle.cluster.model.AttemptState.LAUNCHED;
import static dev.heddle.cluster.model.AttemptState.RUNNING;
import static dev.heddle.cluster.model.AttemptState.SCHEDULED;

import dev.heddle.cluster.model.AttemptState;
import java.util.List;
import java.util.Set;

/** One try at an application, which follows the fate of its master. */
public final class AttemptLifecycle {
    private AttemptLifecycle() {}

    public enum Event {
        PLACED,
        STARTED,
        /** The last manager stopped before it had launched the master. */
        NEVER_STARTED,
        REGISTERED,
        UNREGISTERED,
        /** The master exited, could not be launched or fell silent, or the attempt was failed on purpose. */
        MASTER_GONE,
        KILL
    }

    public enum Step {
        STORE,
        ASK_FOR_MASTER,
        LAUNCH,
        DROP_ASKS,
        /** Ends its containers, but for those that the next attempt may keep, and its token. */
        CLOSE
    }

    private static final Set<AttemptState> UNFINISHED = Set.of(SCHEDULED, ALLOCATED, LAUNCHED, RUNNING);
    private static final Set<AttemptState> OVER = Set.of(FINISHED, FAILED, KILLED);

    // spotless:off
    public static final Lifecycle<AttemptState, Event, Step> TABLE =
            new Lifecycle<AttemptState, Event, Step>(AttemptState.class, Event.class)
            //   from                       on             to         steps
            .row(Set.of(SCHEDULED),         PLACED,        ALLOCATED, List.of(STORE, LAUNCH))
            .row(Set.of(ALLOCATED),         STARTED,       LAUNCHED,  List.of(STORE))
            .row(Set.of(ALLOCATED),         NEVER_STARTED, SCHEDULED, List.of(STORE, ASK_FOR_MASTER))
            .row(Set.of(ALLOCATED),         REGISTERED,    RUNNING,   List.of(STORE)) // It beat the launcher's reply.
            .row(Set.of(LAUNCHED, RUNNING), REGISTERED,    RUNNING,   List.of())
            .row(Set.of(RUNNING),           UNREGISTERED,  FINISHING, List.of(STORE, DROP_ASKS))
            .row(UNFINISHED,                MASTER_GONE,   FAILED,    List.of(STORE, DROP_ASKS, CLOSE))
            .row(Set.of(FINISHING),         MASTER_GONE,   FINISHED,  List.of(STORE, CLOSE))
            .row(UNFINISHED,                KILL,          KILLED,    List.of(STORE, DROP_ASKS, CLOSE))
            .ignore(Set.of(LAUNCHED, RUNNING, FINISHING), STARTED)
            .ignore(OVER,                                 STARTED)
            .ignore(OVER,                                 MASTER_GONE);
    // spotless:on
}
