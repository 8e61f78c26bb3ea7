package dev.heddle.sim.clusters;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.routing.Soonest;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.sim.replay.Playback;
import dev.heddle.sim.replay.VirtualCluster;
import dev.heddle.sim.trace.Job;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The router's rule, on what a router would know: queues as they were up to a second ago, and the masters that it has sent since. */
final class Routing implements Playback.Placing {
    private static final long SURVEY_MILLIS = 1000;

    private final Map<VirtualCluster, QueueStatus> seen = new HashMap<>();
    private final Map<VirtualCluster, Resources> sent = new HashMap<>();
    private long nextSurveyMillis;

    @Override
    public VirtualCluster home(Job job, List<VirtualCluster> clusters) {
        long now = clusters.get(0).millis();
        if (now >= nextSurveyMillis) {
            nextSurveyMillis = now + SURVEY_MILLIS;
            clusters.forEach(cluster -> seen.put(cluster, cluster.queues()));
            sent.clear();
        }
        VirtualCluster home = Collections.min(
                clusters,
                Soonest.order(
                        cluster -> room(requireNonNull(seen.get(cluster)), job.queue())
                                .after(sent.getOrDefault(cluster, Resources.NONE)),
                        job.master()));
        sent.merge(home, job.master(), Resources::plus);
        return home;
    }

    /** In the queue that the job names, or else in the whole cluster. */
    private static Soonest.Room room(QueueStatus root, String name) {
        QueueStatus.Usage all = root.usage().get(0);
        QueueStatus.Usage queue = root.flattened()
                .filter(each -> ("." + each.path()).endsWith("." + name))
                .findFirst()
                .orElse(root)
                .usage()
                .get(0);
        Resources headroom = queue.maximum().less(queue.used()).min(all.total().less(all.used()));
        return new Soonest.Room(
                headroom, queue.waiting(), headroom.plus(queue.used()).max(queue.steadyShare()));
    }
}
