package dev.heddle.fleet.orders;

import dev.heddle.fleet.bundle.Release;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * A move from the settled version to a candidate, or back again.
 *
 * @param rollback whether the candidate is an earlier version that an operator asked for
 * @param ahead the hosts that are to run the candidate
 * @param batch the hosts that were moved last
 * @param batchSerial of the orders that moved them
 * @param failure why it is going back; null while it goes forward
 */
public record Rollout(
        Release candidate,
        boolean rollback,
        SortedSet<String> ahead,
        SortedSet<String> batch,
        long batchSerial,
        long batchAtMillis,
        @Nullable String failure) {
    public boolean isReturning() {
        return failure != null;
    }
}
