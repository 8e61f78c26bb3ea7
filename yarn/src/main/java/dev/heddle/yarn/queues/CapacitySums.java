package dev.heddle.yarn.queues;

import static dev.heddle.scheduler.queue.QueueSpec.DEFAULT_PARTITION;
import static dev.heddle.yarn.queues.CapacityScope.inPartition;
import static dev.heddle.yarn.queues.CapacityShares.CAPACITY;
import static java.util.stream.Collectors.joining;

import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Amount.ByWeight;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;

/** Checks that the capacities of one parent's children agree with one another and with the parent's. */
final class CapacitySums {
    /** Stock's tolerance, which lets three thirds of 33.33 pass, and a little for binary rounding. */
    private static final double TOLERANCE = 0.0005 + 1e-7;

    private static final int MAX_LISTED = 10;

    private enum Mode {
        PERCENT,
        WEIGHT,
        ABSOLUTE
    }

    private final CapacityScope parent;
    private final List<CapacityScope> children;
    private final Field list;

    /** {@code list} is the parent's {@code queues} key. */
    CapacitySums(CapacityScope parent, List<CapacityScope> children, Field list) {
        this.parent = parent;
        this.children = children;
        this.list = list;
    }

    /** {@code strict} is stock's legacy queue mode. Without it siblings may mix their units, and need not add up. */
    void check(boolean strict) {
        // Root has all of every label that any queue mentions, and its children must divide that.
        SortedSet<String> labels = parent.isRoot() ? parent.labelsInSubtree() : parent.configuredLabels();
        labels.add(DEFAULT_PARTITION);
        labels.forEach(this::checkMaxima);
        if (!strict) {
            labels.stream()
                    .filter(label -> sum(label) > 1 + TOLERANCE)
                    .forEach(label -> culprit(label)
                            .warning(describeSum(label)
                                    + ", so they are scaled down. Make them add up to 100 or less."));
            return;
        }
        Set<Mode> modes = modesOf(children, labels);
        Set<Mode> parents = modesOf(List.of(parent), labels);
        String remedy = " Use one kind, or set " + CapacityFile.PREFIX + "legacy-queue-mode.enabled to false.";
        if (modes.size() > 1) {
            list.error("these queues mix percentages, weights or absolute capacities." + remedy);
        } else if (!parent.isRoot() && modes.contains(Mode.ABSOLUTE) != parents.contains(Mode.ABSOLUTE)) {
            list.error("absolute capacities need an absolute parent, and the other way round." + remedy);
        } else if (modes.contains(Mode.ABSOLUTE)) {
            labels.forEach(this::checkAbsolute);
        } else if (!modes.contains(Mode.WEIGHT)) {
            labels.forEach(label -> checkPercent(label, !parents.contains(Mode.WEIGHT)));
        }
    }

    private static Set<Mode> modesOf(List<CapacityScope> queues, Set<String> labels) {
        Set<Mode> modes = EnumSet.noneOf(Mode.class);
        for (CapacityScope queue : queues) {
            for (String label : labels) {
                Amount amount = CapacityShares.guarantee(queue, label);
                if (!amount.byType().isEmpty()) {
                    // Stock forgets the percentages that it saw before an absolute capacity, and files rely on that.
                    modes.remove(Mode.PERCENT);
                    modes.add(Mode.ABSOLUTE);
                } else if (amount.others() instanceof ByWeight) {
                    modes.add(Mode.WEIGHT);
                } else if (fraction(queue, label) > 0) {
                    modes.add(Mode.PERCENT);
                }
            }
        }
        return modes;
    }

    private void checkPercent(String label, boolean parentInPercent) {
        String allowKey = "allow-zero-capacity-sum";
        boolean mustMatchParent = !parent.flag(allowKey, false) && parentInPercent;
        double sum = sum(label);
        double own = fraction(parent, label);
        if (children.stream().anyMatch(child -> isUnreadable(child, label)) || isUnreadable(parent, label)) {
            return;
        }
        if (Math.abs(sum - 1) > TOLERANCE && (sum > TOLERANCE || (mustMatchParent && own > TOLERANCE))) {
            String orElse = label.isEmpty() ? "" : ", or remove every key for that label";
            culprit(label).error(describeSum(label) + ". Make them add up to 100" + orElse + ".");
        } else if (sum > TOLERANCE && own == 0 && mustMatchParent) {
            culprit(label)
                    .error("%s, but their parent has none. Give it a capacity, or set %s to true."
                            .formatted(describeSum(label), parent.key(allowKey)));
        }
    }

    /** A capacity that is not a number has its own error, and a wrong sum would only repeat it. */
    private static boolean isUnreadable(CapacityScope queue, String label) {
        return !queue.isRoot()
                && fraction(queue, label) == 0
                && queue.find(inPartition(label, CAPACITY))
                        .filter(field -> !field.text().matches("[0.]+f?|.*[w\\]]"))
                        .isPresent();
    }

    private void checkMaxima(String label) {
        long limit =
                CapacityShares.memoryOf(CapacityShares.maximum(parent, label)).orElse(Long.MAX_VALUE);
        for (CapacityScope child : children) {
            Optional<Long> maximum = CapacityShares.memoryOf(CapacityShares.maximum(child, label));
            if (maximum.orElseGet(() -> memory(child, label)) > limit) {
                child.find(inPartition(label, maximum.isPresent() ? CapacityShares.MAXIMUM : CAPACITY))
                        .ifPresent(field -> field.error(
                                "above the parent's maximum of %d MB. Lower this, or raise that.".formatted(limit)));
            }
        }
    }

    private void checkAbsolute(String label) {
        long sum = children.stream().mapToLong(child -> memory(child, label)).reduce(0, (a, b) -> Math.max(a, a + b));
        long own = memory(parent, label);
        if (own > 0 && sum > own) {
            culprit(label)
                    .error(
                            "the children of %s are guaranteed %d MB together, but it has only %d MB. Lower theirs or raise its."
                                    .formatted(parent.path(), sum, own));
        }
    }

    private double sum(String label) {
        return children.stream().mapToDouble(child -> fraction(child, label)).sum();
    }

    private String describeSum(String label) {
        String parts = children.stream()
                .limit(MAX_LISTED)
                .map(child -> QueueNames.lastOf(child.path()) + " " + Field.plain(100 * fraction(child, label)))
                .collect(joining(", ", "", children.size() > MAX_LISTED ? ", ..." : ""));
        return "the capacities of the children of %s%s add up to %s (%s)"
                .formatted(
                        parent.path(),
                        label.isEmpty() ? "" : " for label " + label,
                        Field.plain(100 * sum(label)),
                        parts);
    }

    /** The line to point at: the list of children, or for a label the key that brought the label up. */
    private Field culprit(String label) {
        Optional<Field> key = label.isEmpty() ? Optional.empty() : parent.find(inPartition(label, CAPACITY));
        return key.orElse(list);
    }

    private static double fraction(CapacityScope queue, String label) {
        return CapacityShares.fractionOf(CapacityShares.guarantee(queue, label)).orElse(0.0);
    }

    private static long memory(CapacityScope queue, String label) {
        return CapacityShares.memoryOf(CapacityShares.guarantee(queue, label)).orElse(0L);
    }
}
