package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Tags;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.Applicant;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.reason.RefusedException.Code;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What users and operators ask of applications, with the checks that come first. */
final class Requests {
    /** A queue's own refusals. YARN's clients expect to read these from a failed application. */
    private static final Set<Code> BY_QUEUE = Set.of(Code.UNKNOWN_QUEUE, Code.DENIED, Code.CONFLICT, Code.OVER_LIMIT);

    private final Scheduler scheduler;
    private final Roll roll;
    private final Applications applications;
    private final Attempts attempts;
    private final Reasons reasons;
    private final NodeRoll nodes;
    private final Publisher publisher;
    private final ClusterConfig config;
    private final Turn turn;

    Requests(
            Scheduler scheduler,
            Roll roll,
            Applications applications,
            Attempts attempts,
            Reasons reasons,
            NodeRoll nodes,
            Publisher publisher,
            ClusterConfig config,
            Turn turn) {
        this.scheduler = scheduler;
        this.roll = roll;
        this.applications = applications;
        this.attempts = attempts;
        this.reasons = reasons;
        this.nodes = nodes;
        this.publisher = publisher;
        this.config = config;
        this.turn = turn;
    }

    static Applicant.Terms terms(Submission submission, @Nullable Integer priority, Roll roll) {
        Tags tags = Tags.read(submission.tags());
        Application parent = tags.parent() == null ? null : roll.findLive(tags.parent());
        return new Applicant.Terms(
                submission.id().toString(),
                submission.user(),
                submission.name(),
                priority,
                submission.master(),
                submission.partition(),
                tags.gang(),
                tags.gpuShare(),
                parent == null ? null : parent.applicant);
    }

    void submit(Caller caller, Submission submission) {
        if (StandIn.is(submission)) {
            throw new RefusedException(
                    Code.CONFLICT,
                    "The application type %s is the manager's own. Choose another.".formatted(StandIn.TYPE));
        }
        Application known = roll.find(submission.id());
        if (known != null) {
            StandIn.requireNot(known.submission);
            return;
        }
        requireRoom();
        Applicant.Terms terms = terms(submission, submission.priority(), roll);
        Applicant applicant;
        try {
            applicant = scheduler.submit(caller, submission.queue(), terms);
        } catch (RefusedException refusal) {
            if (!BY_QUEUE.contains(refusal.code())) {
                throw refusal;
            }
            Durable.ApplicationRecord failed = record(submission, submission.queue(), 0, 0)
                    .withEnd(
                            ApplicationState.FAILED,
                            Verdict.FAILED,
                            Objects.requireNonNull(refusal.getMessage()),
                            turn.wallMillis());
            turn.store(failed);
            roll.addEnded(new Application(failed));
            return;
        }
        enter(submission, applicant);
    }

    /** One that its queue refuses leaves no trace, so that its home can try again. */
    Application submitStandIn(Caller caller, Submission submission) {
        requireRoom();
        return enter(
                submission,
                scheduler.submit(caller, submission.queue(), terms(submission, submission.priority(), roll)));
    }

    private void requireRoom() {
        Governed<Integer> limit = config.maxLiveApplications();
        if (roll.live().size() >= limit.value()) {
            throw new RefusedException(
                    Code.OVER_LIMIT,
                    "The cluster already has its limit of %d applications. Try again when one has ended, or raise %s."
                            .formatted(limit.value(), limit.setting()));
        }
    }

    private Application enter(Submission submission, Applicant applicant) {
        Duration lifetime = submission.lifetime() != null
                ? submission.lifetime()
                : applicant.queueRules().defaultLifetime();
        long deadline = lifetime == null ? 0 : turn.wallMillis() + lifetime.toMillis();
        Application application = new Application(record(
                submission,
                applicant.queuePath(),
                applicant.priority(),
                capped(deadline, turn.wallMillis(), applicant)));
        application.outbox.bulletin = nodes.lastBulletin();
        turn.store(application.record);
        roll.addLive(application, applicant);
        attempts.begin(application);
        reasons.explainSoon(application);
        return application;
    }

    void withdraw(ApplicationKey id) {
        Application application = roll.find(id);
        if (application != null) {
            applications.withdraw(application);
        }
    }

    void kill(Command.Kill kill) {
        applications.kill(permitted(kill.caller(), kill.application()), kill.diagnostics());
    }

    void failAttempt(Command.FailAttempt fail) {
        Application application = permitted(fail.caller(), fail.attempt().application());
        if (fail.attempt().number() < 1 || fail.attempt().number() > application.attempts.size()) {
            throw new RefusedException(Code.UNKNOWN_ATTEMPT, "No such attempt: %s.".formatted(fail.attempt()));
        }
        Attempt attempt = roll.findAttempt(fail.attempt());
        if (attempt != null && !application.state.ended()) {
            applications.masterGone(
                    attempt,
                    Exit.KILLED_BY_MANAGER,
                    "User %s failed %s on purpose.".formatted(fail.caller().user(), attempt.id),
                    true);
        }
    }

    void move(Command.Move move) {
        Application application = changeable(move.caller(), move.application());
        scheduler.move(application.applicant(), move.caller(), move.queue());
        storeTerms(application, application.record.deadlineMillis());
    }

    void setPriority(Command.SetPriority change) {
        Application application = changeable(change.caller(), change.application());
        scheduler.setPriority(application.applicant(), change.priority());
        storeTerms(application, application.record.deadlineMillis());
    }

    void setDeadline(Command.SetDeadline change) {
        Application application = changeable(change.caller(), change.application());
        if (change.deadlineMillis() <= turn.wallMillis()) {
            throw new RefusedException(
                    Code.CONFLICT,
                    "That end of life for %s has already passed. Give a later one, or kill it."
                            .formatted(application.id));
        }
        storeTerms(
                application,
                capped(change.deadlineMillis(), application.record.submittedMillis(), application.applicant()));
    }

    boolean mayModify(Caller caller, Application application) {
        return caller.user().equals(application.submission.user())
                || application.submission.modifiers().allows(caller)
                || (application.applicant != null && scheduler.administersQueueOf(application.applicant, caller));
    }

    private Application permitted(Caller caller, ApplicationKey id) {
        Application application = roll.get(id);
        if (!mayModify(caller, application)) {
            throw new RefusedException(
                    Code.DENIED,
                    "User %s may not change %s. Ask its owner, %s, or an administrator of queue %s."
                            .formatted(caller.user(), id, application.submission.user(), application.record.queue()));
        }
        return application;
    }

    private Application changeable(Caller caller, ApplicationKey id) {
        Application application = permitted(caller, id);
        if (application.state.ended()) {
            throw new RefusedException(
                    Code.CONFLICT, "%s has ended (%s), and can no longer be changed.".formatted(id, application.state));
        }
        return application;
    }

    private void storeTerms(Application application, long deadlineMillis) {
        Applicant applicant = application.applicant();
        application.record = application.record.withTerms(applicant.queuePath(), applicant.priority(), deadlineMillis);
        turn.store(application.record);
        publisher.changed(application);
        reasons.explainSoon(application);
    }

    private static long capped(long deadlineMillis, long submittedMillis, Applicant applicant) {
        Duration longest = applicant.queueRules().maxLifetime();
        if (longest == null) {
            return deadlineMillis;
        }
        long latest = submittedMillis + longest.toMillis();
        return deadlineMillis == 0 ? latest : Math.min(deadlineMillis, latest);
    }

    private Durable.ApplicationRecord record(Submission submission, String queue, int priority, long deadlineMillis) {
        return new Durable.ApplicationRecord(
                submission,
                queue,
                priority,
                turn.wallMillis(),
                deadlineMillis,
                ApplicationState.ACCEPTED,
                Verdict.UNDEFINED,
                "",
                0,
                ResourceSeconds.NONE);
    }
}
