package dev.heddle.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a queue file would do to the cluster as it is now. Only what it would make different is listed.
 *
 * @param settled false if the time ran out first, so that more would be preempted than is shown
 */
public record Plan(List<Queue> queues, List<Application> applications, List<String> warnings, boolean settled) {

    /**
     * A queue on the nodes of one label.
     *
     * @param label empty for the nodes that have none
     * @param before null for a new queue
     * @param after null for one that would go
     */
    public record Queue(
            String path,
            String label,
            @Nullable Shares before,
            @Nullable Shares after) {}

    public record Shares(Size guarantee, Size maximum, Size steadyShare, Size fairShare) {}

    /** What is in store for an application under the queues in force, and under the file. */
    public record Application(String id, String queue, Fate before, Fate after) {}

    /**
     * Counts of containers, if none ends by itself.
     *
     * @param reason why some wait, or the application fails; null if neither is so
     */
    public record Fate(int start, int preempted, long waiting, boolean fails, Why.@Nullable Reason reason) {}
}
