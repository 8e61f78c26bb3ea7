package dev.heddle.yarn.wire;

import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueConfigurationsMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueConfigurationsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStatisticsProto;
import org.jspecify.annotations.Nullable;

/** Queues as YARN's clients see them. The record has both stock schedulers' fields, and both sets are filled. */
public final class QueueReports {
    private QueueReports() {}

    /** A queue's books in the default partition. */
    public static QueueStatus.Usage books(QueueStatus queue) {
        return queue.usage().stream()
                .filter(usage -> usage.partition().isEmpty())
                .findAny()
                .orElseThrow();
    }

    /** What YARN calls a queue's capacity: its guarantee, or where it has none its share of a busy cluster. */
    static Resources entitlement(QueueStatus.Usage books) {
        return books.guarantee().isNone() ? books.steadyShare() : books.guarantee();
    }

    /**
     * A queue without its children.
     *
     * @param parent null for the root
     * @param applications those in it and below it
     */
    public static QueueInfoProto.Builder report(
            QueueStatus queue, @Nullable QueueStatus parent, List<ApplicationStatus> applications, Sizes sizes) {
        QueueSpec spec = queue.spec();
        QueueStatus.Usage books = books(queue);
        Resources maximum = books.maximum().min(books.total());
        Share share = spec.share(QueueSpec.DEFAULT_PARTITION);
        int maxRunning = spec.admission().maxRunning().value();
        QueueInfoProto.Builder report = QueueInfoProto.newBuilder()
                .setSchedulerType("Heddle")
                .setQueueName(queue.path().substring(queue.path().lastIndexOf('.') + 1))
                .setQueuePath(queue.path())
                .setState(state(queue))
                .setCapacity(
                        parent == null
                                ? 1
                                : fraction(
                                        entitlement(books),
                                        parent.path().contains(".") ? entitlement(books(parent)) : books.total()))
                .setMaximumCapacity(
                        parent == null
                                ? 1
                                : fraction(maximum, books(parent).maximum().min(books.total())))
                .setCurrentCapacity(fraction(books.used(), parent == null ? books.total() : entitlement(books)))
                .setWeight(share == null ? 0 : (float) share.weight())
                .setMaxParallelApps(maxRunning)
                .setMaxRunningApp(maxRunning)
                .setPreemptionDisabled(
                        !queue.preemptionIsOn() || !spec.preemption().preemptable())
                .setIntraQueuePreemptionDisabled(
                        !queue.preemptionIsOn() || !spec.preemption().withinQueue())
                .setMinResourceMemory(Sizes.memoryMib(books.guarantee()))
                .setMinResourceVCore(Sizes.cores(books.guarantee()))
                .setMaxResourceMemory(Sizes.memoryMib(maximum))
                .setMaxResourceVCore(Sizes.cores(maximum))
                .setReservedResourceMemory(Sizes.memoryMib(books.reserved()))
                .setReservedResourceVCore(Sizes.cores(books.reserved()))
                .setSteadyFairShareMemory(Sizes.memoryMib(books.steadyShare()))
                .setSteadyFairShareVCore(Sizes.cores(books.steadyShare()))
                .setQueueStatistics(statistics(queue, maximum.less(books.used()), applications));
        spec.shares().keySet().stream().filter(label -> !label.isEmpty()).forEach(report::addAccessibleNodeLabels);
        queue.usage().forEach(usage -> report.addQueueConfigurationsMap(configuration(usage, sizes)));
        return spec.defaultPartition().isEmpty()
                ? report
                : report.setDefaultNodeLabelExpression(spec.defaultPartition());
    }

    private static QueueStateProto state(QueueStatus queue) {
        if (queue.spec().admission().open().value()) {
            return QueueStateProto.Q_RUNNING;
        }
        return queue.runningApplications() + queue.waitingApplications() > 0
                ? QueueStateProto.Q_DRAINING
                : QueueStateProto.Q_STOPPED;
    }

    private static QueueConfigurationsMapProto configuration(QueueStatus.Usage usage, Sizes sizes) {
        Resources maximum = usage.maximum().min(usage.total());
        QueueConfigurationsMapProto.Builder entry = QueueConfigurationsMapProto.newBuilder()
                .setPartitionName(usage.partition())
                .setQueueConfigurations(QueueConfigurationsProto.newBuilder()
                        .setAbsoluteCapacity(fraction(entitlement(usage), usage.total()))
                        .setAbsoluteMaxCapacity(fraction(maximum, usage.total()))
                        .setEffectiveMinCapacity(sizes.onWire(usage.guarantee()))
                        .setEffectiveMaxCapacity(sizes.onWire(maximum)));
        return (usage.partition().isEmpty() ? entry : LabelStatistics.add(usage, entry)).build();
    }

    private static QueueStatisticsProto statistics(
            QueueStatus queue, Resources available, List<ApplicationStatus> applications) {
        QueueStatus.Usage books = books(queue);
        ToLongFunction<ApplicationState> count = state -> applications.stream()
                .filter(application -> application.state() == state)
                .count();
        return QueueStatisticsProto.newBuilder()
                .setNumAppsSubmitted(applications.size())
                .setNumAppsRunning(count.applyAsLong(ApplicationState.RUNNING))
                .setNumAppsPending(count.applyAsLong(ApplicationState.ACCEPTED))
                .setNumAppsCompleted(count.applyAsLong(ApplicationState.FINISHED))
                .setNumAppsKilled(count.applyAsLong(ApplicationState.KILLED))
                .setNumAppsFailed(count.applyAsLong(ApplicationState.FAILED))
                .setNumActiveUsers(applications.stream()
                        .filter(application -> !application.state().ended())
                        .map(application -> application.stored().submission().user())
                        .distinct()
                        .count())
                .setAvailableMemoryMB(available.memoryMib())
                .setAvailableVCores(Sizes.cores(available))
                .setAllocatedMemoryMB(queue.granted().memoryMib())
                .setAllocatedVCores(Sizes.cores(queue.granted()))
                .setAllocatedContainers(queue.containers())
                .setPendingMemoryMB(books.waiting().memoryMib())
                .setPendingVCores(Sizes.cores(books.waiting()))
                .setPendingContainers(books.waitingContainers())
                .setReservedMemoryMB(books.reserved().memoryMib())
                .setReservedVCores(Sizes.cores(books.reserved()))
                .setReservedContainers(books.reservations())
                .build();
    }

    private static float fraction(Resources part, Resources whole) {
        return (float) part.dominantShareOf(whole);
    }
}
