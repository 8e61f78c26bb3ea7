package dev.heddle.manager.operators;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.NodeView;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.api.Why;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.nodes.Drains;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Threads;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.yarn.wire.ApplicationReports;
import dev.heddle.yarn.wire.QueueReports;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The core's records, as operators see them. */
record Views(ResourceTypes types) {
    private static final String VERSION =
            Objects.toString(Views.class.getPackage().getImplementationVersion(), "unreleased");

    ClusterView cluster(long clusterTimestamp, Published published) {
        List<NodeStatus> serving = published
                .liveNodes()
                .filter(node -> node.state() == NodeState.RUNNING)
                .toList();
        Map<ApplicationState, Long> counts = published
                .applications()
                .collect(Collectors.groupingBy(ApplicationStatus::state, Collectors.counting()));
        return new ClusterView(
                clusterTimestamp,
                VERSION,
                clusterTimestamp,
                serving.size(),
                sum(serving, NodeStatus::capacity),
                size(published.queues().root().granted()),
                counts.getOrDefault(ApplicationState.ACCEPTED, 0L).intValue(),
                counts.getOrDefault(ApplicationState.RUNNING, 0L).intValue());
    }

    ApplicationView application(ApplicationStatus status) {
        ApplicationRecord stored = status.stored();
        Submission submission = stored.submission();
        boolean ended = status.state().ended();
        return new ApplicationView(
                status.id().toString(),
                submission.name(),
                submission.type(),
                submission.user(),
                stored.queue(),
                submission.tags(),
                ApplicationView.State.valueOf(status.state().name()),
                ended ? outcome(stored.verdict()) : null,
                status.progress(),
                stored.submittedMillis(),
                ended ? stored.endedMillis() : null,
                status.containers(),
                size(status.granted()),
                ApplicationReports.diagnostics(status, types),
                ApplicationReports.trackingUrl(status).orElse(null));
    }

    /** A master that left in good order and claimed no failure has done its work. */
    private static ApplicationView.Outcome outcome(Verdict verdict) {
        return switch (verdict) {
            case SUCCEEDED, ENDED, UNDEFINED -> ApplicationView.Outcome.SUCCEEDED;
            case FAILED -> ApplicationView.Outcome.FAILED;
            case KILLED -> ApplicationView.Outcome.KILLED;
        };
    }

    static AttemptView attempt(AttemptRecord attempt) {
        ContainerInfo master = attempt.master();
        return new AttemptView(
                attempt.id().toString(),
                attempt.id().number(),
                AttemptView.State.valueOf(attempt.state().name()),
                attempt.startedMillis(),
                attempt.state().ended() ? attempt.endedMillis() : null,
                master == null
                        ? null
                        : new AttemptView.Master(
                                master.id().toString(),
                                master.node().id().toString(),
                                master.node().httpAddress()),
                attempt.diagnostics());
    }

    ContainerView container(ContainerStatus live) {
        return container(
                live.info(),
                live.state() == ContainerState.RUNNING ? ContainerView.State.RUNNING : ContainerView.State.GRANTED,
                null);
    }

    ContainerView container(EndedContainer ended) {
        return container(ended.info(), ContainerView.State.ENDED, ended.exit());
    }

    private ContainerView container(ContainerInfo info, ContainerView.State state, @Nullable Exit exit) {
        return new ContainerView(
                info.id().toString(),
                info.node().id().toString(),
                info.node().httpAddress(),
                state,
                size(info.size()),
                info.createdMillis(),
                exit == null ? null : exit.status(),
                exit == null ? "" : exit.diagnostics());
    }

    NodeView node(NodeStatus node, Active active) {
        NodeKey id = node.address().id();
        Long deadline = node.state() == NodeState.DRAINING
                ? Drains.deadlineOf(active.published().nodeSettings(), id)
                : null;
        return new NodeView(
                id.toString(),
                node.address().httpAddress(),
                node.address().rack(),
                node.partition(),
                NodeView.State.valueOf(node.state().name()),
                node.note(),
                node.version(),
                active.nodes()
                        .of(id)
                        .map(session -> System.currentTimeMillis() - (Threads.steadyMillis() - session.contactMillis()))
                        .orElse(node.changedMillis()),
                node.containers(),
                size(node.capacity()),
                size(node.granted()),
                size(node.reserved()),
                deadline == null || deadline == Drains.NEVER ? null : deadline);
    }

    QueueView queue(QueueStatus queue) {
        QueueStatus.Usage books = QueueReports.books(queue);
        List<QueueStatus.Usage> labelled = queue.usage().stream()
                .filter(usage -> !usage.partition().isEmpty())
                .toList();
        Resources onLabels = labelled.stream().map(QueueStatus.Usage::used).reduce(Resources.NONE, Resources::plus);
        return new QueueView(
                queue.path(),
                size(books.guarantee()),
                size(books.maximum().min(books.total())),
                size(books.steadyShare()),
                size(books.fairShare()),
                size(queue.granted().less(onLabels)),
                size(books.reserved()),
                size(books.waiting()),
                queue.waitingApplications(),
                queue.runningApplications(),
                labelled.stream().map(this::onLabel).toList(),
                queue.children().stream().map(this::queue).toList());
    }

    private QueueView.OnLabel onLabel(QueueStatus.Usage books) {
        return new QueueView.OnLabel(
                books.partition(),
                size(books.guarantee()),
                size(books.maximum().min(books.total())),
                size(books.steadyShare()),
                size(books.fairShare()),
                size(books.used()),
                size(books.reserved()),
                size(books.waiting()));
    }

    Why why(List<Reason> reasons) {
        return new Why(reasons.stream()
                .map(reason -> new Why.Reason(
                        reason.code(), reason.message(types), reason.setting().isEmpty() ? null : reason.setting()))
                .toList());
    }

    private <T> Size sum(List<T> items, Function<T, Resources> amount) {
        return size(items.stream().map(amount).reduce(Resources.NONE, Resources::plus));
    }

    Size size(Resources amount) {
        Map<String, Long> others = new TreeMap<>();
        for (int index = Resources.CORES + 1; index < types.count(); index++) {
            others.put(
                    types.get(index).name(),
                    amount.get(index) / types.get(index).scale());
        }
        return new Size(amount.memoryMib(), (double) amount.milliCores() / Resources.WHOLE, others);
    }
}
