package dev.heddle.cluster.lifecycle;

import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Event.GIVE_UP;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Event.KILL;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Event.MASTER_DONE;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Event.MASTER_REGISTERED;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Event.MASTER_UNREGISTERED;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Event.RETRY;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Step.BEGIN_ATTEMPT;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Step.FAIL_ATTEMPT;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Step.KILL_ATTEMPT;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Step.RETIRE;
import static dev.heddle.cluster.lifecycle.ApplicationLifecycle.Step.STORE_END;
import static dev.heddle.cluster.model.ApplicationState.ACCEPTED;
import static dev.heddle.cluster.model.ApplicationState.FAILED;
import static dev.heddle.cluster.model.ApplicationState.FINISHED;
import static dev.heddle.cluster.model.ApplicationState.KILLED;
import static dev.heddle.cluster.model.ApplicationState.RUNNING;

import dev.heddle.cluster.model.ApplicationState;
import java.util.List;
import java.util.Set;

/** An application, through all of its attempts. */
public final class ApplicationLifecycle {
    private ApplicationLifecycle() {}

    public enum Event {
        MASTER_REGISTERED,
        MASTER_UNREGISTERED,
        /** An attempt has failed, and another is allowed. */
        RETRY,
        GIVE_UP,
        KILL,
        /** Its master, having unregistered, has exited too. */
        MASTER_DONE
    }

    public enum Step {
        STORE_END,
        BEGIN_ATTEMPT,
        FAIL_ATTEMPT,
        KILL_ATTEMPT,
        /** Ends what still runs, has the nodes clean up, and gives up its place in the queue. */
        RETIRE
    }

    private static final Set<ApplicationState> LIVE = Set.of(ACCEPTED, RUNNING);
    private static final Set<ApplicationState> OVER = Set.of(FINISHED, FAILED, KILLED);

    // The end is stored before the attempt's, so that no crash between the two can lead to another attempt.
    // spotless:off
    public static final Lifecycle<ApplicationState, Event, Step> TABLE =
            new Lifecycle<ApplicationState, Event, Step>(ApplicationState.class, Event.class)
            //   from              on                   to        steps
            .row(LIVE,             MASTER_REGISTERED,   RUNNING,  List.of())
            .row(Set.of(RUNNING),  MASTER_UNREGISTERED, FINISHED, List.of(STORE_END))
            .row(Set.of(FINISHED), MASTER_DONE,         FINISHED, List.of(RETIRE))
            .row(LIVE,             RETRY,               ACCEPTED, List.of(BEGIN_ATTEMPT))
            .row(LIVE,             GIVE_UP,             FAILED,   List.of(STORE_END, FAIL_ATTEMPT, RETIRE))
            .row(LIVE,             KILL,                KILLED,   List.of(STORE_END, KILL_ATTEMPT, RETIRE))
            .ignore(OVER,          GIVE_UP)
            .ignore(OVER,          KILL);
    // spotless:on
}
