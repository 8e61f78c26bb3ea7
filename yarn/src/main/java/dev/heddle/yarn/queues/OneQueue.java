package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.queue.Tuning;

/** The plan of a site with no queue file: {@code root.default}, open to all and shared by dominant resource. */
final class OneQueue {
    /** With more than half, masters alone can fill a small cluster and leave no room for their tasks. */
    private static final double MASTERS_FRACTION = 0.5;

    private OneQueue() {}

    static QueuePlan plan(Keys keys) {
        String key = CapacityFile.PREFIX + CapacityShares.MASTERS;
        double masters = keys.fraction(key, MASTERS_FRACTION);
        Share share = Share.EQUAL.withMastersFraction(new Governed<>(masters, key));
        QueueSpec queue = QueueSpec.named("default")
                .withShare(QueueSpec.DEFAULT_PARTITION, share)
                .withShare(QueueSpec.ANY_PARTITION, share);
        SiteTuning site = new SiteTuning(keys);
        Tuning tuning = site.tuning(site.sizingByMinimum(), false, CapacityFile.locality(keys), Tuning.Preempting.OFF);
        return QueuePlan.of(QueueSpec.named(QueueNames.ROOT, queue), tuning);
    }
}
