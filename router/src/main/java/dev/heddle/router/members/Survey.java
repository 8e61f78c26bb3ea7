package dev.heddle.router.members;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.heddle.cluster.routing.Soonest;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.wire.LabelStatistics;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueConfigurationsMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStatisticsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetQueueInfoRequestProto;
import org.jspecify.annotations.Nullable;

/** A member's queues at one moment, read through YARN's own protocol so that a stock member gives them too. */
public final class Survey {
    /** Asks for the whole tree, without its applications. */
    public static final GetQueueInfoRequestProto ALL_QUEUES = GetQueueInfoRequestProto.newBuilder()
            .setQueueName("root")
            .setIncludeChildQueues(true)
            .setRecursive(true)
            .setIncludeApplications(false)
            .build();

    static final Survey NONE = new Survey(QueueInfoProto.getDefaultInstance());

    /**
     * A queue, in each of the partitions whose figures the member gives.
     *
     * @param label where its applications run if they name none
     * @param rooms by label. There is one for the nodes with none.
     */
    private record Queue(boolean isOpen, String label, Map<String, Soonest.Room> rooms) {
        Soonest.Room room(String named) {
            return rooms.getOrDefault(named.isEmpty() ? label : named, requireNonNull(rooms.get("")));
        }
    }

    private final Map<String, Queue> byName = new HashMap<>();
    private final Set<String> labels;
    private final boolean countsCores;
    private final Queue whole;

    Survey(QueueInfoProto root) {
        QueueStatisticsProto totals = root.getQueueStatistics();
        // Where only memory is scheduled, more cores are granted than there are.
        countsCores = totals.getAvailableVCores() >= 0
                && (root.getMaxResourceVCore() == 0 || totals.getAllocatedVCores() <= root.getMaxResourceVCore());
        whole = add(root, "root", Map.of());
        labels = root.getQueueConfigurationsMapList().stream()
                .map(QueueConfigurationsMapProto::getPartitionName)
                .collect(toSet());
    }

    /** A queue has no figures for a label that it has never used, and is judged there by its parent's. */
    private Queue add(QueueInfoProto queue, String path, Map<String, Soonest.Room> parents) {
        Map<String, Soonest.Room> rooms = new HashMap<>(parents);
        rooms.put(
                "",
                room(
                        queue.getQueueStatistics(),
                        size(queue.getSteadyFairShareMemory(), queue.getSteadyFairShareVCore()),
                        parents.get("")));
        for (QueueConfigurationsMapProto label : queue.getQueueConfigurationsMapList()) {
            String name = label.getPartitionName();
            ResourceProto guarantee = label.getQueueConfigurations().getEffectiveMinCapacity();
            LabelStatistics.in(label)
                    .ifPresent(books -> rooms.put(
                            name,
                            room(books, size(guarantee.getMemory(), guarantee.getVirtualCores()), parents.get(name))));
        }
        Queue entry =
                new Queue(queue.getState() == QueueStateProto.Q_RUNNING, queue.getDefaultNodeLabelExpression(), rooms);
        byName.put(path, entry);
        byName.putIfAbsent(lastPart(path), entry);
        queue.getChildQueuesList().forEach(child -> add(child, path + "." + lastPart(child.getQueueName()), rooms));
        return entry;
    }

    /** {@code share} is what the queue would have in a busy cluster. */
    private Soonest.Room room(QueueStatisticsProto books, Resources share, Soonest.@Nullable Room parent) {
        Resources available = size(books.getAvailableMemoryMB(), books.getAvailableVCores());
        Resources headroom = parent == null ? available : available.min(parent.headroom());
        Resources capacity = headroom.plus(size(books.getAllocatedMemoryMB(), books.getAllocatedVCores()))
                .max(share);
        return new Soonest.Room(
                headroom,
                size(books.getPendingMemoryMB(), books.getPendingVCores()),
                countsCores ? capacity : capacity.with(Resources.CORES, 0));
    }

    /** Stock's Fair scheduler names a queue by its path, and the others by the last part of that. */
    public static String lastPart(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    private static Resources size(long memoryMib, long cores) {
        return Resources.ofMibAndCores(Math.max(0, memoryMib), Math.max(0, cores));
    }

    /** The member's own placement rules choose for an application that names no queue, so any member has one for it. */
    boolean hasQueue(String name) {
        return queue(name).map(Queue::isOpen).orElse(name.isEmpty() || name.equals("default"));
    }

    boolean hasLabel(String label) {
        return label.isEmpty() || labels.contains(label);
    }

    Soonest.Room room(String name, String label) {
        return queue(name.isEmpty() ? "default" : name).orElse(whole).room(label);
    }

    /** The memory of its nodes that have no label. */
    public long memoryMib() {
        return requireNonNull(whole.rooms().get("")).capacity().memoryMib();
    }

    private Optional<Queue> queue(String name) {
        return Optional.ofNullable(byName.getOrDefault("root." + name, byName.get(name)));
    }
}
