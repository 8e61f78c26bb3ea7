package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.lifecycle.AttemptLifecycle;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.reason.RefusedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Rebuilds the cluster after a start: applications from the store, and containers from each node's first report. */
final class Recovery {
    private final Scheduler scheduler;
    private final Roll roll;
    private final Applications applications;
    private final Attempts attempts;
    private final Containers containers;
    private final long epoch;
    private final Turn turn;

    /** Attempts whose masters were placed on nodes that have not reported yet. */
    private final Map<NodeKey, List<Attempt>> awaited = new HashMap<>();

    Recovery(
            Scheduler scheduler,
            Roll roll,
            Applications applications,
            Attempts attempts,
            Containers containers,
            long epoch,
            Turn turn) {
        this.scheduler = scheduler;
        this.roll = roll;
        this.applications = applications;
        this.attempts = attempts;
        this.containers = containers;
        this.epoch = epoch;
        this.turn = turn;
    }

    void restore(List<Durable.ApplicationRecord> records, List<Durable.AttemptRecord> attemptRecords) {
        Map<ApplicationKey, List<Durable.AttemptRecord>> byApplication = attemptRecords.stream()
                .sorted(Comparator.comparingInt(attempt -> attempt.id().number()))
                .collect(Collectors.groupingBy(attempt -> attempt.id().application(), Collectors.toUnmodifiableList()));
        // The ended ones in the order in which they are forgotten, and the live ones in that of their turn.
        records.stream()
                .sorted(Comparator.comparingLong((Durable.ApplicationRecord record) ->
                                record.state().ended() ? record.endedMillis() : record.submittedMillis())
                        .thenComparing(record -> record.submission().id()))
                .forEach(record -> {
                    Application application = new Application(record);
                    application.attempts = byApplication.getOrDefault(application.id, List.of());
                    restore(application);
                });
    }

    /** Takes over what an earlier manager left on a node. What is not taken over is unknown, and so will be stopped. */
    void adopt(Node node, Command.RegisterNode report) {
        for (ContainerInfo info : report.running()) {
            Attempt attempt = heirOf(info.id());
            if (attempt != null) {
                adopt(attempt, node, info);
            }
        }
        for (Exit exit : report.exited()) {
            Attempt attempt = heirOf(exit.container());
            if (attempt != null && isMaster(attempt.record, exit.container())) {
                applications.masterExited(attempt, exit);
            } else if (attempt != null) {
                attempt.application.visited.set(node.number);
                attempt.application.outbox.orphans.add(new Outbox.Orphan(exit, node.id));
                attempt.application.outbox.orphansOnNodes.add(exit.container());
            }
        }
        Objects.requireNonNullElse(awaited.remove(node.id), List.<Attempt>of()).stream()
                .filter(attempt -> !attempt.state().ended() && attempt.master == null)
                .forEach(this::masterMissing);
    }

    /** Whether the end of an earlier manager's container is still on its way to the master. */
    boolean awaitsMaster(ContainerKey id) {
        Application application = id.epoch() == epoch ? null : roll.findLive(id.application());
        return application != null && application.outbox.orphansOnNodes.contains(id);
    }

    private void restore(Application application) {
        Durable.AttemptRecord last =
                application.attempts.isEmpty() ? null : application.attempts.get(application.attempts.size() - 1);
        boolean finishing = last != null && last.state() == AttemptState.FINISHING;
        if (application.state.ended() && !finishing) {
            bury(application, last);
            return;
        }
        boolean placed = last != null && last.master() != null && !last.state().ended();
        Durable.ApplicationRecord record = application.record;
        try {
            roll.addLive(
                    application,
                    scheduler.restore(
                            record.queue(), Requests.terms(application.submission, record.priority(), roll), placed));
        } catch (RefusedException refusal) {
            if (!finishing) {
                application.state = ApplicationState.FAILED;
                application.record = record.withEnd(
                        application.state,
                        Verdict.FAILED,
                        "It could not be recovered. " + refusal.getMessage(),
                        turn.wallMillis());
                turn.store(application.record);
            }
            bury(application, last);
            return;
        }
        if (last == null) {
            attempts.begin(application);
        } else if (last.state().ended()) {
            applications.afterAttempt(application, last);
        } else {
            resume(application, last);
        }
    }

    private void resume(Application application, Durable.AttemptRecord last) {
        attempts.resume(
                application, last.state() == AttemptState.RUNNING ? last.withState(AttemptState.LAUNCHED) : last);
        if (last.master() == null) {
            attempts.askForMaster(application);
        } else {
            scheduler.resumeAttempt(application.applicant());
            awaited.computeIfAbsent(last.master().node().id(), node -> new ArrayList<>())
                    .add(application.attempt());
        }
    }

    /** The last manager may have stopped between storing the application's end and its attempt's. */
    private void bury(Application application, Durable.@Nullable AttemptRecord last) {
        if (last != null && !last.state().ended()) {
            Durable.ApplicationRecord record = application.record;
            AttemptState end = switch (application.state) {
                case FINISHED -> AttemptState.FINISHED;
                case KILLED -> AttemptState.KILLED;
                default -> AttemptState.FAILED;
            };
            Durable.AttemptRecord ended =
                    last.withState(end).withEnd(record.diagnostics(), last.exitStatus(), false, record.endedMillis());
            application.note(ended);
            turn.store(ended);
        }
        roll.addEnded(application);
    }

    /** The live attempt to which an earlier manager's container now belongs, if it belongs to any. */
    private @Nullable Attempt heirOf(ContainerKey id) {
        Application application = roll.findLive(id.application());
        if (application == null
                || id.epoch() == epoch
                || application.disowned.contains(id)
                || containers.find(id) != null) {
            return null;
        }
        Attempt attempt = application.attempt();
        int number = id.attempt().number();
        if (number == attempt.id.number()) {
            return attempt.state() == AttemptState.SCHEDULED ? null : attempt;
        }
        boolean kept = application.submission.keepContainers() && number >= 1 && number < attempt.id.number();
        return kept && !isMaster(application.attempts.get(number - 1), id) ? attempt : null;
    }

    private void adopt(Attempt attempt, Node node, ContainerInfo info) {
        boolean master = isMaster(attempt.record, info.id());
        Container container = containers.adopt(attempt.application, node, info, master);
        if (master) {
            attempt.master = container;
            attempts.fire(attempt, AttemptLifecycle.Event.STARTED);
        } else if (attempt.state() == AttemptState.RUNNING
                && !info.id().attempt().equals(attempt.id)) {
            attempt.application.outbox.survivors.add(container);
        }
    }

    /** No launch can follow now: once an agent has registered, it refuses the tokens of earlier managers. */
    private void masterMissing(Attempt attempt) {
        ContainerInfo master = Objects.requireNonNull(attempt.record.master());
        if (attempt.state() == AttemptState.ALLOCATED) {
            attempt.record = attempt.record.withMaster(null);
            attempts.fire(attempt, AttemptLifecycle.Event.NEVER_STARTED);
        } else {
            applications.masterExited(attempt, new Exit(master.id(), Exit.ABORTED, "Its node no longer has it."));
        }
    }

    private static boolean isMaster(Durable.AttemptRecord attempt, ContainerKey id) {
        return attempt.master() != null && attempt.master().id().equals(id);
    }
}
