package dev.heddle.scheduler.queue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a queue may take room back, and what may be taken from it. {@link Tuning#preemption()} switches it all on.
 *
 * @param guaranteeTimeout how long it stays below its guarantee before it preempts; null for never
 * @param fairShareTimeout the same for {@code fairShareThreshold} of its fair share
 * @param withinQueue whether its applications also preempt one another, by the fair-share rule
 * @param preemptable whether its containers may be taken at all
 * @param spareMasters whether its masters are never taken
 * @param spareOlderThan its containers of this age are never taken; null for no such age
 * @param maxOfApplication the largest fraction of one of its applications' containers that is marked at once; one
 *     container always may be
 * @param maxOfNode the largest fraction of one node that is taken from it at once
 */
public record Preemption(
        @Nullable Duration guaranteeTimeout,
        @Nullable Duration fairShareTimeout,
        double fairShareThreshold,
        boolean withinQueue,
        boolean preemptable,
        boolean spareMasters,
        @Nullable Duration spareOlderThan,
        double maxOfApplication,
        double maxOfNode) {
    public static final Preemption NEVER_TAKES = new Preemption(null, null, 0.5, false, true, true, null, 1, 1);
}
