package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.QueueSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue's place in the tree, and its applications. Its books, one for each partition, are {@link Account}s. */
final class Queue {
    final String path;
    final @Nullable Queue parent;
    final Map<String, Queue> children = new LinkedHashMap<>();

    /** In a leaf, those that have been admitted. */
    final Set<Applicant> admitted = new LinkedHashSet<>();

    /** In a leaf, those that have not, in the order of their turn. */
    final NavigableSet<Applicant> waiting = new TreeSet<>(Applicant.BY_TURN);

    final Map<String, Integer> runningByUser = new HashMap<>();

    /** The partitions in which it, or a queue below it, has applications. */
    final Set<String> labelsInUse = new HashSet<>();

    final Spell waitingSpell = new Spell();

    QueueSpec spec;
    boolean madeOnDemand;

    /** In the whole subtree. */
    int applications;

    int running;

    /** When an application last came or went, or a container of one was granted or ended. */
    long lastActivityAt;

    Queue(QueueSpec spec, @Nullable Queue parent, boolean madeOnDemand) {
        this.spec = spec;
        this.parent = parent;
        this.madeOnDemand = madeOnDemand;
        path = parent == null ? spec.name() : parent.path + "." + spec.name();
    }

    /** This queue, then those above it. */
    List<Queue> lineage() {
        List<Queue> lineage = new ArrayList<>();
        for (Queue queue = this; queue != null; queue = queue.parent) {
            lineage.add(queue);
        }
        return lineage;
    }

    /** This queue, then those below it. */
    Stream<Queue> subtree() {
        return Stream.concat(Stream.of(this), children.values().stream().flatMap(Queue::subtree));
    }
}
