package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.util.List;

/**
 * What the shell must do for the core. A {@link Store} must be durable before its command is acknowledged, and before a
 * {@link LaunchMaster} that follows it is carried out.
 */
public sealed interface Effect {
    record Store(Durable record) implements Effect {}

    /** Delete the application and its attempts, from the store and from what is published. */
    record Forget(ApplicationKey application) implements Effect {}

    /** Start the master, then say {@link Command.MasterLaunched} or {@link Command.MasterLaunchFailed}. */
    record LaunchMaster(ContainerInfo container) implements Effect {}

    /** From now on the attempt's token is valid. Also follows recovery, for each attempt that is still live. */
    record AttemptBegan(AttemptKey attempt) implements Effect {}

    /** Its token is no longer valid. */
    record AttemptEnded(AttemptKey attempt) implements Effect {}

    /** A master has registered. The survivors are running containers that earlier attempts left to it; the borrowed are such on other clusters. */
    record Registered(
            AttemptKey attempt,
            String queue,
            Resources largestContainer,
            boolean memoryOnly,
            List<ContainerInfo> survivors,
            List<Lent> borrowed)
            implements Effect {}

    /**
     * A master's outbox. No container is both granted and ended in one delivery.
     *
     * @param survivors those of earlier attempts that were found after it registered
     * @param borrowed grants on other clusters' nodes; those that run already are survivors
     * @param changedNodes at most one entry a node
     * @param toBePreempted all of its containers that are marked now
     */
    record Delivery(
            AttemptKey attempt,
            List<ContainerInfo> granted,
            List<Exit> ended,
            List<ContainerInfo> survivors,
            List<Lent> borrowed,
            List<NodeStatus> changedNodes,
            List<ContainerInfo> toBePreempted,
            List<Resized> resized,
            Resources headroom,
            int nodes,
            int priority)
            implements Effect {}

    /** A master's outbox, which had no grant, has one. The simulator need not poll for those that have none. */
    record GrantWaits(ApplicationKey application) implements Effect {}

    /** A container has another size, which its agent must learn from a new token. */
    record Resized(ContainerInfo container, boolean larger) implements Effect {}

    /** Make the call once the store has what came before it, or is failing. */
    record CallLender(LoanRequest request) implements Effect {}

    record AnswerHome(LoanReply reply) implements Effect {}

    /** For the node's outbox: kill the container. */
    record StopContainer(NodeKey node, ContainerKey container) implements Effect {}

    /** For the node's outbox: the container's end has been heard, and need not be kept. */
    record AcknowledgeExit(NodeKey node, ContainerKey container) implements Effect {}

    /** For the node's outbox: delete the application's files, and upload its logs. */
    record CleanUp(NodeKey node, ApplicationKey application) implements Effect {}

    /** End the node's session: tell its agent to shut down if it is decommissioned, else to register again. */
    record NodeGone(NodeKey node, NodeState state) implements Effect {}

    /** One that ran. The core keeps no history of containers. */
    record ContainerEnded(EndedContainer container) implements Effect {}

    record PublishApplication(ApplicationStatus status) implements Effect {}

    /** At once when its state changes, and otherwise at the tick after its use has. */
    record PublishNode(NodeStatus status) implements Effect {}

    /** A node that has been gone for long is no longer listed. */
    record ForgetNode(NodeKey node) implements Effect {}

    /** At each tick, and when the queues are replaced. */
    record PublishQueues(QueueStatus root, Resources largestContainer) implements Effect {}

    /**
     * Something that operators should hear of.
     *
     * @param subject the queue or the node that it is about; empty for the whole cluster
     */
    record Alert(String code, String subject, String message) implements Effect {}
}
