package dev.heddle.scheduler.queue;

import java.util.List;
import java.util.Map;

/**
 * Everything that the scheduler is told by configuration. It is replaced whole, or not at all.
 *
 * @param root named {@code root}
 * @param shortNames whether a path may start at any queue whose own name is unique, as in the Capacity scheduler
 * @param maxRunningByUser across all queues, for particular users
 * @param maxRunningPerUser the same for every other user
 */
public record QueuePlan(
        QueueSpec root,
        List<PlacementRule> placement,
        boolean shortNames,
        Map<String, Governed<Integer>> maxRunningByUser,
        Governed<Integer> maxRunningPerUser,
        Tuning tuning) {
    /** Configured and made on demand together. */
    public static final int MAX_QUEUES = 50_000;

    public static final int MAX_DEPTH = 32;

    public QueuePlan {
        placement = List.copyOf(placement);
        maxRunningByUser = Map.copyOf(maxRunningByUser);
    }

    public static QueuePlan of(QueueSpec root, Tuning tuning) {
        return new QueuePlan(root, PlacementRule.AS_SPECIFIED, true, Map.of(), Admission.ANY_NUMBER, tuning);
    }

    public QueuePlan withTuning(Tuning newTuning) {
        return new QueuePlan(root, placement, shortNames, maxRunningByUser, maxRunningPerUser, newTuning);
    }
}
