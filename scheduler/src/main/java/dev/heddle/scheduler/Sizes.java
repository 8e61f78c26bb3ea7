package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.reason.RefusedException.Code;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;

/** Which container sizes are allowed, and what an ask is rounded up to. */
final class Sizes {
    /** As in stock YARN, the nodes' sizes bound asks only once they have had this long to register. */
    private static final long SETTLING_MILLIS = 10_000;

    private final Conditions conditions;
    private long settlesAt = Long.MAX_VALUE;

    /** It never shrinks, so that the loss of the large nodes makes their jobs wait instead of fail. */
    private Resources largestNode = Resources.NONE;

    Sizes(Conditions conditions) {
        this.conditions = conditions;
    }

    void sawNode(Resources capacity) {
        settlesAt = Math.min(settlesAt, conditions.now + SETTLING_MILLIS);
        largestNode = largestNode.max(capacity);
    }

    boolean nodesHaveSettled() {
        return conditions.now >= settlesAt;
    }

    Resources largest(Queue queue) {
        return Resources.generate(
                conditions.types.count(), type -> limit(queue, type).value());
    }

    void check(Resources size, Queue queue, String asker) {
        ResourceTypes types = conditions.types;
        if (size.length() > types.count()) {
            throw new RefusedException(
                    Code.INVALID_ASK, asker + " asked for a resource type that resource-types.xml does not define.");
        }
        for (int type = 0; type < size.length(); type++) {
            if (size.get(type) < 0) {
                throw new RefusedException(
                        Code.INVALID_ASK,
                        "%s asked for a negative amount of %s."
                                .formatted(asker, types.get(type).name()));
            }
            Governed<Long> limit = limit(queue, type);
            if (size.get(type) > limit.value()) {
                throw new RefusedException(
                        Code.INVALID_ASK,
                        "%s asked for %s per container, but the most that queue %s allows is %s. Ask for less, or raise %s."
                                .formatted(
                                        asker,
                                        types.describe(type, size.get(type)),
                                        queue.path,
                                        types.describe(type, limit.value()),
                                        limit.setting()));
            }
        }
    }

    Resources normalise(Resources size, Queue queue) {
        Tuning.Sizing sizing = conditions.tuning().sizing();
        Resources normal = Resources.generate(conditions.types.count(), type -> {
            long amount = Math.max(size.get(type), sizing.minimum().get(type));
            // A share of one GPU stays as it is; anything more is a number of whole ones.
            long step = type != conditions.gpu
                    ? Math.max(1, sizing.increment().get(type))
                    : amount < Resources.WHOLE ? 1 : Resources.WHOLE;
            long rounded = (amount + step - 1) / step * step;
            return rounded == size.get(type)
                    ? rounded
                    : Math.max(
                            size.get(type), Math.min(rounded, limit(queue, type).value()));
        });
        // A container that took nothing would fit without end.
        return conditions.counted(normal).isNone() ? normal.with(Resources.MEMORY, 1) : normal;
    }

    private Governed<Long> limit(Queue queue, int type) {
        Governed<Resources> ofCluster = conditions.tuning().sizing().maximum();
        Governed<Amount> ofQueue = queue.spec.admission().largestContainer();
        Governed<Long> limit = new Governed<>(ofCluster.value().get(type), ofCluster.setting());
        if (ofQueue.value().part(type) instanceof Amount.Absolute absolute && absolute.amount() < limit.value()) {
            limit = new Governed<>(absolute.amount(), ofQueue.setting());
        }
        if (nodesHaveSettled() && largestNode.get(type) < limit.value()) {
            limit = new Governed<>(largestNode.get(type), "yarn.nodemanager.resource.* on some node: none is larger");
        }
        return limit;
    }
}
