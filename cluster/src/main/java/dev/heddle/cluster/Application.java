package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.Applicant;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An application, live or ended. */
final class Application {

    final ApplicationKey id;
    final Submission submission;
    final ContainerTable containers = new ContainerTable();
    final Outbox outbox = new Outbox();
    final Meter meter;

    /** The numbers of the nodes that may hold its files. */
    final BitSet visited = new BitSet(0);

    /** Nodes on which it has failed to launch since a master of its last registered. */
    final Set<Node> failedOn = new LinkedHashSet<>(0);

    /** An earlier manager's containers that its master released before their nodes had reported them. */
    final Set<ContainerKey> disowned = new HashSet<>(0);

    Durable.ApplicationRecord record;
    ApplicationState state;

    /** Oldest first. It is replaced, never changed, so that it can be published as it is. */
    List<Durable.AttemptRecord> attempts = List.of();

    /** Both are set for as long as it has a place in a queue. */
    @Nullable
    Attempt attempt;

    @Nullable
    Applicant applicant;

    /** Null unless it has tried to borrow. */
    @Nullable
    Debts debts;

    List<Reason> reasons = List.of();
    /** As given. Its applicant has those that are in force. */
    Estimates estimates = Estimates.NONE;

    /** No grant of its can expire before this. */
    long grantsExpireAt = Long.MAX_VALUE;

    /** Whether what is published of it is out of date. */
    boolean stale;

    /** Whether only its use, asks or progress are. That waits for its master's next call, or for the tick. */
    boolean useIsStale;

    int containerCount;

    Application(Durable.ApplicationRecord record) {
        this.record = record;
        submission = record.submission();
        id = submission.id();
        state = record.state();
        meter = new Meter(record.usage());
    }

    Applicant applicant() {
        return Objects.requireNonNull(applicant);
    }

    /** Whether there is anything to say of why it waits, or of what it has borrowed. */
    boolean needsExplaining() {
        return applicant != null && (applicant.isWaiting() || debts != null);
    }

    Attempt attempt() {
        return Objects.requireNonNull(attempt);
    }

    /** Adds the record, or replaces the latest if it is of the same attempt. */
    void note(Durable.AttemptRecord latest) {
        attempts = Stream.concat(attempts.stream().filter(each -> !each.id().equals(latest.id())), Stream.of(latest))
                .toList();
    }

    ApplicationStatus status(long now) {
        Attempt current = attempt;
        int borrowed = debts == null ? 0 : debts.count();
        return new ApplicationStatus(
                record,
                state,
                attempts,
                current == null ? null : current.address,
                state.ended() || current == null ? 1 : current.progress,
                containerCount + borrowed,
                borrowed,
                applicant == null ? Resources.NONE : applicant.granted(),
                applicant == null ? Resources.NONE : applicant.waiting(),
                meter.read(now),
                reasons,
                applicant == null ? Estimates.NONE : applicant.estimates());
    }
}
