package dev.heddle.router.members;

import static java.util.stream.Collectors.toSet;

import dev.heddle.cluster.routing.Soonest;
import dev.heddle.scheduler.resource.Resources;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueConfigurationsMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStatisticsProto;

/** A member's queues at one moment, read through YARN's own protocol so that a stock member gives them too. */
public final class Survey {
    static final Survey NONE = new Survey(QueueInfoProto.getDefaultInstance());

    private record Queue(boolean isOpen, Soonest.Room room) {}

    private final Map<String, Queue> byName = new HashMap<>();
    private final Set<String> labels;
    private final Soonest.Room whole;

    Survey(QueueInfoProto root) {
        QueueStatisticsProto totals = root.getQueueStatistics();
        // Where only memory is scheduled, more cores are granted than there are.
        boolean countsCores = totals.getAvailableVCores() >= 0
                && (root.getMaxResourceVCore() == 0 || totals.getAllocatedVCores() <= root.getMaxResourceVCore());
        whole = add(root, "root", Resources.of(Resources.UNLIMITED, Resources.UNLIMITED), countsCores);
        labels = root.getQueueConfigurationsMapList().stream()
                .map(QueueConfigurationsMapProto::getPartitionName)
                .collect(toSet());
    }

    private Soonest.Room add(QueueInfoProto queue, String path, Resources parentsHeadroom, boolean countsCores) {
        QueueStatisticsProto books = queue.getQueueStatistics();
        Resources headroom =
                size(books.getAvailableMemoryMB(), books.getAvailableVCores()).min(parentsHeadroom);
        Resources capacity = headroom.plus(size(books.getAllocatedMemoryMB(), books.getAllocatedVCores()))
                .max(size(queue.getSteadyFairShareMemory(), queue.getSteadyFairShareVCore()));
        Soonest.Room room = new Soonest.Room(
                headroom,
                size(books.getPendingMemoryMB(), books.getPendingVCores()),
                countsCores ? capacity : capacity.with(Resources.CORES, 0));
        Queue entry = new Queue(queue.getState() == QueueStateProto.Q_RUNNING, room);
        byName.put(path, entry);
        byName.putIfAbsent(lastPart(path), entry);
        queue.getChildQueuesList()
                .forEach(child -> add(child, path + "." + lastPart(child.getQueueName()), headroom, countsCores));
        return room;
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

    Soonest.Room room(String name) {
        return queue(name.isEmpty() ? "default" : name).map(Queue::room).orElse(whole);
    }

    /** The memory of its nodes that have no label. */
    public long memoryMib() {
        return whole.capacity().memoryMib();
    }

    private Optional<Queue> queue(String name) {
        return Optional.ofNullable(byName.getOrDefault("root." + name, byName.get(name)));
    }
}
