package dev.heddle.yarn.queues;

import static dev.heddle.scheduler.queue.QueueSpec.ANY_PARTITION;
import static dev.heddle.scheduler.queue.QueueSpec.DEFAULT_PARTITION;
import static dev.heddle.yarn.queues.CapacityScope.inPartition;

import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Amount.Absolute;
import dev.heddle.scheduler.queue.Amount.ByWeight;
import dev.heddle.scheduler.queue.Amount.OfParent;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.config.Spelling;
import dev.heddle.yarn.queues.CapacityScope.Origin;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** One Capacity queue's claim on each partition: its labels, capacities, maxima and masters' share. Stateless. */
final class CapacityShares {
    static final String CAPACITY = "capacity";
    static final String MAXIMUM = "maximum-capacity";
    static final String MASTERS = "maximum-am-resource-percent";

    private static final int MAX_WEIGHT = 10_000;
    private static final Amount WHOLE = Amount.all(new OfParent(1));

    private CapacityShares() {}

    /** The labels that a queue may use; {@code *} alone stands for all. */
    static SortedSet<String> accessible(CapacityScope queue, SortedSet<String> parents) {
        Optional<Field> field = queue.find(CapacityScope.LABELS);
        if (field.isEmpty()) {
            return parents;
        }
        SortedSet<String> labels = new TreeSet<>(Spelling.items(field.get().text()));
        if (labels.contains(ANY_PARTITION)) {
            labels.retainAll(Set.of(ANY_PARTITION));
        }
        if (queue.isRoot()) {
            if (!labels.equals(parents)) {
                field.get().warning("ignored, since root can use every label. Set it on the queues below.");
            }
            return parents;
        }
        labels.stream()
                .filter(label -> !allows(parents, label))
                .findFirst()
                .ifPresent(label -> field.get()
                        .error("the parent queue cannot use %s. Add it to the parent's labels, or remove it here."
                                .formatted(label)));
        return labels;
    }

    static boolean allows(Collection<String> accessible, String label) {
        return label.isEmpty() || accessible.contains(label) || accessible.contains(ANY_PARTITION);
    }

    static Map<String, Share> read(CapacityScope queue, SortedSet<String> accessible, boolean isLeaf) {
        SortedSet<String> labels = queue.configuredLabels();
        labels.addAll(accessible);
        labels.add(DEFAULT_PARTITION);
        Map<String, Share> shares = new HashMap<>();
        for (String label : labels) {
            Share share = share(queue, label, isLeaf);
            if (allows(accessible, label)) {
                shares.put(label, share);
            } else if (fractionOf(share.guarantee()).orElse(1.0) > 0) {
                queue.find(inPartition(label, CAPACITY))
                        .ifPresent(field -> field.warning(
                                "the queue cannot use this label. Add it to " + queue.key(CapacityScope.LABELS) + "."));
            }
        }
        return shares;
    }

    private static Share share(CapacityScope queue, String label, boolean isLeaf) {
        Amount guarantee = guarantee(queue, label);
        Optional<Field> field = queue.find(inPartition(label, MAXIMUM));
        Amount maximum = maximum(queue, label);
        if (memoryOf(guarantee).orElse(0L) > memoryOf(maximum).orElse(Long.MAX_VALUE)) {
            field.ifPresent(it -> it.error("below the queue's own capacity. Raise it, or lower the capacity."));
        }
        return new Share(
                guarantee,
                new Governed<>(maximum, field.map(Field::name).orElse(queue.key(inPartition(label, MAXIMUM)))),
                Share.AS_GUARANTEED,
                isLeaf ? masters(queue, label) : Share.EQUAL.mastersFraction());
    }

    static Amount guarantee(CapacityScope queue, String label) {
        Optional<Field> field = queue.find(inPartition(label, CAPACITY));
        if (queue.isRoot()) {
            field.filter(it -> !it.text().matches("100(\\.0*)?|.*w"))
                    .ifPresent(it ->
                            it.warning("ignored, since root always has the whole partition. Write 100, or remove it."));
            return WHOLE;
        }
        Amount unstated = Amount.all(queue.origin() == Origin.FLEXIBLE ? new ByWeight(1) : new OfParent(0));
        return field.flatMap(it -> guarantee(it, queue)).orElse(unstated);
    }

    private static Optional<Amount> guarantee(Field field, CapacityScope queue) {
        String text = field.text();
        if (text.startsWith("[")) {
            return ResourceText.bracketed(field, queue.keys().types(), Amount.NONE.others(), true);
        }
        if (!text.endsWith("w")) {
            return percent(field);
        }
        return new Field(field.name(), text.substring(0, text.length() - 1), field.location(), field.problems())
                .decimal()
                .filter(weight -> weight != -1)
                .flatMap(weight -> weight < 0 || weight > MAX_WEIGHT
                        ? field.refuse("out of range. Write a weight from 0w to " + MAX_WEIGHT + "w.")
                        : Optional.of(Amount.all(new ByWeight(weight))));
    }

    static Amount maximum(CapacityScope queue, String label) {
        return queue.find(inPartition(label, MAXIMUM))
                .flatMap(field -> maximum(field, queue))
                .orElse(WHOLE);
    }

    private static Optional<Amount> maximum(Field field, CapacityScope queue) {
        if (field.text().startsWith("[")) {
            // To stock, a maximum with no memory is no maximum.
            return ResourceText.bracketed(field, queue.keys().types(), WHOLE.others(), false)
                    .filter(amount -> memoryOf(amount).orElse(1L) > 0);
        }
        return field.decimal()
                .filter(percent -> percent != -1)
                .flatMap(stated -> field.clamped(0, 100))
                .map(percent -> Amount.all(new OfParent(percent / 100)));
    }

    private static Optional<Amount> percent(Field field) {
        return field.decimal()
                .flatMap(percent -> percent < 0 || percent > 100
                        ? field.refuse("out of range. Write a percentage of the parent, from 0 to 100.")
                        : Optional.of(Amount.all(new OfParent(percent / 100))));
    }

    private static Governed<Double> masters(CapacityScope queue, String label) {
        boolean flexible = queue.origin() == Origin.FLEXIBLE;
        Optional<Field> everywhere = flexible ? queue.find(MASTERS) : queue.findOrGlobal(MASTERS);
        return queue.find(inPartition(label, MASTERS))
                .or(() -> everywhere)
                .flatMap(field -> field.clamped(0, 1).map(field::governs))
                .orElse(
                        flexible
                                ? new Governed<>(1.0, queue.key(MASTERS))
                                : new Governed<>(0.1, CapacityFile.PREFIX + MASTERS));
    }

    /** The fraction of its parent, if the amount is a plain percentage. */
    static Optional<Double> fractionOf(Amount amount) {
        return amount.byType().isEmpty() && amount.others() instanceof OfParent part
                ? Optional.of(part.fraction())
                : Optional.empty();
    }

    /** The memory, if the amount states it outright. */
    static Optional<Long> memoryOf(Amount amount) {
        return amount.byType().get(Resources.MEMORY) instanceof Absolute part
                ? Optional.of(part.amount())
                : Optional.empty();
    }
}
