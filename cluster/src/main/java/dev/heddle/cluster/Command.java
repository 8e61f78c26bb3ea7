package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can happen to a cluster. A command that is refused throws {@link RefusedException} and changes nothing.
 * Commands only take note: {@link Settle} then grants what can be granted.
 */
public sealed interface Command {
    // From users and operators.

    /**
     * A known id succeeds and does nothing. A submission that no queue takes is kept as a failed application, whose
     * diagnostics are what YARN's clients show.
     */
    record Submit(Caller caller, Submission submission) implements Command {}

    /** Forgets a submission that could not be stored, and so was never acknowledged. */
    record Withdraw(ApplicationKey application) implements Command {}

    record Kill(Caller caller, ApplicationKey application, String diagnostics) implements Command {}

    record FailAttempt(Caller caller, AttemptKey attempt) implements Command {}

    record Move(Caller caller, ApplicationKey application, String queue) implements Command {}

    record SetPriority(Caller caller, ApplicationKey application, int priority) implements Command {}

    record SetDeadline(Caller caller, ApplicationKey application, long deadlineMillis) implements Command {}

    /** Refused if it would remove a configured queue that has applications, or turn one into a parent. */
    record ReplaceQueues(QueuePlan plan) implements Command {}

    /**
     * Changes labels, declared resources, attributes or drains. Refused if a node would carry an undefined label, or a
     * label in use would go.
     */
    record ChangeNodes(UnaryOperator<Durable.NodeSettings> change) implements Command {}

    /** What an application's containers are thought to need. It counts in a queue that has opted in. */
    record Estimate(ApplicationKey application, Estimates estimates) implements Command {}

    /** Takes a node out at once, as an exclude file does. */
    record Decommission(NodeKey node) implements Command {}

    // From the manager's launcher.

    record MasterLaunched(AttemptKey attempt) implements Command {}

    record MasterLaunchFailed(AttemptKey attempt, String diagnostics) implements Command {}

    // From masters.

    /** Answered by {@link Effect.Registered}. */
    record RegisterMaster(AttemptKey attempt, MasterAddress address) implements Command {}

    /** The first half of YARN's allocate call. It acknowledges the last {@link Effect.Delivery}. */
    record Allocate(
            AttemptKey attempt,
            float progress,
            List<AskRow> asks,
            List<ContainerKey> releases,
            List<String> blacklist,
            List<String> unblacklist)
            implements Command {}

    /** YARN's container update. A later {@link Effect.Delivery} brings the new size: an increase may have to wait for room. */
    record Resize(AttemptKey attempt, ContainerKey container, int version, Resources size, boolean larger)
            implements Command {}

    /** The second half, after a {@link Settle}: empties the master's outbox into an {@link Effect.Delivery}. */
    record Collect(AttemptKey attempt) implements Command {}

    /** Repeating it succeeds. */
    record FinishMaster(AttemptKey attempt, Verdict verdict, String diagnostics, String trackingUrl)
            implements Command {}

    // From agents.

    /**
     * An agent has started, or has been told to register again.
     *
     * @param running the containers that it still runs; those that the core does not know are adopted or stopped
     * @param applications those of which it keeps files
     */
    record RegisterNode(
            NodeAddress address,
            Resources capacity,
            String version,
            @Nullable String partition,
            Map<String, String> attributes,
            List<ContainerInfo> running,
            List<Exit> exited,
            List<ApplicationKey> applications)
            implements Command {}

    /**
     * The news in a heartbeat. Repeats do no harm.
     *
     * @param started containers that it had not listed before
     * @param exited those that ended; also, as {@link Exit#ABORTED}, those that it no longer lists
     */
    record NodeNews(NodeKey node, List<ContainerKey> started, List<Exit> exited) implements Command {}

    record NodeHealth(NodeKey node, boolean healthy, String report) implements Command {}

    record UnregisterNode(NodeKey node) implements Command {}

    // Between clusters.

    /** Says which clusters this one may borrow from. Until then it borrows from none. */
    record Federate(Federation federation) implements Command {}

    /** Answered by {@link Effect.CallLender}, or by nothing. The shell then owes one of the two below before the next of these. */
    record Borrow(String lender) implements Command {}

    record LenderAnswered(String lender, LoanReply reply) implements Command {}

    record LenderFailed(String lender, String cause) implements Command {}

    /**
     * Another cluster's call. Answered by {@link Effect.AnswerHome}, which must wait for the store. Each order succeeds or fails alone.
     *
     * @param epochs this cluster's
     * @param admit gives the user for whom an order is carried out, or refuses it
     */
    record Lend(LoanRequest request, EpochRange epochs, Function<LoanRequest.Order, Caller> admit) implements Command {}

    // From the writer.

    /** Ends a batch: grants what can be granted, and publishes the applications that changed. */
    record Settle() implements Command {}

    /**
     * Once a second: expiry, fair shares, reservations, preemption and reasons. It publishes queues and nodes.
     *
     * @param silentMillis for each node that has missed several heartbeats, how long it has been silent
     */
    record Tick(Map<NodeKey, Long> silentMillis) implements Command {}
}
