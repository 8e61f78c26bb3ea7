package dev.heddle.cluster;

import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.lifecycle.ApplicationLifecycle;
import dev.heddle.cluster.lifecycle.AttemptLifecycle;
import dev.heddle.cluster.lifecycle.ContainerLifecycle;
import dev.heddle.cluster.lifecycle.Lifecycle;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.Scheduler;
import java.util.Objects;

/** The steps of an application's lifecycle, and what the end of a master means for it. */
final class Applications {
    private final Scheduler scheduler;
    private final Roll roll;
    private final Attempts attempts;
    private final Containers containers;
    private final Retries retries;
    private final NodeRoll nodes;
    private final Publisher publisher;
    private final Turn turn;

    Applications(
            Scheduler scheduler,
            Roll roll,
            Attempts attempts,
            Containers containers,
            Retries retries,
            NodeRoll nodes,
            Publisher publisher,
            Turn turn) {
        this.scheduler = scheduler;
        this.roll = roll;
        this.attempts = attempts;
        this.containers = containers;
        this.retries = retries;
        this.nodes = nodes;
        this.publisher = publisher;
        this.turn = turn;
    }

    void registered(Attempt attempt) {
        attempts.fire(attempt, AttemptLifecycle.Event.REGISTERED);
        fire(attempt.application, ApplicationLifecycle.Event.MASTER_REGISTERED, Verdict.UNDEFINED, "");
    }

    void unregistered(Attempt attempt, Command.FinishMaster finish) {
        fire(
                attempt.application,
                ApplicationLifecycle.Event.MASTER_UNREGISTERED,
                finish.verdict(),
                finish.diagnostics());
        attempt.record = attempt.record
                .withTrackingUrl(finish.trackingUrl())
                .withEnd(finish.diagnostics(), Exit.NEVER_LAUNCHED, false, turn.wallMillis());
        attempts.fire(attempt, AttemptLifecycle.Event.UNREGISTERED);
        if (attempt.application.submission.unmanaged()) {
            masterGone(attempt, 0, "", false);
        }
    }

    /** Ends a stand-in's attempt, through no fault of its own, and begins the next. */
    void nextAttempt(Application standIn, String diagnostics) {
        attempts.end(standIn.attempt(), AttemptLifecycle.Event.MASTER_GONE, Exit.ABORTED, diagnostics, false);
        fire(standIn, ApplicationLifecycle.Event.RETRY, Verdict.UNDEFINED, "");
    }

    void kill(Application application, String diagnostics) {
        fire(application, ApplicationLifecycle.Event.KILL, Verdict.KILLED, diagnostics);
    }

    void giveUp(Application application, String diagnostics) {
        fire(application, ApplicationLifecycle.Event.GIVE_UP, Verdict.FAILED, diagnostics);
    }

    /** Ends any container, and with a master's, its attempt. */
    void endContainer(Container container, ContainerLifecycle.Event event, Exit exit) {
        containers.end(container, event, exit);
        Attempt attempt = container.application.attempt;
        if (container.info.master() && attempt != null && attempt.master == container) {
            masterExited(attempt, exit);
        }
    }

    void masterExited(Attempt attempt, Exit exit) {
        NodeKey node = Objects.requireNonNull(attempt.record.master()).node().id();
        String what = Exit.isLaunchFailure(exit.status())
                ? "could not be started on " + node
                : "ended on %s with status %d".formatted(node, exit.status());
        masterGone(
                attempt,
                exit.status(),
                "The master of %s, %s, %s. %s"
                        .formatted(attempt.id, exit.container(), what, exit.diagnostics())
                        .strip(),
                retries.counts(attempt.application, exit.status()));
    }

    void masterGone(Attempt attempt, int status, String diagnostics, boolean counts) {
        attempts.end(attempt, AttemptLifecycle.Event.MASTER_GONE, status, diagnostics, counts);
        afterAttempt(attempt.application, attempt.record);
    }

    /** Goes on from an attempt that has finished or failed. */
    void afterAttempt(Application application, Durable.AttemptRecord last) {
        if (last.state() == AttemptState.FINISHED) {
            fire(application, ApplicationLifecycle.Event.MASTER_DONE, Verdict.UNDEFINED, "");
            return;
        }
        String refusal = retries.refusal(application);
        if (refusal == null) {
            fire(application, ApplicationLifecycle.Event.RETRY, Verdict.UNDEFINED, "");
        } else {
            giveUp(application, "%s failed. %s %s".formatted(application.id, refusal, last.diagnostics()));
        }
    }

    /** Takes back an application that could not be stored. Nothing of it has been carried out, so nothing is stored now. */
    void withdraw(Application application) {
        if (application.applicant != null) {
            scheduler.endAttempt(application.applicant);
            turn.emit(new Effect.AttemptEnded(application.attempt().id));
            vacate(application);
        }
        roll.forget(application);
    }

    /** The verdict and the diagnostics count only where the event ends the application. */
    private void fire(Application application, ApplicationLifecycle.Event event, Verdict verdict, String diagnostics) {
        Lifecycle.Move<ApplicationState, ApplicationLifecycle.Step> move =
                ApplicationLifecycle.TABLE.move(application.state, event);
        application.state = move.to();
        publisher.changed(application);
        for (ApplicationLifecycle.Step step : move.steps()) {
            switch (step) {
                case STORE_END ->
                    store(application, application.record.withEnd(move.to(), verdict, diagnostics, turn.wallMillis()));
                case BEGIN_ATTEMPT -> attempts.begin(application);
                case FAIL_ATTEMPT -> endAttempt(application, AttemptLifecycle.Event.MASTER_GONE, diagnostics);
                case KILL_ATTEMPT -> endAttempt(application, AttemptLifecycle.Event.KILL, diagnostics);
                case RETIRE -> retire(application);
            }
        }
    }

    private void endAttempt(Application application, AttemptLifecycle.Event event, String diagnostics) {
        if (application.attempt != null) {
            attempts.end(application.attempt, event, Exit.KILLED_BY_MANAGER, diagnostics, false);
        }
    }

    private void retire(Application application) {
        // A master runs on for a while after the end has been stored.
        if (!application.meter.read(turn.steadyMillis()).equals(application.record.usage())) {
            store(application, application.record);
        }
        application.visited.stream()
                .mapToObj(nodes::byNumber)
                .filter(node -> node != null && !node.state.gone())
                .forEach(node -> turn.emit(new Effect.CleanUp(node.id, application.id)));
        vacate(application);
    }

    private void vacate(Application application) {
        String diagnostics = "Its application has ended.";
        containers.revokeAll(application, Exit.KILLED_AFTER_APPLICATION, diagnostics);
        if (application.debts != null) {
            application.debts.close(Exit.KILLED_AFTER_APPLICATION, diagnostics);
            application.debts = null;
        }
        application.failedOn.clear();
        application.disowned.clear();
        scheduler.remove(application.applicant());
        roll.addEnded(application);
    }

    private void store(Application application, Durable.ApplicationRecord record) {
        application.record = record.withUsage(application.meter.read(turn.steadyMillis()));
        turn.store(application.record);
    }
}
