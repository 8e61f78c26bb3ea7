package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.reason.RefusedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queues that exist now: those of the plan, and those made on demand. */
final class QueueTree {
    /** How long a queue that was made on demand outlives its last application. */
    private static final long IDLE_MILLIS = Duration.ofMinutes(5).toMillis();

    private static final Pattern NAME = Pattern.compile("[^\\s.\\p{Cntrl}]{1,255}");

    final Queue root;
    private final Conditions conditions;
    private final Consumer<Queue> onRemoval;
    private final Map<String, Queue> byPath = new HashMap<>();
    private final Map<String, List<Queue>> byName = new HashMap<>();

    QueueTree(Conditions conditions, Consumer<Queue> onRemoval) {
        this.conditions = conditions;
        this.onRemoval = onRemoval;
        root = add(conditions.plan.root(), null, false);
        adopt(root, conditions.plan.root(), Set.of());
    }

    /** The full path that a name stands for, whether or not the queue exists. */
    String fullPath(String name) {
        if (name.equals(root.path) || name.startsWith(root.path + ".")) {
            return name;
        }
        int dot = name.indexOf('.');
        List<Queue> named = byName.getOrDefault(dot < 0 ? name : name.substring(0, dot), List.of());
        return conditions.plan.shortNames() && named.size() == 1
                ? named.get(0).path + (dot < 0 ? "" : name.substring(dot))
                : root.path + "." + name;
    }

    @Nullable
    Queue find(String name) {
        return byPath.get(fullPath(name));
    }

    /** Says why {@code name} is not a leaf to which an application can go, and what there is instead. */
    String whyNot(String name) {
        Queue queue = find(name);
        List<Queue> namesakes = byName.getOrDefault(name, List.of());
        if (queue == null && namesakes.size() > 1) {
            return "More than one queue is named %s. Give the full path: %s.".formatted(name, some(namesakes.stream()));
        }
        String leaves = some((queue == null ? root : queue).subtree().filter(each -> each.spec.isLeaf()));
        return queue == null
                ? "There is no queue %s. Choose one of: %s.".formatted(name, leaves)
                : "Queue %s is a parent, and takes no applications itself. Choose one of: %s."
                        .formatted(queue.path, leaves);
    }

    /** The leaf of this name, made if it is missing, {@code create} is set and its parents allow it. */
    @Nullable
    Queue leaf(String name, boolean create) {
        String path = fullPath(name);
        Queue found = byPath.get(path);
        if (found != null || !create) {
            return found != null && found.spec.isLeaf() ? found : null;
        }
        List<String> names = List.of(path.split("\\.", -1));
        if (names.size() > QueuePlan.MAX_DEPTH || !names.stream().allMatch(NAME.asMatchPredicate())) {
            return null;
        }
        Queue parent = root;
        int depth = 1;
        for (Queue child = root.children.get(names.get(depth));
                child != null;
                child = parent.children.get(names.get(depth))) {
            parent = child;
            depth++;
        }
        return make(parent, names.subList(depth, names.size()));
    }

    /** Refuses a plan that would leave applications without their queue. */
    void check(QueueSpec newRoot, Set<Queue> busy) {
        check(root, newRoot, busy);
    }

    /** Applications are out of their queues meanwhile, so it must be told which are {@code busy}. */
    void replace(QueueSpec newRoot, Set<Queue> busy) {
        adopt(root, newRoot, busy);
    }

    /** Removes the queue, and those above it, as far as they were made on demand and are unused. */
    void removeIfUnused(Queue leaf) {
        for (Queue queue : leaf.lineage()) {
            if (queue.madeOnDemand && queue.applications == 0 && queue.children.isEmpty()) {
                remove(queue);
            }
        }
    }

    void removeIdle() {
        root.subtree()
                .filter(queue -> queue.madeOnDemand
                        && queue.children.isEmpty()
                        && conditions.now - queue.lastActivityAt > IDLE_MILLIS)
                .toList()
                .forEach(this::removeIfUnused);
    }

    private @Nullable Queue make(Queue under, List<String> names) {
        List<QueueSpec> specs = new ArrayList<>();
        QueueSpec above = under.spec;
        for (String name : names) {
            above = fromTemplate(above, name, specs.size() == names.size() - 1);
            if (above == null) {
                return null;
            }
            specs.add(above);
        }
        Governed<Integer> maxChildren =
                Objects.requireNonNull(under.spec.onDemand()).maxChildren();
        if (under.children.size() >= maxChildren.value()) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "Queue %s already has its limit of %d queues. Raise %s."
                            .formatted(under.path, maxChildren.value(), maxChildren.setting()));
        }
        if (byPath.size() + specs.size() > QueuePlan.MAX_QUEUES) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "The cluster already has its limit of %d queues. Use one of them.".formatted(QueuePlan.MAX_QUEUES));
        }
        Queue queue = under;
        for (QueueSpec spec : specs) {
            queue = add(spec, queue, true);
        }
        return queue;
    }

    private static @Nullable QueueSpec fromTemplate(QueueSpec parent, String name, boolean leaf) {
        QueueSpec.OnDemand rule = parent.onDemand();
        if (rule == null) {
            return null;
        }
        if (leaf) {
            return rule.leaf().withPlace(name, List.of(), null);
        }
        QueueSpec template = rule.parent();
        if (template == null || rule.depth() < 2) {
            return null;
        }
        return template.withPlace(
                name,
                List.of(),
                template.onDemand() != null
                        ? template.onDemand()
                        : new QueueSpec.OnDemand(rule.leaf(), template, rule.depth() - 1, rule.maxChildren()));
    }

    /** What becomes of each child: the plan's queue of its name, or else the template, if it was made on demand or is busy. */
    private static Map<String, QueueSpec> successors(Queue queue, QueueSpec spec, Set<Queue> busy) {
        Map<String, QueueSpec> successors = new LinkedHashMap<>();
        spec.children().forEach(child -> successors.put(child.name(), child));
        queue.children.forEach((name, child) -> {
            if (child.madeOnDemand || busy.contains(child)) {
                successors.computeIfAbsent(name, key -> fromTemplate(spec, name, child.spec.isLeaf()));
            }
        });
        return successors;
    }

    private static void check(Queue queue, QueueSpec spec, Set<Queue> busy) {
        Map<String, QueueSpec> successors = successors(queue, spec, busy);
        queue.children.forEach((name, child) -> {
            QueueSpec successor = successors.get(name);
            if (busy.contains(child)) {
                if (successor == null || successor.isLeaf() != child.spec.isLeaf()) {
                    throw new RefusedException(
                            RefusedException.Code.CONFLICT,
                            "Queue %s has %d application(s), so it cannot be %s. Stop it and let them end, or move them, first. The queues are unchanged."
                                    .formatted(
                                            child.path,
                                            child.applications,
                                            successor == null
                                                    ? "removed"
                                                    : "turned into a " + (successor.isLeaf() ? "leaf" : "parent")));
                }
                check(child, successor, busy);
            }
        });
    }

    private void adopt(Queue queue, QueueSpec spec, Set<Queue> busy) {
        Map<String, QueueSpec> successors = successors(queue, spec, busy);
        Set<String> configured = spec.children().stream().map(QueueSpec::name).collect(Collectors.toSet());
        queue.spec = spec;
        for (Queue child : List.copyOf(queue.children.values())) {
            if (!successors.containsKey(child.spec.name())) {
                remove(child);
            }
        }
        successors.forEach((name, successor) -> {
            Queue child = queue.children.get(name);
            child = child != null ? child : add(successor, queue, false);
            child.madeOnDemand = !configured.contains(name);
            adopt(child, successor, busy);
        });
    }

    private Queue add(QueueSpec spec, @Nullable Queue parent, boolean madeOnDemand) {
        Queue queue = new Queue(spec, parent, madeOnDemand);
        queue.lastActivityAt = conditions.now;
        if (parent != null) {
            parent.children.put(spec.name(), queue);
        }
        byPath.put(queue.path, queue);
        byName.computeIfAbsent(spec.name(), name -> new ArrayList<>()).add(queue);
        return queue;
    }

    private void remove(Queue queue) {
        List.copyOf(queue.children.values()).forEach(this::remove);
        Objects.requireNonNull(queue.parent).children.remove(queue.spec.name());
        byPath.remove(queue.path);
        byName.computeIfPresent(
                queue.spec.name(), (name, named) -> named.remove(queue) && named.isEmpty() ? null : named);
        onRemoval.accept(queue);
    }

    private static String some(Stream<Queue> queues) {
        List<String> paths = queues.limit(11).map(queue -> queue.path).toList();
        return paths.isEmpty()
                ? "(none exists yet)"
                : String.join(", ", paths.subList(0, Math.min(10, paths.size()))) + (paths.size() > 10 ? ", ..." : "");
    }
}
