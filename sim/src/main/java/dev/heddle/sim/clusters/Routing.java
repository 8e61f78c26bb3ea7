package dev.heddle.sim.clusters;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.routing.Candidate;
import dev.heddle.cluster.routing.Chooser;
import dev.heddle.cluster.routing.Soonest;
import dev.heddle.cluster.routing.Wish;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.sim.replay.Playback;
import dev.heddle.sim.replay.VirtualCluster;
import dev.heddle.sim.trace.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The router's rule, on what a router would know: queues as they were up to a second ago, and the masters that it has sent since. */
final class Routing implements Playback.Placing {
    private static final long SURVEY_MILLIS = 1000;
    private static final Chooser CHOOSER = new Chooser(List.of());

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
        List<Candidate> candidates =
                clusters.stream().map(cluster -> candidate(cluster, job)).toList();
        String best = CHOOSER.rank(new Wish(job.user(), job.queue(), "", List.of(), job.master()), candidates)
                .get(0)
                .cluster();
        VirtualCluster home = clusters.stream()
                .filter(cluster -> cluster.name().equals(best))
                .findAny()
                .orElseThrow();
        sent.merge(home, job.master(), Resources::plus);
        return home;
    }

    /** The clusters are equal, so only their room tells them apart. */
    private Candidate candidate(VirtualCluster cluster, Job job) {
        Soonest.Room room = room(requireNonNull(seen.get(cluster)), job.queue());
        return new Candidate(
                cluster.name(), "", false, true, true, room.after(sent.getOrDefault(cluster, Resources.NONE)));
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
