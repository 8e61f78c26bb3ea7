package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.QueueSpec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How a queue's containers are placed, charged and spared: Heddle's own settings, which both files take and children inherit. */
record Care(
        boolean spread,
        boolean rightSize,
        boolean spareMasters,
        @Nullable Duration spareOlderThan,
        double maxOfApplication,
        double maxOfNode) {
    static final Care DEFAULT = new Care(false, false, true, null, 1, 1);

    static final Names FAIR = new Names(
            "spread",
            "rightSize",
            "spareMasters",
            "spareOlderThan",
            "maxPreemptionOfApplication",
            "maxPreemptionOfNode");
    static final Names CAPACITY = new Names(
            "spread",
            "right-size",
            "preemption.spare-masters",
            "preemption.spare-older-than",
            "preemption.max-of-application",
            "preemption.max-of-node");

    /** What one kind of file calls the settings. */
    record Names(
            String spread,
            String rightSize,
            String spareMasters,
            String spareOlderThan,
            String maxOfApplication,
            String maxOfNode) {
        List<String> all() {
            return List.of(spread, rightSize, spareMasters, spareOlderThan, maxOfApplication, maxOfNode);
        }
    }

    /** A child's settings: its own where it has them, and otherwise these. */
    Care overriddenBy(Names names, Function<String, Optional<Field>> child) {
        Optional<Field> age = child.apply(names.spareOlderThan());
        return new Care(
                child.apply(names.spread()).map(field -> field.flag(spread)).orElse(spread),
                child.apply(names.rightSize())
                        .map(field -> field.flag(rightSize))
                        .orElse(rightSize),
                child.apply(names.spareMasters())
                        .map(field -> field.flag(spareMasters))
                        .orElse(spareMasters),
                age.isPresent() ? age.get().seconds().orElse(null) : spareOlderThan,
                child.apply(names.maxOfApplication())
                        .flatMap(field -> field.clamped(0, 1))
                        .orElse(maxOfApplication),
                child.apply(names.maxOfNode())
                        .flatMap(field -> field.clamped(0, 1))
                        .orElse(maxOfNode));
    }

    static Care of(QueueSpec queue) {
        Preemption preemption = queue.preemption();
        return new Care(
                queue.spread(),
                queue.rightSize(),
                preemption.spareMasters(),
                preemption.spareOlderThan(),
                preemption.maxOfApplication(),
                preemption.maxOfNode());
    }

    Preemption preemption(
            @Nullable Duration guaranteeTimeout,
            @Nullable Duration fairShareTimeout,
            double fairShareThreshold,
            boolean withinQueue,
            boolean preemptable) {
        return new Preemption(
                guaranteeTimeout,
                fairShareTimeout,
                fairShareThreshold,
                withinQueue,
                preemptable,
                spareMasters,
                spareOlderThan,
                maxOfApplication,
                maxOfNode);
    }
}
