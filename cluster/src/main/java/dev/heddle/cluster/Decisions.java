package dev.heddle.cluster;

import dev.heddle.cluster.lifecycle.ContainerLifecycle;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.scheduler.Decision;
import dev.heddle.scheduler.Grant;
import dev.heddle.scheduler.Resizer;
import dev.heddle.scheduler.resource.ResourceTypes;
import java.util.List;
import java.util.Objects;

/** Carries out what the scheduler has decided. */
final class Decisions {

    private final Resizer resizer;
    private final Applications applications;
    private final Attempts attempts;
    private final Containers containers;
    private final ResourceTypes types;
    private final Turn turn;

    Decisions(
            Resizer resizer,
            Applications applications,
            Attempts attempts,
            Containers containers,
            ResourceTypes types,
            Turn turn) {
        this.resizer = resizer;

        this.applications = applications;
        this.attempts = attempts;
        this.containers = containers;
        this.types = types;
        this.turn = turn;
    }

    void carryOut(List<Decision> decisions) {
        for (int i = 0; i < decisions.size(); i++) {
            Decision decision = decisions.get(i);
            if (decision instanceof Decision.Granted granted) {
                grant(granted.grant());
            } else if (decision instanceof Decision.Preempt preempt) {
                preempt(preempt);
            } else if (decision instanceof Decision.GangFailed failed) {
                Application application = failed.applicant().owner(Application.class);
                if (application != null) {
                    applications.giveUp(application, failed.reason().message(types));
                }
            } else {
                Decision.Alert alert = (Decision.Alert) decision;
                turn.emit(new Effect.Alert(alert.code(), alert.queue(), alert.message()));
            }
        }
    }

    private void grant(Grant grant) {
        Grant grown = resizer.absorb(grant);
        if (grown != null) {
            containers.resized(Objects.requireNonNull(Container.of(grown)));
            return;
        }
        Application application = Objects.requireNonNull(grant.applicant().owner(Application.class));
        Container container = containers.create(application.attempt(), Node.of(grant.machine()), grant);
        if (grant.isMaster()) {
            attempts.placed(application.attempt(), container);
        } else {
            if (application.outbox.granted.isEmpty()) {
                turn.emit(new Effect.GrantWaits(application.id));
            }
            application.outbox.granted.add(container);
        }
    }

    /** The victim may be gone already, with its master. */
    private void preempt(Decision.Preempt preempt) {
        Container victim = Container.of(preempt.victim());
        if (victim != null) {
            if (victim.state != ContainerState.GRANTED) {
                victim.application.meter.countPreemption(victim.info, turn.wallMillis());
            }
            applications.endContainer(
                    victim,
                    ContainerLifecycle.Event.REVOKED,
                    new Exit(
                            victim.info.id(),
                            Exit.PREEMPTED,
                            "Container preempted by scheduler: its room was due to queue %s."
                                    .formatted(preempt.forQueue())));
        }
    }
}
