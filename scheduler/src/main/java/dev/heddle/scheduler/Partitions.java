package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All partitions, and the books of the guests: containers for the default partition that borrow idle room in shared ones. */
final class Partitions {
    final Partition standard;

    /** It has no machines. Its one account orders the borrowers, least borrowed first, with no queue's limits. */
    final Partition guests;

    private final Map<String, Partition> labelled = new TreeMap<>();
    private final Function<String, Partition> factory;
    private List<Partition> all;
    private List<Partition> shared = List.of();

    Partitions(Queue root, Parking parking, Conditions conditions) {
        factory = name -> new Partition(name, root, parking, conditions);
        standard = factory.apply(QueueSpec.DEFAULT_PARTITION);
        guests = new Partition("", new Queue(QueueSpec.named("guests"), null, false), parking, conditions);
        // Any measure will do, since guests are only compared with one another.
        guests.measure = Resources.of(1);
        all = List.of(standard);
    }

    /** The labelled ones first, so that their owners are served before anything is lent. */
    List<Partition> all() {
        return all;
    }

    List<Partition> shared() {
        return shared;
    }

    @Nullable
    Partition find(String name) {
        return name.isEmpty() ? standard : labelled.get(name);
    }

    Partition get(String name) {
        Partition partition = find(name);
        if (partition == null) {
            throw new RefusedException(
                    RefusedException.Code.UNKNOWN_PARTITION,
                    "There is no node label '%s'. Add it with `yarn rmadmin -addToClusterNodeLabels`.".formatted(name));
        }
        return partition;
    }

    void define(Map<String, Boolean> exclusive) {
        for (Partition partition : labelled.values()) {
            if (!exclusive.containsKey(partition.name) && partition.root.seatCount > 0) {
                throw new RefusedException(
                        RefusedException.Code.CONFLICT,
                        "Applications still use the label %s. Remove it when they have ended."
                                .formatted(partition.name));
            }
        }
        labelled.keySet().retainAll(exclusive.keySet());
        new TreeMap<>(exclusive)
                .forEach((name, isExclusive) -> labelled.computeIfAbsent(name, factory).shared = !isExclusive);
        all = Stream.concat(labelled.values().stream(), Stream.of(standard)).toList();
        shared = all.stream().filter(partition -> partition.shared).toList();
    }
}
