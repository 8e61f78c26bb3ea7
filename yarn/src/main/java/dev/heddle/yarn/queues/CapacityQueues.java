package dev.heddle.yarn.queues;

import static dev.heddle.yarn.queues.CapacityScope.FLEXIBLE;

import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.QueueSpec.OnDemand;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.yarn.config.Spelling;
import dev.heddle.yarn.queues.CapacityScope.Origin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Builds the queue tree of a Capacity file, with its templates, defaults and inheritance resolved. */
final class CapacityQueues {
    private static final String MANAGED = "auto-create-child-queue.";
    private static final String ORDERING = "ordering-policy";
    private static final String BY_PRIORITY = "priority-utilization";
    private static final List<String> QUEUE_POLICIES = List.of("utilization", BY_PRIORITY);
    private static final List<String> APPLICATION_POLICIES =
            List.of("fifo", "fair", "fifo-with-partitions", "fifo-for-pending-apps");
    private static final int DEFAULT_MAX_CHILDREN = 1000;

    private final Keys keys;
    private final Ordering amongQueues;
    private final CapacityAdmission admission;
    private final QueueNames names;
    private final boolean strict;
    private final Duration preemptAfter;
    private final boolean preemptWithin;

    /**
     * A queue without its children, and what else they inherit from it.
     *
     * @param ofCluster by label, its guarantee as a fraction of the partition; nothing unless percentages alone fix it
     */
    private record Ancestor(
            QueueSpec spec,
            SortedSet<String> labels,
            Optional<Map<String, Double>> ofCluster,
            Map<String, Field> userWeights,
            boolean byPriority) {}

    CapacityQueues(Keys keys, Tuning tuning) {
        this.keys = keys;
        this.amongQueues = tuning.memoryOnly() ? Ordering.FAIR : Ordering.DRF;
        this.admission = new CapacityAdmission(keys, tuning.sizing().maximum());
        this.names = new QueueNames(keys.problems());
        this.strict = keys.flag(CapacityFile.PREFIX + "legacy-queue-mode.enabled", true);
        this.preemptAfter = keys.millis(CapacityFile.PREEMPTION + "monitoring_interval", Duration.ofSeconds(3));
        this.preemptWithin = keys.flag(CapacityFile.PREEMPTION + "intra-queue-preemption.enabled", false);
    }

    QueueSpec root() {
        QueueSpec above = QueueSpec.named("")
                .withLimits(Admission.OPEN, null, Care.DEFAULT.preemption(null, null, 0, preemptWithin, true));
        SortedSet<String> everyLabel = new TreeSet<>(Set.of(QueueSpec.ANY_PARTITION));
        return queue(
                CapacityScope.declared(keys, QueueNames.ROOT),
                new Ancestor(above, everyLabel, Optional.of(Map.of(QueueSpec.ANY_PARTITION, 1.0)), Map.of(), false));
    }

    static boolean makesQueues(CapacityScope queue) {
        boolean flexible = queue.flag(FLEXIBLE + "enabled", false);
        return queue.flag(MANAGED + "enabled", false) || flexible;
    }

    private QueueSpec queue(CapacityScope queue, Ancestor parent) {
        Optional<Field> list = queue.find("queues");
        List<CapacityScope> children =
                list.map(field -> childrenOf(queue, field)).orElse(List.of());
        boolean makesQueues = makesQueues(queue);
        if (queue.isRoot() && children.isEmpty() && !makesQueues) {
            list.ifPresent(
                    field -> field.error("root needs at least one queue. List their names, such as \"default\"."));
        }
        Ancestor self = alone(queue, !queue.isRoot() && children.isEmpty() && !makesQueues, parent);
        if (!children.isEmpty()) {
            list.ifPresent(field -> new CapacitySums(queue, children, field).check(strict));
        }
        return self.spec()
                .withPlace(
                        self.spec().name(),
                        children.stream().map(child -> queue(child, self)).toList(),
                        makesQueues ? onDemand(queue, self) : null);
    }

    private List<CapacityScope> childrenOf(CapacityScope queue, Field list) {
        List<CapacityScope> children = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (String name : Spelling.items(list.text())) {
            if (!seen.add(name)) {
                list.warning(name + " is listed twice, and counts once. Remove one.");
            } else if (names.admit(queue.path(), name, list.location())) {
                children.add(CapacityScope.declared(keys, queue.path() + "." + name));
            }
        }
        return children;
    }

    private OnDemand onDemand(CapacityScope queue, Ancestor self) {
        int levels = QueueNames.levelsBelow(queue.path());
        if (queue.flag(MANAGED + "enabled", false)) {
            return new OnDemand(
                    alone(queue.managedTemplate(), true, self).spec(),
                    null,
                    Math.min(1, levels),
                    maxChildren(queue, MANAGED));
        }
        int depth = queue.findOrGlobal(FLEXIBLE + "maximum-queue-depth")
                .flatMap(Field::integer)
                .map(stated -> Math.max(0, stated))
                .orElse(2);
        return flexible(queue, self, Math.min(depth, levels), depth);
    }

    private OnDemand flexible(CapacityScope queue, Ancestor self, int levels, int wildcards) {
        QueueSpec between = null;
        if (levels > 1) {
            CapacityScope template = queue.flexibleTemplate("parent", wildcards);
            Ancestor made = alone(template, false, self);
            between = made.spec()
                    .withPlace(made.spec().name(), List.of(), flexible(template, made, levels - 1, wildcards));
        }
        return new OnDemand(
                alone(queue.flexibleTemplate("leaf", wildcards), true, self).spec(),
                between,
                levels,
                maxChildren(queue, FLEXIBLE));
    }

    private static Governed<Integer> maxChildren(CapacityScope queue, String scheme) {
        String ending = scheme + "max-queues";
        return queue.find(ending).flatMap(Field::limit).orElse(new Governed<>(DEFAULT_MAX_CHILDREN, queue.key(ending)));
    }

    private Ancestor alone(CapacityScope queue, boolean isLeaf, Ancestor parent) {
        SortedSet<String> labels = CapacityShares.accessible(queue, parent.labels());
        Map<String, Share> shares = CapacityShares.read(queue, labels, isLeaf);
        Optional<Map<String, Double>> ofCluster = queue.origin() == Origin.DECLARED
                ? parent.ofCluster().flatMap(parents -> ofCluster(shares, parents))
                : Optional.empty();
        Map<String, Field> userWeights = CapacityAdmission.userWeights(queue, parent.userWeights());
        Care care = Care.of(parent.spec()).overriddenBy(Care.CAPACITY, queue::find);
        QueueSpec spec = new QueueSpec(
                QueueNames.lastOf(queue.path()),
                shares,
                defaultPartition(queue, labels, isLeaf, parent),
                isLeaf ? amongApplications(queue) : amongQueues,
                priority(queue, parent),
                care.spread(),
                care.rightSize(),
                admission.read(
                        queue,
                        isLeaf,
                        parent.spec().admission(),
                        ofCluster.flatMap(byLabel -> byLabel.values().stream().max(Double::compare))),
                isLeaf ? CapacityAdmission.userLimit(queue, userWeights) : null,
                preemption(queue, care, parent.spec().preemption()),
                List.of(),
                null);
        return new Ancestor(spec, labels, ofCluster, userWeights, !isLeaf && byPriority(queue, parent.byPriority()));
    }

    private static Optional<Map<String, Double>> ofCluster(Map<String, Share> shares, Map<String, Double> parents) {
        double unnamed = parents.getOrDefault(QueueSpec.ANY_PARTITION, 0.0);
        Map<String, Double> fractions = new HashMap<>();
        shares.forEach((label, share) -> CapacityShares.fractionOf(share.guarantee())
                .ifPresent(fraction -> fractions.put(label, fraction * parents.getOrDefault(label, unnamed))));
        return fractions.size() == shares.size() ? Optional.of(fractions) : Optional.empty();
    }

    private static String defaultPartition(
            CapacityScope queue, SortedSet<String> labels, boolean isLeaf, Ancestor parent) {
        Optional<Field> field = queue.find("default-node-label-expression");
        if (field.isEmpty()) {
            return labels.containsAll(parent.labels()) ? parent.spec().defaultPartition() : QueueSpec.DEFAULT_PARTITION;
        }
        String label = field.get().text();
        if (isLeaf && !CapacityShares.allows(labels, label)) {
            field.get().error("the queue cannot use this label. Add it to " + queue.key(CapacityScope.LABELS) + ".");
        }
        return label;
    }

    private static Ordering amongApplications(CapacityScope leaf) {
        Optional<String> policy = leaf.find(ORDERING)
                .flatMap(field -> policy(
                        field,
                        APPLICATION_POLICIES,
                        QUEUE_POLICIES,
                        "this orders queues, but %s is a leaf. Write fifo or fair.".formatted(leaf.path())));
        return policy.filter("fair"::equals).isPresent() ? Ordering.FAIR : Ordering.FIFO;
    }

    private static boolean byPriority(CapacityScope parent, boolean inherited) {
        return parent.find(ORDERING)
                .flatMap(field -> policy(
                        field,
                        QUEUE_POLICIES,
                        APPLICATION_POLICIES,
                        "this orders applications, but %s is a parent. Move the key to its leaves, or write utilization or priority-utilization."
                                .formatted(parent.path())))
                .map(BY_PRIORITY::equals)
                .orElse(inherited);
    }

    private static Optional<String> policy(
            Field field, List<String> allowed, List<String> misplaced, String whyMisplaced) {
        if (misplaced.contains(field.text())) {
            return field.refuse(whyMisplaced);
        }
        if (!field.text().contains(".")) {
            Optional<String> policy = field.oneOf(allowed);
            policy.filter(name -> name.startsWith("fifo-"))
                    .ifPresent(name -> field.warning("Heddle uses plain fifo. Write that."));
            return policy;
        }
        return switch (QueueNames.lastOf(field.text())) {
            case "FairOrderingPolicy" -> Optional.of("fair");
            case "FifoOrderingPolicy" -> Optional.of("fifo");
            default -> {
                field.warning("ignored, since Heddle does not load policy classes. Write one of: "
                        + String.join(", ", allowed.subList(0, 2)) + ".");
                yield Optional.empty();
            }
        };
    }

    private static int priority(CapacityScope queue, Ancestor parent) {
        Optional<Field> field = queue.find("priority");
        int priority = field.flatMap(Field::integer).orElse(0);
        if (priority != 0 && !parent.byPriority()) {
            field.ifPresent(it -> it.warning(
                    "ignored, as in stock YARN, until the parent's ordering-policy is " + BY_PRIORITY + ". Set that."));
            return 0;
        }
        return priority;
    }

    private Preemption preemption(CapacityScope queue, Care care, Preemption parent) {
        boolean preemptable = !queue.flag("disable_preemption", !parent.preemptable());
        boolean within =
                !queue.flag("intra-queue-preemption.disable_preemption", !parent.withinQueue()) && preemptWithin;
        Duration fairShareTimeout = within ? preemptAfter : null;
        return care.preemption(
                preemptAfter, fairShareTimeout, Preemption.NEVER_TAKES.fairShareThreshold(), within, preemptable);
    }
}
