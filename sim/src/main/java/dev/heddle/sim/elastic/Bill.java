package dev.heddle.sim.elastic;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;

/**
 * What one policy cost, and how its jobs fared.
 *
 * @param nodeHours until the last job ended
 * @param killedContainers with the tasks that ran again because their output was lost
 * @param machinesStarted beyond those at the start
 * @param drainsCancelled because the load came back
 */
public record Bill(
        double nodeHours,
        double waitP95Seconds,
        double meanJobSeconds,
        long killedContainers,
        int peakNodes,
        int machinesStarted,
        int drainsCancelled,
        @JsonIgnore List<Moment> timeline) {
    /**
     * Means over one stretch of the day, and when that began.
     *
     * @param load the nodes that the containers would fill
     * @param waitSeconds of the jobs that were submitted in it
     * @param nodeHours so far, at its end
     */
    public record Moment(double seconds, double nodes, double load, double waitSeconds, double nodeHours) {}
}
