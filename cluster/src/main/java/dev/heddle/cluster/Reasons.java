package dev.heddle.cluster;

import dev.heddle.cluster.model.NodeState;
import dev.heddle.scheduler.Applicant;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.reason.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Says why applications wait: the scheduler's reasons, and those that only the cluster knows. */
final class Reasons {
    private static final int NODES_NAMED = 3;

    private final Scheduler scheduler;
    private final Roll roll;
    private final NodeRoll nodes;
    private final SafeMode safeMode;
    private final LoanReasons loans;
    private final Publisher publisher;
    private final List<Application> unexplained = new ArrayList<>();

    Reasons(Scheduler scheduler, Roll roll, NodeRoll nodes, SafeMode safeMode, LoanReasons loans, Publisher publisher) {
        this.loans = loans;
        this.scheduler = scheduler;
        this.roll = roll;
        this.nodes = nodes;
        this.safeMode = safeMode;
        this.publisher = publisher;
    }

    List<Reason> why(Application application) {
        Applicant applicant = application.applicant;
        if (applicant == null || application.state.ended()) {
            return List.of();
        }
        if (safeMode.isOn()) {
            return List.of(safeMode.reason());
        }
        List<Reason> reasons = loans.after(scheduler.why(applicant), application);
        if (nodes.outOfService.isEmpty()
                || reasons.stream()
                        .noneMatch(reason -> reason.moreNodesWouldHelp() || reason instanceof Reason.NeverFits)) {
            return reasons;
        }
        return Stream.concat(
                        nodes.outOfService.stream().limit(NODES_NAMED).map(Reasons::outOfService), reasons.stream())
                .toList();
    }

    /** So that the first report of a new application already says why it waits. */
    void explainSoon(Application application) {
        unexplained.add(application);
    }

    void explainNew() {
        if (!unexplained.isEmpty()) {
            unexplained.forEach(this::explain);
            unexplained.clear();
        }
    }

    /** Also republishes whoever holds anything, because their usage has grown. */
    void tick() {
        for (Application application : roll.live()) {
            explain(application);
            if (application.containerCount > 0 || application.useIsStale) {
                publisher.changed(application);
            }
        }
    }

    private void explain(Application application) {
        List<Reason> reasons = application.needsExplaining() ? why(application) : List.of();
        if (application.applicant != null && !reasons.equals(application.reasons)) {
            application.reasons = reasons;
            publisher.changed(application);
        }
    }

    private static Reason outOfService(Node node) {
        return new Reason.NodeOutOfService(
                node.id.toString(),
                "it is %s. %s"
                        .formatted(
                                node.silent && node.state == NodeState.RUNNING
                                        ? "silent"
                                        : node.state.name().toLowerCase(Locale.ROOT),
                                node.note())
                        .strip());
    }
}
