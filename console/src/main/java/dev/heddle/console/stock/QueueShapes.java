package dev.heddle.console.stock;

import static java.util.stream.Collectors.groupingBy;

import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Management;
import dev.heddle.api.Page;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queue tree in the shape of whichever stock scheduler the site has configured, for one request.
 *
 * @param applications the live ones, by queue
 */
record QueueShapes(
        boolean fair,
        QueueView root,
        Map<String, List<ApplicationView>> applications,
        Size largestContainer,
        Amounts amounts) {
    private static final List<String> NOT_ON_THE_ROOT = List.of(
            "absoluteCapacity",
            "absoluteMaxCapacity",
            "absoluteUsedCapacity",
            "numApplications",
            "state",
            "resourcesUsed",
            "nodeLabels",
            "allocatedContainers",
            "reservedContainers",
            "pendingContainers",
            "resources",
            "minEffectiveCapacity",
            "maxEffectiveCapacity");

    static QueueShapes of(Management cluster) {
        return new QueueShapes(
                cluster.hasFairQueues(),
                cluster.queues(),
                Page.<ApplicationView>collect(page -> cluster.applications(ApplicationFilter.LIVE, page)).stream()
                        .collect(groupingBy(ApplicationView::queue)),
                cluster.vitals().largestContainer(),
                new Amounts(cluster.software().units()));
    }

    Doc scheduler() {
        return fair
                ? Doc.ofType("fairScheduler").with("rootQueue", fairQueue(root))
                : capacityQueue(Doc.ofType("capacityScheduler"), root, root).without(NOT_ON_THE_ROOT);
    }

    private Doc fairQueue(QueueView queue) {
        QueueView.Rules rules = queue.rules();
        Doc doc = (rules.leaf() ? Doc.ofType("fairSchedulerLeafQueueInfo") : new Doc())
                .with("maxApps", orUnlimited(rules.maxRunning()))
                .with("minResources", amounts.of(isRoot(queue) ? Size.NONE : queue.guarantee()))
                .with("maxResources", amounts.of(queue.maximum()))
                .with("usedResources", amounts.of(queue.used()))
                .with("amUsedResources", amounts.of(masters(applicationsIn(queue))))
                .with("amMaxResources", amounts.of(rules.leaf() ? mastersLimit(queue) : Size.NONE))
                .with("demandResources", amounts.of(queue.used().plus(queue.asked())))
                .with("steadyFairResources", amounts.of(queue.steadyShare()))
                .with("fairResources", amounts.of(queue.fairShare()))
                .with("clusterResources", amounts.of(root.maximum()))
                .with("reservedResources", amounts.of(queue.reserved()))
                .with("maxContainerAllocation", amounts.of(largestContainer))
                .with("pendingContainers", queue.waitingContainers())
                .with("allocatedContainers", queue.containers())
                .with("reservedContainers", queue.reservations())
                .with("queueName", queue.path())
                .with("schedulingPolicy", rules.ordering().equals("FAIR") ? "fair" : rules.ordering())
                .with("preemptable", rules.preemptable())
                .with(
                        "childQueues",
                        queue.children().isEmpty()
                                ? null
                                : Doc.of("queue", queue.children().stream().map(this::fairQueue)));
        return rules.leaf()
                ? doc.with("numPendingApps", queue.waitingApplications())
                        .with("numActiveApps", queue.runningApplications())
                : doc;
    }

    private Doc capacityQueue(Doc doc, QueueView queue, QueueView parent) {
        QueueView.Rules rules = queue.rules();
        int live = queue.waitingApplications() + queue.runningApplications();
        List<String> labels = Stream.concat(
                        Stream.of(""), queue.labels().stream().map(QueueView.OnLabel::label))
                .toList();
        capacities(doc, queue, parent, "")
                .with("queuePath", queue.path())
                .with("queueName", queue.name())
                .with("numApplications", live)
                .with("maxParallelApps", orUnlimited(rules.maxRunning()))
                .with("state", rules.open() ? "RUNNING" : live > 0 ? "DRAINING" : "STOPPED")
                .with(
                        "queues",
                        rules.leaf()
                                ? null
                                : Doc.of(
                                        "queue",
                                        queue.children().stream()
                                                .map(child -> capacityQueue(
                                                        child.rules().leaf()
                                                                ? Doc.ofType("capacitySchedulerLeafQueueInfo")
                                                                : new Doc(),
                                                        child,
                                                        queue))))
                .with("resourcesUsed", amounts.of(queue.used()))
                .with("nodeLabels", rules.labels())
                .with("allocatedContainers", queue.containers())
                .with("reservedContainers", queue.reservations())
                .with("pendingContainers", queue.waitingContainers())
                .with(
                        "capacities",
                        Doc.of(
                                "queueCapacitiesByPartition",
                                labels.stream()
                                        .map(label -> capacities(Doc.of("partitionName", label), queue, parent, label)
                                                .with("effectiveMinResource", amounts.of(entitlement(queue, label)))
                                                .with(
                                                        "effectiveMaxResource",
                                                        amounts.of(
                                                                queue.on(label).maximum())))))
                .with(
                        "resources",
                        Doc.of(
                                "resourceUsagesByPartition",
                                labels.stream()
                                        .map(queue::on)
                                        .map(books -> Doc.of("partitionName", books.label())
                                                .with("used", amounts.of(books.used()))
                                                .with("reserved", amounts.of(books.reserved()))
                                                .with("pending", amounts.of(books.asked())))))
                .with("minEffectiveCapacity", amounts.of(entitlement(queue, "")))
                .with("maxEffectiveCapacity", amounts.of(queue.maximum()))
                .with("maximumAllocation", amounts.of(largestContainer))
                .with("queuePriority", rules.priority())
                .with(
                        "orderingPolicyInfo",
                        !rules.leaf() ? "utilization" : rules.ordering().equals("FIFO") ? "fifo" : "fair")
                .with("creationMethod", rules.madeOnDemand() ? "dynamicFlexible" : "static")
                .with("queueType", rules.leaf() ? "leaf" : "parent")
                .with("defaultNodeLabelExpression", rules.defaultLabel().isEmpty() ? null : rules.defaultLabel());
        return rules.leaf() ? capacityLeaf(doc, queue) : doc;
    }

    private Doc capacityLeaf(Doc doc, QueueView queue) {
        QueueView.Rules rules = queue.rules();
        return doc.with("numActiveApplications", queue.runningApplications())
                .with("numPendingApplications", queue.waitingApplications())
                .with("numContainers", queue.containers())
                .with("maxApplications", orUnlimited(rules.maxApplications()))
                .with("userLimit", (float) (100 * Objects.requireNonNullElse(rules.minimumUserFraction(), 1.0)))
                .with("userLimitFactor", Objects.requireNonNullElse(rules.userFactor(), -1.0))
                .with(
                        "users",
                        Doc.of(
                                "user",
                                applicationsIn(queue).stream()
                                        .collect(groupingBy(ApplicationView::user, TreeMap::new, Collectors.toList()))
                                        .values()
                                        .stream()
                                        .map(this::user)
                                        .toList()))
                .with("configuredMaxAMResourceLimit", rules.mastersFraction())
                .with("AMResourceLimit", amounts.of(mastersLimit(queue)))
                .with("usedAMResource", amounts.of(masters(applicationsIn(queue))))
                .with("preemptionDisabled", !rules.preemptionIsOn() || !rules.preemptable())
                .with("intraQueuePreemptionDisabled", !rules.preemptionIsOn() || !rules.preemptsWithin())
                .with("defaultPriority", rules.defaultPriority())
                .with("isAutoCreatedLeafQueue", rules.madeOnDemand())
                .with("maxApplicationLifetime", Objects.requireNonNullElse(rules.maxLifetimeSeconds(), -1L))
                .with("defaultApplicationLifetime", Objects.requireNonNullElse(rules.defaultLifetimeSeconds(), -1L));
    }

    private Doc user(List<ApplicationView> own) {
        long active = own.stream()
                .filter(view -> view.containers() > 0 || view.state() == ApplicationView.State.RUNNING)
                .count();
        return Doc.of("username", own.get(0).user())
                .with(
                        "resourcesUsed",
                        amounts.of(own.stream().map(ApplicationView::used).reduce(Size.NONE, Size::plus)))
                .with("numPendingApplications", own.size() - active)
                .with("numActiveApplications", active)
                .with("AMResourceUsed", amounts.of(masters(own)))
                .with("isActive", own.stream().anyMatch(view -> !view.asked().isNone()));
    }

    private Doc capacities(Doc doc, QueueView queue, QueueView parent, String label) {
        Size total = root.on(label).maximum();
        QueueView.OnLabel books = queue.on(label);
        Size own = entitlement(queue, label);
        return doc.with("capacity", Amounts.percent(own, entitlement(parent, label)))
                .with("usedCapacity", Amounts.percent(books.used(), own))
                .with(
                        "maxCapacity",
                        Amounts.percent(books.maximum(), parent.on(label).maximum()))
                .with("absoluteCapacity", Amounts.percent(own, total))
                .with("absoluteMaxCapacity", Amounts.percent(books.maximum(), total))
                .with("absoluteUsedCapacity", Amounts.percent(books.used(), total));
    }

    private Size entitlement(QueueView queue, String label) {
        QueueView.OnLabel books = queue.on(label);
        return isRoot(queue) ? books.maximum() : Amounts.entitlement(books.guarantee(), books.steadyShare());
    }

    private boolean isRoot(QueueView queue) {
        return queue.path().equals(root.path());
    }

    private List<ApplicationView> applicationsIn(QueueView queue) {
        return applications.getOrDefault(queue.path(), List.of());
    }

    /** A fraction of its guarantee or its fair share, whichever is larger. */
    private static Size mastersLimit(QueueView queue) {
        Double fraction = queue.rules().mastersFraction();
        Size base = queue.guarantee().plus(queue.fairShare().less(queue.guarantee()));
        return fraction == null
                ? queue.maximum()
                : new Size(Math.round(fraction * (double) base.memoryMb()), fraction * base.cores(), Map.of());
    }

    private static Size masters(List<ApplicationView> applications) {
        return applications.stream().map(ApplicationShapes::masterSize).reduce(Size.NONE, Size::plus);
    }

    private static int orUnlimited(@Nullable Integer limit) {
        return Objects.requireNonNullElse(limit, Integer.MAX_VALUE);
    }
}
