package dev.heddle.scheduler.view;

import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.stream.Stream;

/**
 * A queue and those below it, at one moment.
 *
 * @param granted the sizes that masters see, over all partitions
 * @param usage for the default partition, and for each other that the queue has used or has a named share of
 */
public record QueueStatus(
        String path,
        QueueSpec spec,
        boolean madeOnDemand,
        boolean preemptionIsOn,
        int runningApplications,
        int waitingApplications,
        int containers,
        Resources granted,
        List<Usage> usage,
        List<QueueStatus> children) {

    /**
     * A queue's books in one partition.
     *
     * @param total the partition's size
     * @param steadyShare its share if every queue were busy
     * @param fairShare its share among the queues that have applications
     * @param used what it is charged
     */
    public record Usage(
            String partition,
            Resources total,
            Resources guarantee,
            Resources maximum,
            Resources steadyShare,
            Resources fairShare,
            Resources used,
            Resources waiting,
            long waitingContainers,
            Resources reserved,
            int reservations) {}

    public Stream<QueueStatus> flattened() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(QueueStatus::flattened));
    }
}
