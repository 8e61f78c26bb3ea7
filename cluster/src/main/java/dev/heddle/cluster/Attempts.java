package dev.heddle.cluster;

import dev.heddle.cluster.lifecycle.AttemptLifecycle;
import dev.heddle.cluster.lifecycle.ContainerLifecycle;
import dev.heddle.cluster.lifecycle.Lifecycle;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.scheduler.Scheduler;
import java.util.Objects;

/** The steps of an attempt's lifecycle. What its end means for the application is for {@link Applications} to say. */
final class Attempts {
    private final Scheduler scheduler;
    private final Containers containers;
    private final Retries retries;
    private final Publisher publisher;
    private final Turn turn;

    Attempts(Scheduler scheduler, Containers containers, Retries retries, Publisher publisher, Turn turn) {
        this.scheduler = scheduler;
        this.containers = containers;
        this.retries = retries;
        this.publisher = publisher;
        this.turn = turn;
    }

    void begin(Application application) {
        Durable.AttemptRecord record = new Durable.AttemptRecord(
                application.id.attempt(application.attempts.size() + 1),
                turn.wallMillis(),
                null,
                application.submission.unmanaged() ? AttemptState.LAUNCHED : AttemptState.SCHEDULED,
                "",
                "",
                Exit.NEVER_LAUNCHED,
                false,
                0);
        turn.store(record);
        resume(application, record);
        askForMaster(application);
    }

    /** Makes the record that of the application's live attempt. */
    void resume(Application application, Durable.AttemptRecord record) {
        application.attempt = new Attempt(application, record, turn.steadyMillis());
        application.note(record);
        publisher.changed(application);
        turn.emit(new Effect.AttemptBegan(record.id()));
    }

    void askForMaster(Application application) {
        scheduler.beginAttempt(application.applicant(), retries.nodesToAvoid(application));
    }

    void placed(Attempt attempt, Container master) {
        attempt.master = master;
        attempt.record = attempt.record.withMaster(master.info);
        attempt.heardAt = turn.steadyMillis();
        fire(attempt, AttemptLifecycle.Event.PLACED);
    }

    /** Fires an event that ends the attempt, unless it has ended. One whose master has unregistered keeps its last words. */
    void end(Attempt attempt, AttemptLifecycle.Event event, int status, String diagnostics, boolean counts) {
        if (!attempt.state().ended()) {
            boolean finishing = attempt.state() == AttemptState.FINISHING;
            attempt.record = attempt.record.withEnd(
                    finishing ? attempt.record.diagnostics() : diagnostics,
                    status,
                    counts && !finishing,
                    turn.wallMillis());
            fire(attempt, event);
        }
    }

    void fire(Attempt attempt, AttemptLifecycle.Event event) {
        Application application = attempt.application;
        Lifecycle.Move<AttemptState, AttemptLifecycle.Step> move = AttemptLifecycle.TABLE.move(attempt.state(), event);
        attempt.record = attempt.record.withState(move.to());
        application.note(attempt.record);
        publisher.changed(application);
        for (AttemptLifecycle.Step step : move.steps()) {
            switch (step) {
                case STORE -> turn.store(attempt.record);
                case ASK_FOR_MASTER -> askForMaster(application);
                case LAUNCH -> launch(Objects.requireNonNull(attempt.master));
                case DROP_ASKS -> dropAsks(application);
                case CLOSE -> close(attempt);
            }
        }
    }

    private void launch(Container master) {
        containers.fire(master, ContainerLifecycle.Event.HANDED_OVER);
        turn.emit(new Effect.LaunchMaster(master.info));
    }

    private void dropAsks(Application application) {
        scheduler.endAttempt(application.applicant());
        application.outbox.granted.forEach(container -> containers.revoke(container, Exit.ABORTED, ""));
        application.outbox.granted.clear();
        if (application.debts != null) {
            application.debts.dropGrants();
        }
    }

    private void close(Attempt attempt) {
        Application application = attempt.application;
        String diagnostics = "Its attempt, %s, has ended.".formatted(attempt.id);
        if (application.submission.keepContainers()) {
            application.containers.live().stream()
                    .filter(container -> container.info.master() || container.state != ContainerState.RUNNING)
                    .toList()
                    .forEach(container -> containers.revoke(container, Exit.ABORTED, diagnostics));
            application.outbox.resendEnds();
        } else {
            containers.revokeAll(application, Exit.ABORTED, diagnostics);
        }
        application.outbox.survivors.clear();
        if (application.debts != null) {
            application.debts.attemptEnded(diagnostics);
        }
        attempt.master = null;
        attempt.address = null;
        turn.emit(new Effect.AttemptEnded(attempt.id));
    }
}
