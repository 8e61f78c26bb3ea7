package dev.heddle.sim.replay;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * What a replay showed.
 *
 * @param seconds from the first submission until the last job ended
 * @param used the mean share of the cluster that containers held
 * @param stranded the mean share that was idle, over the time in which some container waited
 * @param lowestFairShare the least of the queues'
 */
public record Outcome(
        String setup,
        int nodes,
        double seconds,
        Jobs jobs,
        Shares used,
        Shares stranded,
        double lowestFairShare,
        List<Queue> queues,
        List<Moment> timeline) {
    /**
     * Some jobs.
     *
     * @param waitSeconds from a job's submission until its first task started
     * @param jobSeconds until its last task ended
     * @param preempted containers
     */
    public record Jobs(int count, Spread waitSeconds, Spread jobSeconds, long preempted) {}

    public record Spread(double mean, double median, double p95, double max) {
        public static Spread of(DoubleStream values) {
            double[] sorted = values.sorted().toArray();
            int last = sorted.length - 1;
            return new Spread(
                    Arrays.stream(sorted).average().orElseThrow(),
                    sorted[last / 2],
                    sorted[(int) Math.ceil(0.95 * last)],
                    sorted[last]);
        }
    }

    /** Each from 0 to 1. */
    public record Shares(double memory, double cores) {}

    /**
     * One leaf.
     *
     * @param fairShare while it had containers waiting, what it held over what was due to it, up to 1
     */
    public record Queue(String path, Jobs jobs, double fairShare) {}

    /** Means over one of the equal stretches of the replay, and when that began. */
    public record Moment(double seconds, Shares used, double waitingContainers) {}
}
