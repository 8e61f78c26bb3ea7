package dev.heddle.cluster;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.lifecycle.AttemptLifecycle;
import dev.heddle.cluster.lifecycle.ContainerLifecycle;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.Applicant;
import dev.heddle.scheduler.Grant;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.reason.RefusedException.Code;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** What masters, and the launcher that starts them, say to the cluster. */
final class Masters {
    /** How many releases of containers that no node has reported yet are remembered for one application. */
    private static final int MAX_DISOWNED = 100_000;

    private static final String RELEASED = "Container released by application";

    private final Scheduler scheduler;
    private final Roll roll;
    private final Applications applications;
    private final Attempts attempts;
    private final Containers containers;
    private final Decisions decisions;
    private final NodeRoll nodes;
    private final Quarantine quarantine;
    private final Borrowing borrowing;
    private final Publisher publisher;
    private final long epoch;
    private final Turn turn;

    Masters(
            Scheduler scheduler,
            Roll roll,
            Applications applications,
            Attempts attempts,
            Containers containers,
            Decisions decisions,
            NodeRoll nodes,
            Quarantine quarantine,
            Borrowing borrowing,
            Publisher publisher,
            long epoch,
            Turn turn) {
        this.scheduler = scheduler;
        this.roll = roll;
        this.applications = applications;
        this.attempts = attempts;
        this.containers = containers;
        this.decisions = decisions;
        this.nodes = nodes;
        this.quarantine = quarantine;
        this.borrowing = borrowing;
        this.publisher = publisher;
        this.epoch = epoch;
        this.turn = turn;
    }

    void launched(AttemptKey id) {
        Attempt attempt = roll.findAttempt(id);
        if (attempt != null && attempt.state() == AttemptState.ALLOCATED) {
            attempt.heardAt = turn.steadyMillis();
            attempts.fire(attempt, AttemptLifecycle.Event.STARTED);
        }
    }

    /** A master that has registered is running, whatever became of the launcher's call. */
    void launchFailed(AttemptKey id, String diagnostics) {
        Attempt attempt = roll.findAttempt(id);
        Container master = attempt == null ? null : attempt.master;
        if (attempt != null && master != null && attempt.state() == AttemptState.ALLOCATED) {
            Exit exit = new Exit(master.info.id(), Exit.NEVER_LAUNCHED, diagnostics);
            quarantine.observe(master, exit);
            applications.endContainer(master, ContainerLifecycle.Event.REVOKED, exit);
        }
    }

    void register(AttemptKey id, MasterAddress address) {
        Attempt attempt = roll.attempt(id);
        Application application = attempt.application;
        Submission submission = application.submission;
        // Federation's proxy takes over an unmanaged master in this way.
        boolean takesOver = submission.unmanaged() && submission.keepContainers();
        if (StandIn.is(submission)) {
            throw standIn(id);
        }
        if (attempt.state() == AttemptState.SCHEDULED) {
            throw new RefusedException(Code.UNKNOWN_ATTEMPT, "%s has no master yet.".formatted(id));
        }
        if (attempt.state() == AttemptState.FINISHING || (attempt.state() == AttemptState.RUNNING && !takesOver)) {
            throw new RefusedException(
                    Code.MASTER_ALREADY_REGISTERED, "The master of %s has already registered.".formatted(id));
        }
        attempt.address = address;
        attempt.heardAt = turn.steadyMillis();
        applications.registered(attempt);
        quarantine.masterRegistered(attempt);
        application.outbox.resendEnds();
        application.outbox.survivors.clear();
        List<ContainerInfo> survivors = application.containers.live().stream()
                .filter(container -> container.state != ContainerState.GRANTED)
                .map(container -> container.info)
                .filter(info -> takesOver || !info.id().attempt().equals(id))
                .sorted(Comparator.comparing(ContainerInfo::id))
                .toList();
        Applicant applicant = application.applicant();
        turn.emit(new Effect.Registered(
                id,
                applicant.queuePath(),
                scheduler.largestContainer(applicant),
                scheduler.tuning().memoryOnly(),
                survivors,
                application.debts == null ? List.of() : application.debts.registered(takesOver)));
    }

    void allocate(Command.Allocate call) {
        Attempt attempt = registered(call.attempt());
        Application application = attempt.application;
        scheduler.checkAsk(application.applicant(), call.asks(), call.blacklist());
        for (ContainerKey id : call.releases()) {
            checkRelease(attempt, id);
        }
        attempt.heardAt = turn.steadyMillis();
        containers.acknowledge(application.outbox);
        if (application.debts != null) {
            application.debts.acknowledge();
        }
        for (ContainerKey id : call.releases()) {
            release(application, id);
        }
        if (attempt.state() == AttemptState.FINISHING) {
            return;
        }
        float progress = call.progress() >= 0 ? Math.min(1, call.progress()) : 0;
        if (progress != attempt.progress || !call.asks().isEmpty()) {
            attempt.progress = progress;
            application.useIsStale = true;
        }
        decisions.carryOut(scheduler.ask(application.applicant(), call.asks(), call.blacklist(), call.unblacklist()));
        borrowing.heard(application);
    }

    void resize(Command.Resize call) {
        Application application = registered(call.attempt()).application;
        if (application.debts != null && application.debts.find(call.container()) != null) {
            throw new RefusedException(
                    Code.UNKNOWN_CONTAINER,
                    "%s is borrowed from another cluster, and keeps its size.".formatted(call.container()));
        }
        Container container = containers.find(call.container());
        if (container == null
                || container.application != application
                || container.state == ContainerState.GRANTED
                || container.state == ContainerState.ENDED) {
            throw new RefusedException(
                    Code.UNKNOWN_CONTAINER, "%s has no live container %s.".formatted(call.attempt(), call.container()));
        }
        if (container.info.version() != call.version()) {
            throw new RefusedException(
                    Code.STALE_VERSION, "%s is at version %d.".formatted(call.container(), container.info.version()));
        }
        if (scheduler.resizer().resize(container.grant, call.size(), call.larger())) {
            containers.resized(container);
        }
    }

    void collect(AttemptKey id) {
        Application application = registered(id).application;
        Applicant applicant = application.applicant();
        Outbox outbox = application.outbox;
        List<NodeStatus> changedNodes = nodes.bulletinsAfter(outbox.bulletin);
        outbox.bulletin = nodes.lastBulletin();
        Effect.Delivery own = new Effect.Delivery(
                id,
                handOver(outbox.granted),
                outbox.sendEnds(),
                handOver(outbox.survivors),
                List.of(),
                changedNodes,
                toBePreempted(applicant),
                outbox.sendResizes(),
                scheduler.headroom(applicant),
                nodes.inTouch(),
                applicant.priority());
        turn.emit(application.debts == null ? own : application.debts.addTo(own));
        if (application.useIsStale) {
            publisher.publish(application);
        }
    }

    void finish(Command.FinishMaster finish) {
        Application application = roll.find(finish.attempt().application());
        boolean repeated = application != null
                && application.state == ApplicationState.FINISHED
                && finish.attempt().number() == application.attempts.size();
        if (!repeated) {
            Attempt attempt = registered(finish.attempt());
            if (StandIn.is(attempt.application.submission)) {
                throw standIn(attempt.id);
            }
            attempt.heardAt = turn.steadyMillis();
            applications.unregistered(attempt, finish);
        }
    }

    private Attempt registered(AttemptKey id) {
        Attempt attempt = roll.attempt(id);
        if (attempt.state() != AttemptState.RUNNING && attempt.state() != AttemptState.FINISHING) {
            throw new RefusedException(
                    Code.MASTER_NOT_REGISTERED,
                    "The master of %s has not registered with this manager. Register first.".formatted(id));
        }
        return attempt;
    }

    private static RefusedException standIn(AttemptKey id) {
        return new RefusedException(Code.DENIED, "%s only borrows here. Call the manager of its home.".formatted(id));
    }

    private static void checkRelease(Attempt attempt, ContainerKey id) {
        boolean own = id.attempt().equals(attempt.id)
                || (attempt.application.submission.keepContainers()
                        && id.application().equals(attempt.application.id));
        if (!own) {
            throw new RefusedException(
                    Code.INVALID_RELEASE,
                    "%s cannot release %s, which belongs to another attempt.".formatted(attempt.id, id));
        }
        if (attempt.record.master() != null && attempt.record.master().id().equals(id)) {
            throw new RefusedException(
                    Code.INVALID_RELEASE,
                    "The master of %s cannot release its own container. Unregister and exit instead."
                            .formatted(attempt.id));
        }
    }

    void release(Application application, ContainerKey id) {
        Container container = containers.find(id);
        if (container != null) {
            containers.revoke(container, Exit.ABORTED, RELEASED);
        } else if ((application.debts == null || !application.debts.release(id, RELEASED))
                && id.epoch() != epoch
                && application.disowned.size() < MAX_DISOWNED
                && application.disowned.add(id)) {
            application.outbox.orphans.add(new Outbox.Orphan(new Exit(id, Exit.ABORTED, RELEASED), null));
        }
    }

    /** Empties the list, leaving out what has ended since it was put there. */
    List<ContainerInfo> handOver(List<Container> waiting) {
        if (waiting.isEmpty()) {
            return List.of();
        }
        List<ContainerInfo> handed = new ArrayList<>(waiting.size());
        for (Container container : waiting) {
            if (container.state == ContainerState.GRANTED) {
                containers.fire(container, ContainerLifecycle.Event.HANDED_OVER);
            }
            if (container.state != ContainerState.ENDED) {
                handed.add(container.info);
            }
        }
        waiting.clear();
        return handed;
    }

    List<ContainerInfo> toBePreempted(Applicant applicant) {
        Set<Grant> marked = applicant.marked();
        return marked.isEmpty()
                ? List.of()
                : marked.stream()
                        .map(grant -> Objects.requireNonNull(Container.of(grant)).info)
                        .toList();
    }
}
