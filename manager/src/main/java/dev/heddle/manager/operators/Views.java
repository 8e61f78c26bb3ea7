package dev.heddle.manager.operators;

import dev.heddle.api.ApiException;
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
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.nodes.Drains;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.published.Uploads;
import dev.heddle.manager.writer.Threads;
import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.queue.UserLimit;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.yarn.wire.ApplicationReports;
import dev.heddle.yarn.wire.QueueReports;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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

    ApplicationView application(ApplicationStatus status, Uploads uploads) {
        MasterAddress address = status.master();
        ResourceSeconds.Preempted preempted = status.usage().preempted();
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
                ApplicationReports.trackingUrl(status).orElse(null),
                ApplicationView.Verdict.valueOf(stored.verdict().name()),
                stored.priority(),
                status.attempts().stream()
                        .map(AttemptRecord::master)
                        .filter(Objects::nonNull)
                        .map(ContainerInfo::createdMillis)
                        .findFirst()
                        .orElse(null),
                stored.deadlineMillis() == 0 ? null : stored.deadlineMillis(),
                submission.partition(),
                submission.unmanaged() ? null : submission.master().get(0).partition(),
                submission.unmanaged(),
                ApplicationReports.latest(status)
                        .map(AttemptRecord::master)
                        .map(this::master)
                        .orElse(null),
                address == null ? null : address.host() + ":" + address.rpcPort(),
                size(status.waiting()),
                new ApplicationView.Spent(
                        status.usage().mibSeconds(),
                        status.usage().coreSeconds(),
                        new ApplicationView.Preempted(
                                preempted.containers(),
                                preempted.masters(),
                                preempted.mib(),
                                preempted.cores(),
                                preempted.mibSeconds(),
                                preempted.coreSeconds())),
                uploads.of(status).orElse(null),
                submission.origin().chain().stream()
                        .map(cause -> new ApplicationView.Cause(
                                ApplicationView.Cause.Kind.valueOf(cause.kind().name()), cause.name()))
                        .toList(),
                null,
                null);
    }

    /** A master that left in good order and claimed no failure has done its work. */
    private static ApplicationView.Outcome outcome(Verdict verdict) {
        return switch (verdict) {
            case SUCCEEDED, ENDED, UNDEFINED -> ApplicationView.Outcome.SUCCEEDED;
            case FAILED -> ApplicationView.Outcome.FAILED;
            case KILLED -> ApplicationView.Outcome.KILLED;
        };
    }

    AttemptView attempt(AttemptRecord attempt) {
        ContainerInfo master = attempt.master();
        return new AttemptView(
                attempt.id().toString(),
                attempt.id().number(),
                AttemptView.State.valueOf(attempt.state().name()),
                attempt.startedMillis(),
                attempt.state().ended() ? attempt.endedMillis() : null,
                master == null ? null : master(master),
                attempt.diagnostics());
    }

    private AttemptView.Master master(ContainerInfo master) {
        return new AttemptView.Master(
                master.id().toString(),
                master.node().id().toString(),
                master.node().httpAddress(),
                size(master.size()));
    }

    ContainerView container(ContainerStatus live) {
        return container(
                live.info(),
                live.state() == ContainerState.RUNNING ? ContainerView.State.RUNNING : ContainerView.State.GRANTED,
                null);
    }

    ContainerView container(EndedContainer ended) {
        return container(ended.info(), ContainerView.State.ENDED, ended);
    }

    private ContainerView container(ContainerInfo info, ContainerView.State state, @Nullable EndedContainer ended) {
        return new ContainerView(
                info.id().toString(),
                info.node().id().toString(),
                info.node().httpAddress(),
                state,
                size(info.size()),
                info.createdMillis(),
                ended == null ? null : ended.exit().status(),
                ended == null ? "" : ended.exit().diagnostics(),
                info.ask().priority(),
                ended == null ? null : ended.endedMillis());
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
                deadline == null || deadline == Drains.NEVER ? null : deadline,
                node.attributes(),
                node.containers() == 0
                        ? Size.NONE
                        : active.usage().readings().on(id).map(this::size).orElse(null),
                null);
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
                queue.children().stream().map(this::queue).toList(),
                queue.containers(),
                books.waitingContainers(),
                books.reservations(),
                rules(queue),
                null);
    }

    private static QueueView.Rules rules(QueueStatus queue) {
        QueueSpec spec = queue.spec();
        Admission admission = spec.admission();
        Optional<Share> share = Optional.ofNullable(spec.share(QueueSpec.DEFAULT_PARTITION));
        Optional<UserLimit> users = Optional.ofNullable(spec.userLimit());
        return new QueueView.Rules(
                spec.isLeaf(),
                queue.madeOnDemand(),
                admission.open().value(),
                spec.ordering().name(),
                share.map(Share::weight).filter(weight -> weight >= 0).orElse(null),
                spec.priority(),
                spec.shares().keySet().stream()
                        .filter(label -> !label.isEmpty())
                        .toList(),
                spec.defaultPartition(),
                limit(admission.maxApplications()),
                limit(admission.maxRunning()),
                share.map(each -> each.mastersFraction().value())
                        .filter(fraction -> fraction >= 0)
                        .orElse(null),
                users.map(limit -> limit.minimumFraction().value()).orElse(null),
                users.map(limit -> limit.factor().value())
                        .filter(factor -> factor >= 0)
                        .orElse(null),
                admission.defaultPriority(),
                seconds(admission.defaultLifetime()),
                seconds(admission.maxLifetime()),
                spec.preemption().preemptable(),
                queue.preemptionIsOn(),
                spec.preemption().withinQueue());
    }

    private static @Nullable Integer limit(Governed<Integer> limit) {
        return limit.value() == Integer.MAX_VALUE ? null : limit.value();
    }

    private static @Nullable Long seconds(@Nullable Duration time) {
        return time == null ? null : time.toSeconds();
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

    /** An operator's size in the core's units, with {@code others} for the types that it does not name. */
    Resources amount(Size size, Resources others) {
        Map<String, Double> given = new HashMap<>(Map.of(
                types.get(Resources.MEMORY).name(),
                (double) size.memoryMb(),
                types.get(Resources.CORES).name(),
                size.cores()));
        size.others().forEach((name, amount) -> given.put(name, (double) amount));
        given.forEach((name, amount) -> {
            if (types.indexOf(name) < 0 || !(amount >= 0 && amount <= Integer.MAX_VALUE)) {
                throw new ApiException(
                        ApiException.Code.BAD_REQUEST,
                        "%s must be one of this cluster's resource types, with an amount from 0 to %d"
                                .formatted(name, Integer.MAX_VALUE));
            }
        });
        return Resources.generate(
                types.count(),
                type -> Optional.ofNullable(given.get(types.get(type).name()))
                        .map(amount -> Math.round(amount * types.get(type).scale()))
                        .orElse(others.get(type)));
    }
}
