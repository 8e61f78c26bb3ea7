package dev.heddle.api;

import java.util.List;

/**
 * A queue and those beneath it. A parent's figures include its children's.
 *
 * @param path from the root, as in {@code root.etl}
 * @param steadyShare its share if every queue were busy
 * @param fairShare its share among the queues that have applications
 * @param reserved held on nodes for its asks, until they have room for them
 * @param asked what its applications still wait for
 * @param labels its figures on the nodes of each label that it uses or has a named share of. Those beside this field are
 *     for the nodes that have no label.
 */
public record QueueView(
        String path,
        Size guarantee,
        Size maximum,
        Size steadyShare,
        Size fairShare,
        Size used,
        Size reserved,
        Size asked,
        int waitingApplications,
        int runningApplications,
        List<OnLabel> labels,
        List<QueueView> children) {
    public record OnLabel(
            String label,
            Size guarantee,
            Size maximum,
            Size steadyShare,
            Size fairShare,
            Size used,
            Size reserved,
            Size asked) {}
}
