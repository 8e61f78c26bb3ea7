package dev.heddle.scheduler.queue;

import java.util.Map;

/**
 * The Capacity scheduler's limit on one user in a leaf. A user is granted more while holding no more than the limit,
 * so may pass it by one container.
 *
 * @param minimumFraction users with waiting asks share the queue equally, but each may have at least this fraction
 * @param factor and at most this multiple of the queue's guarantee; negative for no such cap
 * @param weights multipliers of the limit for particular users
 */
public record UserLimit(Governed<Double> minimumFraction, Governed<Double> factor, Map<String, Double> weights) {
    public UserLimit {
        weights = Map.copyOf(weights);
    }
}
