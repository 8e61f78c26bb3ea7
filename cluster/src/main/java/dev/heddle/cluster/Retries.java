package dev.heddle.cluster;

import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.Submission;
import dev.heddle.scheduler.Machines;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which failures of a master count, whether its application gets another attempt, and where. */
final class Retries {
    /** Counted or not. */
    static final int MAX_ATTEMPTS = 10_000;

    /** On how many nodes a master may fail to launch before that counts against its application. */
    private static final int FREE_LAUNCH_FAILURES = 2;

    /** Statuses that say nothing about the application. */
    private static final Set<Integer> BLAMELESS =
            Set.of(Exit.ABORTED, Exit.DISKS_FAILED, Exit.PREEMPTED, Exit.KILLED_BY_MANAGER);

    private final Machines machines;
    private final ClusterConfig config;
    private final Turn turn;

    Retries(Machines machines, ClusterConfig config, Turn turn) {
        this.machines = machines;
        this.config = config;
        this.turn = turn;
    }

    /** A launch failure may be the node's fault, so it is free for as long as there is another node to try. */
    boolean counts(Application application, int status) {
        if (!Exit.isLaunchFailure(status)) {
            return !BLAMELESS.contains(status);
        }
        long earlier = application.attempts.stream()
                .filter(attempt ->
                        attempt.state().ended() && Exit.isLaunchFailure(attempt.exitStatus()) && !attempt.counts())
                .count();
        return status != Exit.DISKS_FAILED && !(hasAnotherNode(application) && earlier < FREE_LAUNCH_FAILURES);
    }

    /** Why the application, whose latest attempt has failed, gets no other; null if it does. */
    @Nullable
    String refusal(Application application) {
        Submission submission = application.submission;
        Durable.AttemptRecord last = application.attempts.get(application.attempts.size() - 1);
        if (submission.unmanaged()) {
            return StandIn.is(submission) ? "Its home has stopped calling." : "Its unmanaged master has failed.";
        }
        if (application.attempts.size() >= MAX_ATTEMPTS) {
            return "It has had %d attempts, which is the most that any application may have.".formatted(MAX_ATTEMPTS);
        }
        int limit = Math.min(
                config.maxAttempts(),
                submission.maxAttempts() > 0 ? submission.maxAttempts() : config.defaultAttempts());
        // Whoever allows one attempt may have a master that must not run twice, whatever ended it.
        if (limit == 1 && (last.counts() || !Exit.isLaunchFailure(last.exitStatus()))) {
            return "Its master has failed, and it allows only one attempt.";
        }
        long since = submission.failureWindow() == null
                ? Long.MIN_VALUE
                : turn.wallMillis() - submission.failureWindow().toMillis();
        long failures = application.attempts.stream()
                .filter(attempt -> attempt.counts() && attempt.endedMillis() >= since)
                .count();
        return failures >= limit ? "Its master has failed %d times, which is its limit.".formatted(failures) : null;
    }

    /** The names of the nodes that are suspect, unless that would leave none. */
    Set<String> nodesToAvoid(Application application) {
        Set<String> names = new HashSet<>();
        for (Durable.AttemptRecord attempt : application.attempts) {
            // Statuses from -100 to -107 are the manager's own doing.
            if (attempt.master() != null
                    && (attempt.exitStatus() > 0 || attempt.exitStatus() < Exit.KILLED_AFTER_APPLICATION)) {
                names.add(attempt.master().node().id().toString());
            }
        }
        if (names.size() >= config.masterBlacklistFraction() * machines.count()) {
            names.clear();
        }
        if (hasAnotherNode(application)) {
            application.failedOn.forEach(node -> names.add(node.id.toString()));
        }
        return names;
    }

    /** Whether any node takes work on which the application has not failed to launch. */
    private boolean hasAnotherNode(Application application) {
        return application.failedOn.stream().filter(Node::takesWork).count() < machines.count();
    }
}
