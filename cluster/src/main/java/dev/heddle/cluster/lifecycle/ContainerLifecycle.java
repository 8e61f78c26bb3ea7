package dev.heddle.cluster.lifecycle;

import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Event.END_HEARD;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Event.EXITED;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Event.HANDED_OVER;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Event.NODE_GONE;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Event.REVOKED;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Event.STARTED;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Step.FORGET;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Step.FREE;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Step.LEAVE_EXIT_ON_NODE;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Step.SPEND_ASK;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Step.STOP_ON_NODE;
import static dev.heddle.cluster.lifecycle.ContainerLifecycle.Step.TELL_MASTER;
import static dev.heddle.cluster.model.ContainerState.DELIVERED;
import static dev.heddle.cluster.model.ContainerState.ENDED;
import static dev.heddle.cluster.model.ContainerState.GRANTED;
import static dev.heddle.cluster.model.ContainerState.RUNNING;

import dev.heddle.cluster.model.ContainerState;
import java.util.List;
import java.util.Set;

/** A container, from its grant until its master has heard of its end. */
public final class ContainerLifecycle {
    private ContainerLifecycle() {}

    public enum Event {
        HANDED_OVER,
        STARTED,
        EXITED,
        /** The manager ends it: released, preempted, never started, or its attempt is over. */
        REVOKED,
        NODE_GONE,
        /** Its master has acknowledged its end, or never will. */
        END_HEARD
    }

    public enum Step {
        SPEND_ASK,
        FREE,
        TELL_MASTER,
        STOP_ON_NODE,
        /** The agent keeps the exit until the master has heard it, so that a new manager is told again. */
        LEAVE_EXIT_ON_NODE,
        FORGET
    }

    private static final Set<ContainerState> OUT = Set.of(DELIVERED, RUNNING);

    // spotless:off
    public static final Lifecycle<ContainerState, Event, Step> TABLE =
            new Lifecycle<ContainerState, Event, Step>(ContainerState.class, Event.class)
            //   from                 on           to         steps
            .row(Set.of(GRANTED),     HANDED_OVER, DELIVERED, List.of(SPEND_ASK))
            .row(Set.of(GRANTED),     REVOKED,     ENDED,     List.of(FREE, FORGET))
            .row(Set.of(GRANTED),     NODE_GONE,   ENDED,     List.of(FREE, FORGET))
            .row(OUT,                 STARTED,     RUNNING,   List.of())
            .row(OUT,                 EXITED,      ENDED,     List.of(FREE, LEAVE_EXIT_ON_NODE, TELL_MASTER))
            .row(OUT,                 REVOKED,     ENDED,     List.of(FREE, STOP_ON_NODE, TELL_MASTER))
            .row(OUT,                 NODE_GONE,   ENDED,     List.of(FREE, TELL_MASTER))
            .row(Set.of(ENDED),       STARTED,     ENDED,     List.of(STOP_ON_NODE)) // The launch lost a race with the end.
            .row(Set.of(ENDED),       EXITED,      ENDED,     List.of(LEAVE_EXIT_ON_NODE))
            .row(Set.of(ENDED),       END_HEARD,   ENDED,     List.of(FORGET))
            .ignore(Set.of(ENDED),    REVOKED)
            .ignore(Set.of(ENDED),    NODE_GONE)
            .ignore(Set.of(GRANTED),  STARTED) // No token exists for it yet, so the agent is wrong.
            .ignore(Set.of(GRANTED),  EXITED);
    // spotless:on
}
