package dev.heddle.scheduler.queue;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One queue and those below it.
 *
 * @param name the last part of its path
 * @param shares by partition. The default partition is {@code ""}; {@link #ANY_PARTITION} stands for every label not
 *     named. The queue cannot use a partition for which it has no share.
 * @param defaultPartition for asks that name none
 * @param priority among siblings on the same side of their guarantees, the highest goes first
 * @param spread whether its containers go to the emptiest nodes instead of being packed
 * @param rightSize whether its containers are charged what they are estimated to need
 * @param onDemand how queues are made below it; null if they are not. A queue with this or with children is a parent.
 */
public record QueueSpec(
        String name,
        Map<String, Share> shares,
        String defaultPartition,
        Ordering ordering,
        int priority,
        boolean spread,
        boolean rightSize,
        Admission admission,
        @Nullable UserLimit userLimit,
        Preemption preemption,
        List<QueueSpec> children,
        @Nullable OnDemand onDemand) {
    public static final String DEFAULT_PARTITION = "";
    public static final String ANY_PARTITION = "*";

    /**
     * Templates, whose names are ignored, for queues that are made when an application is placed in them.
     *
     * @param parent for the queues between; one with no {@code onDemand} of its own inherits this. Null to make leaves only.
     * @param depth how many levels may be made below this queue
     * @param maxChildren how many children this queue may have
     */
    public record OnDemand(QueueSpec leaf, @Nullable QueueSpec parent, int depth, Governed<Integer> maxChildren) {}

    public QueueSpec {
        shares = Collections.unmodifiableSortedMap(new TreeMap<>(shares));
        children = List.copyOf(children);
    }

    /** A queue with no limits, an equal share of every partition and DRF ordering. */
    public static QueueSpec named(String name, QueueSpec... children) {
        return new QueueSpec(
                name,
                Map.of(DEFAULT_PARTITION, Share.EQUAL, ANY_PARTITION, Share.EQUAL),
                DEFAULT_PARTITION,
                Ordering.DRF,
                0,
                false,
                false,
                Admission.OPEN,
                null,
                Preemption.NEVER_TAKES,
                List.of(children),
                null);
    }

    public boolean isLeaf() {
        return children.isEmpty() && onDemand == null;
    }

    public @Nullable Share share(String partition) {
        Share share = shares.get(partition);
        return share != null || partition.isEmpty() ? share : shares.get(ANY_PARTITION);
    }

    public QueueSpec withShare(String partition, Share share) {
        Map<String, Share> changed = new TreeMap<>(shares);
        changed.put(partition, share);
        return new QueueSpec(
                name,
                changed,
                defaultPartition,
                ordering,
                priority,
                spread,
                rightSize,
                admission,
                userLimit,
                preemption,
                children,
                onDemand);
    }

    public QueueSpec withLimits(Admission newAdmission, @Nullable UserLimit newUserLimit, Preemption newPreemption) {
        return new QueueSpec(
                name,
                shares,
                defaultPartition,
                ordering,
                priority,
                spread,
                rightSize,
                newAdmission,
                newUserLimit,
                newPreemption,
                children,
                onDemand);
    }

    public QueueSpec withPlace(String newName, List<QueueSpec> newChildren, @Nullable OnDemand newOnDemand) {
        return new QueueSpec(
                newName,
                shares,
                defaultPartition,
                ordering,
                priority,
                spread,
                rightSize,
                admission,
                userLimit,
                preemption,
                newChildren,
                newOnDemand);
    }
}
