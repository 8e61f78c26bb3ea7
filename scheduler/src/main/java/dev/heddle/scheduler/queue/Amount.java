package dev.heddle.scheduler.queue;

import dev.heddle.scheduler.resource.Resources;
import java.util.Map;

/**
 * A guarantee or a maximum, which becomes resources once the size of the cluster is known.
 *
 * @param byType the parts for particular types, by their index in {@link ResourceTypes}
 * @param others the part for every other type
 */
public record Amount(Map<Integer, Part> byType, Part others) {
    public static final Amount NONE = all(new Absolute(0));
    public static final Amount UNLIMITED = all(new Absolute(Resources.UNLIMITED));

    /** How much of one type. */
    public sealed interface Part {}

    /** In the core's units. Guarantees that add up to more than the parent's or the partition's are scaled down. */
    public record Absolute(long amount) implements Part {}

    /** A fraction of the whole partition, as in the Fair file. */
    public record OfCluster(double fraction) implements Part {}

    /**
     * A fraction of the parent's guarantee or maximum, as in the Capacity file. For a guarantee it is a fraction of
     * what the siblings' absolute parts leave.
     */
    public record OfParent(double fraction) implements Part {}

    /** Guarantees only: what the siblings' other parts leave of the parent's, divided among those with a weight. */
    public record ByWeight(double weight) implements Part {}

    public Amount {
        byType = Map.copyOf(byType);
    }

    public static Amount all(Part part) {
        return new Amount(Map.of(), part);
    }

    public Part part(int type) {
        return byType.getOrDefault(type, others);
    }
}
