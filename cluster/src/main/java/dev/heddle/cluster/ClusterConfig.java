package dev.heddle.cluster;

import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.resource.ResourceTypes;
import java.time.Duration;

/**
 * What the core is told once, at its start.
 *
 * @param epoch goes into container ids, so it must differ from that of every earlier start
 * @param grantExpiry how long a delivered grant may go unstarted
 * @param defaultAttempts for an application that states no limit
 * @param masterBlacklistFraction a master avoids nodes on which earlier attempts failed, while they are fewer than this
 *     fraction of all nodes; zero to switch that off
 * @param maxLiveApplications past this many, a submission is refused
 * @param maxEndedApplications how many ended applications are remembered
 */
public record ClusterConfig(
        ResourceTypes types,
        long epoch,
        Duration heartbeat,
        Duration nodeExpiry,
        Duration masterExpiry,
        Duration grantExpiry,
        int defaultAttempts,
        int maxAttempts,
        double masterBlacklistFraction,
        Governed<Integer> maxLiveApplications,
        int maxEndedApplications,
        SafeMode safeMode,
        Quarantine quarantine) {

    /** After a start with live applications, nothing is granted until this fraction of the known nodes has reported, or the time is up. */
    public record SafeMode(double nodeFraction, Governed<Duration> limit) {}

    /**
     * A node is taken out for {@code duration} when launches of this many applications fail on it in a row.
     *
     * @param maxFraction of all nodes that may be out at once
     */
    public record Quarantine(int applications, Duration duration, double maxFraction) {
        public static final Quarantine DEFAULT = new Quarantine(3, Duration.ofMinutes(5), 0.34);
    }

    /** For virtual time: nothing expires, and there is no limit on applications. */
    public static ClusterConfig faultless(ResourceTypes types) {
        Duration never = Duration.ofDays(365_000);
        return new ClusterConfig(
                types,
                0,
                Duration.ofSeconds(1),
                never,
                never,
                never,
                2,
                2,
                0,
                Admission.ANY_NUMBER,
                1,
                new SafeMode(0, new Governed<>(Duration.ZERO, "")),
                Quarantine.DEFAULT);
    }

    public ClusterConfig withEpoch(long newEpoch) {
        return new ClusterConfig(
                types,
                newEpoch,
                heartbeat,
                nodeExpiry,
                masterExpiry,
                grantExpiry,
                defaultAttempts,
                maxAttempts,
                masterBlacklistFraction,
                maxLiveApplications,
                maxEndedApplications,
                safeMode,
                quarantine);
    }
}
