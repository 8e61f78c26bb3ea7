package dev.heddle.scheduler.queue;

import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;

/**
 * The scheduler's settings that belong to no queue.
 *
 * @param memoryOnly whether cores go uncounted, as with the Capacity scheduler's default calculator
 * @param maxPriority a higher application priority is lowered to this
 * @param admitChildren whether the child of a running application passes the limits on running applications and masters
 * @param gangTimeout how long a gang that states no timeout may take to form
 * @param stallAlert how long work waits, with nothing starting or ending, before the watchdog speaks
 */
public record Tuning(
        Sizing sizing,
        boolean memoryOnly,
        int maxPriority,
        Locality locality,
        Packing packing,
        Reserving reserving,
        Preempting preemption,
        boolean admitChildren,
        Duration gangTimeout,
        Duration stallAlert) {

    /** An ask is raised to {@code minimum} and rounded up to a multiple of {@code increment}; above {@code maximum} it is refused. */
    public record Sizing(Resources minimum, Resources increment, Governed<Resources> maximum) {}

    /** How long an ask waits for its hosts before it takes their racks, and then how long before it takes any node. */
    public record Locality(Delay forHost, Delay forRack) {
        public static final Locality NO_WAIT = new Locality(Delay.NONE, Delay.NONE);
    }

    /**
     * A wait in stock's terms, which are missed node heartbeats. The three parts add up.
     *
     * @param heartbeats a number of heartbeats from any node; at most one from each counts
     * @param rounds a fraction or multiple of one heartbeat from every node
     */
    public record Delay(int heartbeats, double rounds, Duration fixed) {
        public static final Delay NONE = new Delay(0, 0, Duration.ZERO);

        public long millis(int nodes, Duration heartbeat) {
            double allRounds = rounds + Math.min(1, (double) heartbeats / Math.max(1, nodes));
            return fixed.toMillis() + Math.round(allRounds * heartbeat.toMillis());
        }
    }

    /**
     * How far the order bends so that nodes stay balanced.
     *
     * @param fairnessFloor whoever holds this fraction of its fair share may be passed over
     * @param patience whoever holds less may be passed over for this long
     * @param elastic whether nodes come and go with the load, so that work is kept together and others can empty
     */
    public record Packing(boolean enabled, double fairnessFloor, Duration patience, boolean elastic) {
        public static final Packing DEFAULT = new Packing(true, 0.94, Duration.ofSeconds(1), false);
        public static final Packing OFF = new Packing(false, 1, Duration.ZERO, false);

        public Packing withElastic(boolean value) {
            return new Packing(enabled, fairnessFloor, patience, value);
        }
    }

    /**
     * An application that is below its share for {@code delay}, and fits nowhere, reserves one node; the number doubles
     * with each further {@code delay}.
     *
     * @param maxOfNodesEach the largest fraction of a partition's nodes that one application reserves
     * @param maxOfNodes the same for all applications together. One node always may be reserved.
     */
    public record Reserving(Duration delay, double maxOfNodesEach, double maxOfNodes) {
        public static final Reserving DEFAULT = new Reserving(Duration.ofSeconds(5), 0.1, 0.25);
    }

    /**
     * Whether and how soon containers are preempted.
     *
     * @param grace from the warning to the kill
     * @param minUtilization nothing is preempted while the partition's dominant resource is used less than this
     */
    public record Preempting(Mode mode, Duration grace, double minUtilization) {
        public enum Mode {
            OFF,
            OBSERVE,
            ON
        }

        public static final Preempting OFF = new Preempting(Mode.OFF, Duration.ofSeconds(15), 0);
    }

    public static Tuning defaults(Sizing sizing) {
        return new Tuning(
                sizing,
                false,
                0,
                Locality.NO_WAIT,
                Packing.DEFAULT,
                Reserving.DEFAULT,
                Preempting.OFF,
                false,
                Duration.ofMinutes(10),
                Duration.ofMinutes(5));
    }

    public Tuning with(Locality newLocality, Packing newPacking, Preempting newPreemption) {
        return new Tuning(
                sizing,
                memoryOnly,
                maxPriority,
                newLocality,
                newPacking,
                reserving,
                newPreemption,
                admitChildren,
                gangTimeout,
                stallAlert);
    }

    public Tuning withSizing(Sizing newSizing) {
        return new Tuning(
                newSizing,
                memoryOnly,
                maxPriority,
                locality,
                packing,
                reserving,
                preemption,
                admitChildren,
                gangTimeout,
                stallAlert);
    }
}
