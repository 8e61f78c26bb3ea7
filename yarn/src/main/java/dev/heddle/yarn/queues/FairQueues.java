package dev.heddle.yarn.queues;

import static dev.heddle.yarn.queues.QueueNames.ROOT;

import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Amount.Absolute;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.QueueSpec.OnDemand;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.config.Form;
import dev.heddle.yarn.config.XmlElement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds the queue tree of a Fair file, with the file's defaults and each queue's inheritance resolved. */
final class FairQueues {
    private static final double MAX_WEIGHT = 1e9;
    private static final Map<String, String> POLICY_CLASSES =
            Map.of("FairSharePolicy", "fair", "FifoPolicy", "fifo", "DominantResourceFairnessPolicy", "drf");

    private final Elements top;
    private final Keys keys;
    private final Problems problems;
    private final ResourceTypes types;
    private final QueueNames names;
    private final Ordering defaultOrdering;
    private final Optional<Governed<Amount>> defaultMaximum;
    private final Optional<Governed<Integer>> defaultMaxRunning;
    private final double defaultMasters;

    FairQueues(Elements top, Keys keys) {
        this.top = top;
        this.keys = keys;
        this.problems = keys.problems();
        this.types = keys.types();
        this.names = new QueueNames(problems);
        this.defaultOrdering = top.find("defaultQueueSchedulingPolicy")
                .flatMap(FairQueues::defaultOrdering)
                .orElse(Ordering.FAIR);
        this.defaultMaximum = top.find("queueMaxResourcesDefault").flatMap(this::maximum);
        this.defaultMaxRunning = top.find("queueMaxAppsDefault").flatMap(Field::limit);
        this.defaultMasters =
                top.find("queueMaxAMShareDefault").flatMap(FairQueues::masters).orElse(0.5);
    }

    QueueSpec root() {
        List<XmlElement> declared = top.all("queue");
        Optional<XmlElement> root = declared.stream()
                .filter(queue -> Elements.nameOf(queue).equalsIgnoreCase(ROOT))
                .findFirst();
        if (root.isPresent() && declared.size() > 1) {
            XmlElement other = declared.get(declared.indexOf(root.get()) == 0 ? 1 : 0);
            problems.error(other.location(), "this queue stands beside <queue name=\"root\">. Move it inside root.");
        }
        Elements settings = new Elements(
                Elements.QUEUE, " of " + ROOT, root.map(XmlElement::children).orElse(declared), problems);
        root.ifPresent(element -> checkParent(element, ROOT));
        return queue(ROOT, settings, true, aboveRoot());
    }

    /** A parent for root, which hands down the file's defaults just as a real parent hands down its settings. */
    private QueueSpec aboveRoot() {
        Optional<Field> oldTimeout = top.find("fairSharePreemptionTimeout");
        Preemption preemption = Care.DEFAULT.preemption(
                timeout(top.find("defaultMinSharePreemptionTimeout"), null),
                timeout(top.find("defaultFairSharePreemptionTimeout").or(() -> oldTimeout), null),
                top.find("defaultFairSharePreemptionThreshold")
                        .flatMap(field -> field.clamped(0, 1))
                        .orElse(0.5),
                true,
                true);
        return QueueSpec.named("").withLimits(Admission.OPEN, null, preemption);
    }

    private QueueSpec queue(String path, Elements settings, boolean isParent, QueueSpec parent) {
        QueueSpec queue = alone(path, settings, isParent, parent);
        List<QueueSpec> children = new ArrayList<>();
        childrenOf(path, settings).forEach((name, declarations) -> {
            String childPath = path + "." + name;
            List<XmlElement> merged = declarations.stream()
                    .flatMap(each -> each.children().stream())
                    .toList();
            boolean isChildParent = declarations.stream().anyMatch(FairQueues::declaresParent);
            children.add(queue(
                    childPath,
                    new Elements(Elements.QUEUE, " of " + childPath, merged, problems),
                    isChildParent,
                    queue));
        });
        Optional<Field> maxChild = settings.find("maxChildResources");
        if (!isParent) {
            maxChild.ifPresent(field ->
                    field.warning("ignored, since no queue is made below a leaf. Add type=\"parent\" to the queue."));
            return queue;
        }
        return queue.withPlace(queue.name(), children, onDemand(path, queue, maxChild.flatMap(this::maximum)));
    }

    private static boolean declaresParent(XmlElement queue) {
        return queue.child("queue").or(() -> queue.child("pool")).isPresent()
                || queue.attribute("type").filter("parent"::equals).isPresent();
    }

    private void checkParent(XmlElement queue, String path) {
        if (declaresParent(queue)) {
            queue.child("maxAMShare")
                    .ifPresent(share -> problems.error(
                            share.location(),
                            "%s has a <maxAMShare>, but a parent queue has no masters. Move it to the leaves, or use <queueMaxAMShareDefault>."
                                    .formatted(path)));
            queue.child("reservation")
                    .ifPresent(reservation -> problems.error(
                            reservation.location(),
                            "%s has a <reservation>, which a parent queue cannot have. Remove it.".formatted(path)));
        }
    }

    /** As in stock, two declarations of one queue are one queue. */
    private Map<String, List<XmlElement>> childrenOf(String path, Elements settings) {
        Map<String, List<XmlElement>> children = new LinkedHashMap<>();
        for (XmlElement child : settings.all("queue")) {
            String name = Elements.nameOf(child);
            if (children.containsKey(name)) {
                problems.warning(
                        child.location(),
                        "%s.%s is declared again, and the two are merged. Keep one.".formatted(path, name));
            }
            if (names.admit(path, name, child.location())) {
                checkParent(child, path + "." + name);
                children.computeIfAbsent(name, unused -> new ArrayList<>()).add(child);
            }
        }
        return children;
    }

    /** A rule may make queues below any parent. {@code maxChildResources} binds only the first level of them. */
    private OnDemand onDemand(String path, QueueSpec queue, Optional<Governed<Amount>> maxChild) {
        int levels = QueueNames.levelsBelow(path);
        QueueSpec plain = alone(
                path + ".*",
                new Elements(Elements.QUEUE, " of a queue below " + path, List.of(), problems),
                false,
                queue);
        if (maxChild.isEmpty()) {
            return new OnDemand(plain, plain, levels, Admission.ANY_NUMBER);
        }
        QueueSpec capped = plain;
        for (Map.Entry<String, Share> share : plain.shares().entrySet()) {
            capped = capped.withShare(share.getKey(), share.getValue().withMaximum(maxChild.get()));
        }
        OnDemand deeper = new OnDemand(plain, plain, levels - 1, Admission.ANY_NUMBER);
        return new OnDemand(capped, capped.withPlace(capped.name(), List.of(), deeper), levels, Admission.ANY_NUMBER);
    }

    /** A queue without what lies below it. */
    private QueueSpec alone(String path, Elements settings, boolean isParent, QueueSpec parent) {

        Care care = Care.of(parent)
                .overriddenBy(Care.FAIR, name -> settings.find(name).or(() -> stockSpareMasters(name, path)));
        return new QueueSpec(
                QueueNames.lastOf(path),
                shares(path, settings),
                settings.find("defaultPartition").map(Field::text).orElse(parent.defaultPartition()),
                ordering(settings, isParent, path.equals(ROOT) ? Ordering.DRF : parent.ordering()),
                0,
                care.spread(),
                care.rightSize(),
                admission(path, settings, parent.admission()),
                null,
                preemption(settings, care, parent.preemption()),
                List.of(),
                null);
    }

    /** Stock has the opposite switch, among the site's keys. */
    private Optional<Field> stockSpareMasters(String name, String path) {
        if (!name.equals(Care.FAIR.spareMasters())) {
            return Optional.empty();
        }
        String key = FairFile.PREFIX + "am.preemption";
        return keys.find(key + "." + path)
                .or(() -> path.equals(ROOT) ? keys.global(key, Form.FLAG, false) : Optional.empty())
                .map(field -> new Field(field.name(), String.valueOf(!field.flag(true)), field.location(), problems));
    }

    private Map<String, Share> shares(String path, Elements settings) {
        Governed<Amount> maximum =
                defaultMaximum.orElse(new Governed<>(Amount.UNLIMITED, settings.setting("maxResources")));
        Share own = share(
                settings,
                new Share(Amount.NONE, maximum, 1, new Governed<>(defaultMasters, settings.setting("maxAMShare"))));
        // A guarantee is not repeated in every partition, but the limits are, so that no label is a way around them.
        Share elsewhere = own.withGuarantee(Amount.NONE);
        Map<String, Share> shares =
                new HashMap<>(Map.of(QueueSpec.DEFAULT_PARTITION, own, QueueSpec.ANY_PARTITION, elsewhere));
        for (XmlElement partition : settings.all("partition")) {
            String label = Elements.nameOf(partition);
            if (label.isEmpty()) {
                problems.error(
                        partition.location(), "this <partition> of " + path + " has no name. Add name=\"LABEL\".");
            }
            String owner = " of " + path + " in partition " + label;
            shares.put(
                    label, share(new Elements(Elements.PARTITION, owner, partition.children(), problems), elsewhere));
        }
        return shares;
    }

    private Share share(Elements settings, Share fallback) {
        Optional<Field> minimum = settings.find("minResources");
        Amount guarantee = minimum.flatMap(field -> ResourceText.fair(field, types, Amount.NONE.others()))
                .orElse(Amount.NONE);
        Governed<Amount> maximum =
                settings.find("maxResources").flatMap(this::maximum).orElse(fallback.maximum());
        return new Share(
                guarantee,
                minimum.map(field -> raisedTo(guarantee, maximum, field)).orElse(maximum),
                settings.find("weight")
                        .flatMap(field -> field.clamped(0, MAX_WEIGHT))
                        .orElse(fallback.weight()),
                settings.find("maxAMShare")
                        .flatMap(field -> masters(field).map(field::governs))
                        .orElse(fallback.mastersFraction()));
    }

    private Governed<Amount> raisedTo(Amount guarantee, Governed<Amount> maximum, Field minimum) {
        Map<Integer, Amount.Part> parts = new HashMap<>(maximum.value().byType());
        for (int type = 0; type < types.count(); type++) {
            if (guarantee.part(type) instanceof Absolute least
                    && maximum.value().part(type) instanceof Absolute most
                    && least.amount() > most.amount()) {
                minimum.warning(
                        "above " + maximum.setting() + ", which is raised to match. Lower the one or raise the other.");
                parts.put(type, least);
            }
        }
        return new Governed<>(new Amount(parts, maximum.value().others()), maximum.setting());
    }

    private Optional<Governed<Amount>> maximum(Field field) {
        return ResourceText.fair(field, types, Amount.UNLIMITED.others()).map(field::governs);
    }

    private static Optional<Double> masters(Field field) {
        return field.decimal().flatMap(value -> value < 0 ? Optional.of(-1.0) : field.clamped(0, 1));
    }

    private Ordering ordering(Elements settings, boolean isParent, Ordering parents) {
        Optional<Field> field = settings.find("schedulingPolicy");
        Ordering ordering = field.flatMap(FairQueues::ordering).orElse(defaultOrdering);
        if (ordering == Ordering.FIFO && isParent) {
            field.ifPresent(
                    it -> it.warning(
                            "fifo orders applications, so this parent uses fair. Stock YARN would drop its children. Write fair or drf."));
            return Ordering.FAIR;
        }
        if (ordering == Ordering.DRF && parents == Ordering.FAIR) {
            field.ifPresent(
                    it -> it.warning(
                            "Heddle honours drf below a fair parent, but stock YARN would drop the queue. Make the parent drf too."));
        }
        return ordering;
    }

    private static Optional<Ordering> defaultOrdering(Field field) {
        return ordering(field)
                .flatMap(ordering -> ordering == Ordering.FIFO
                        ? field.refuse(
                                "fifo is for leaves only, so it cannot be the default. Write fair or drf, and set fifo in each leaf.")
                        : Optional.of(ordering));
    }

    private static Optional<Ordering> ordering(Field field) {
        Optional<String> word;
        if (field.text().contains(".")) {
            word = Optional.ofNullable(POLICY_CLASSES.get(QueueNames.lastOf(field.text())));
            if (word.isEmpty()) {
                field.warning("ignored, since Heddle does not load policy classes. Write fair, drf or fifo.");
            }
        } else {
            word = field.oneOf(List.of("fair", "drf", "fifo"));
        }
        return word.map(name -> Ordering.valueOf(name.toUpperCase(Locale.ROOT)));
    }

    private Admission admission(String path, Elements settings, Admission parent) {
        Access unstated = path.equals(ROOT) ? Access.EVERYONE : Access.NOBODY;
        return new Admission(
                Admission.OPEN.open(),
                new Governed<>(access(settings, "aclSubmitApps").orElse(unstated), settings.setting("aclSubmitApps")),
                access(settings, "aclAdministerApps").orElse(unstated),
                Admission.ANY_NUMBER,
                settings.find("maxRunningApps")
                        .flatMap(Field::limit)
                        .or(() -> defaultMaxRunning)
                        .orElse(Admission.ANY_NUMBER),
                Admission.ANY_NUMBER,
                settings.find("maxContainerAllocation")
                        .flatMap(this::largestContainer)
                        .orElse(parent.largestContainer()),
                0,
                null,
                null);
    }

    private static Optional<Access> access(Elements settings, String name) {
        return settings.find(name)
                .flatMap(field -> field.verbatim().isEmpty()
                        ? field.refuse("an access list cannot be empty. Write one space for nobody, or * for everyone.")
                        : Optional.of(field.access()));
    }

    private Optional<Governed<Amount>> largestContainer(Field field) {
        if (field.text().contains("%")) {
            field.warning(
                    "ignored, since a container's size cannot be a percentage. Write it as \"4096 mb, 2 vcores\".");
            return Optional.empty();
        }
        return maximum(field);
    }

    private static Preemption preemption(Elements settings, Care care, Preemption parent) {
        return care.preemption(
                timeout(settings.find("minSharePreemptionTimeout"), parent.guaranteeTimeout()),
                timeout(settings.find("fairSharePreemptionTimeout"), parent.fairShareTimeout()),
                settings.find("fairSharePreemptionThreshold")
                        .flatMap(field -> field.clamped(0, 1))
                        .orElse(parent.fairShareThreshold()),
                true,
                settings.find("allowPreemptionFrom")
                                .map(field -> field.flag(false))
                                .orElse(true)
                        && parent.preemptable());
    }

    private static @Nullable Duration timeout(Optional<Field> field, @Nullable Duration inherited) {
        return field.isPresent() ? field.get().seconds().orElse(null) : inherited;
    }
}
