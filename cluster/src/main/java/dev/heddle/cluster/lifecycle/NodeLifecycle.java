package dev.heddle.cluster.lifecycle;

import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.CANCEL_DRAIN;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.DECOMMISSION;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.DRAIN;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.EXPIRED;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.FELL_ILL;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.PAROLE;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.QUARANTINE;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.RECOVERED;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.REGISTERED;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Event.UNREGISTERED;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Step.END_CONTAINERS;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Step.END_SESSION;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Step.TAKE_BACK_GRANTS;
import static dev.heddle.cluster.lifecycle.NodeLifecycle.Step.TELL_MASTERS;
import static dev.heddle.cluster.model.NodeState.DECOMMISSIONED;
import static dev.heddle.cluster.model.NodeState.DRAINING;
import static dev.heddle.cluster.model.NodeState.LOST;
import static dev.heddle.cluster.model.NodeState.QUARANTINED;
import static dev.heddle.cluster.model.NodeState.RUNNING;
import static dev.heddle.cluster.model.NodeState.SHUTDOWN;
import static dev.heddle.cluster.model.NodeState.UNHEALTHY;

import dev.heddle.cluster.model.NodeState;
import java.util.List;
import java.util.Set;

/** A node. It takes work only while it is running, and loses its containers only when it is gone. */
public final class NodeLifecycle {
    private NodeLifecycle() {}

    public enum Event {
        REGISTERED,
        FELL_ILL,
        RECOVERED,
        QUARANTINE,
        PAROLE,
        DRAIN,
        CANCEL_DRAIN,
        DECOMMISSION,
        EXPIRED,
        UNREGISTERED
    }

    public enum Step {
        TELL_MASTERS,
        /** Grants that no master has heard of go back to their asks. */
        TAKE_BACK_GRANTS,
        END_CONTAINERS,
        END_SESSION
    }

    private static final Set<NodeState> SERVING = Set.of(RUNNING, UNHEALTHY, QUARANTINED);
    private static final Set<NodeState> IN_TOUCH = Set.of(RUNNING, UNHEALTHY, QUARANTINED, DRAINING);
    private static final Set<NodeState> GONE = Set.of(DECOMMISSIONED, LOST, SHUTDOWN);
    private static final List<Step> LEAVE = List.of(END_CONTAINERS, TELL_MASTERS, END_SESSION);

    // spotless:off
    public static final Lifecycle<NodeState, Event, Step> TABLE =
            new Lifecycle<NodeState, Event, Step>(NodeState.class, Event.class)
            //   from                          on            to              steps
            .row(GONE,                         REGISTERED,   RUNNING,        List.of(TELL_MASTERS))
            .row(Set.of(RUNNING, QUARANTINED), FELL_ILL,     UNHEALTHY,      List.of(TAKE_BACK_GRANTS, TELL_MASTERS))
            .row(Set.of(UNHEALTHY),            RECOVERED,    RUNNING,        List.of(TELL_MASTERS))
            .row(Set.of(RUNNING),              QUARANTINE,   QUARANTINED,    List.of(TAKE_BACK_GRANTS))
            .row(Set.of(QUARANTINED),          PAROLE,       RUNNING,        List.of())
            .row(SERVING,                      DRAIN,        DRAINING,       List.of(TELL_MASTERS))
            .row(Set.of(DRAINING),             CANCEL_DRAIN, RUNNING,        List.of(TELL_MASTERS))
            .row(IN_TOUCH,                     DECOMMISSION, DECOMMISSIONED, LEAVE)
            .row(Set.of(LOST, SHUTDOWN),       DECOMMISSION, DECOMMISSIONED, List.of())
            .row(IN_TOUCH,                     EXPIRED,      LOST,           LEAVE)
            .row(SERVING,                      UNREGISTERED, SHUTDOWN,       LEAVE)
            .row(Set.of(DRAINING),             UNREGISTERED, DECOMMISSIONED, LEAVE)
            .ignore(IN_TOUCH,                               REGISTERED)
            .ignore(Set.of(UNHEALTHY, DRAINING),            FELL_ILL)
            .ignore(Set.of(RUNNING, QUARANTINED, DRAINING), RECOVERED)
            .ignore(Set.of(DRAINING),                       DRAIN)
            .ignore(SERVING,                                CANCEL_DRAIN)
            .ignore(Set.of(DECOMMISSIONED),                 DECOMMISSION);
    // spotless:on
}
