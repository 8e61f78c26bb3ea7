package dev.heddle.autoscale.group;

import dev.heddle.cluster.view.Survey;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.Load;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Sizes a group of agents by what waits and what runs. It remembers only a few minutes, and a new one begins by keeping what
 * there is, so nothing of it need be stored.
 *
 * <p>A node for every waiting container would be simpler, but two thousand tasks of twenty seconds are done before their
 * machines have started. So a container counts for the part of a horizon that it is expected to fill, going by the age of those
 * like it that already run.
 */
public final class DemandPolicy {
    // These three are in units of a machine's start-up time, which is also what a needless purchase wastes.
    private static final double SHORTEST_HORIZON = 1;
    private static final double LOAD_MEMORY = 1;
    private static final double STUCK_AFTER = 2;

    /** The mean load only ever nears zero. Less than this part of a node does not keep it. */
    private static final double TRACE_OF_LOAD = 0.1;

    private final Resources shape;
    private final Timing timing;
    private final RecentPeak keep;
    private double meanLoad = Double.NaN;
    private long lastMillis;

    /**
     * The times by which it judges.
     *
     * @param startUp from asking for a machine until it takes work
     * @param horizon the longest that waiting work is given to clear. With zero, all of it is bought for at once.
     * @param linger how long a machine stays after it was last needed
     */
    public record Timing(Duration startUp, Duration horizon, Duration linger) {
        public static Timing defaults(Duration startUp) {
            return new Timing(startUp, startUp.multipliedBy(6), Duration.ofSeconds(30));
        }
    }

    /** The shape is what one new machine offers. */
    public DemandPolicy(Resources shape, Timing timing) {
        this.shape = shape;
        this.timing = timing;
        keep = new RecentPeak(timing.linger());
    }

    /** A node is expected to be held for as long again as its oldest application has lived. Among equals, the emptier is cheaper. */
    public static double costOfDraining(Survey.Holding node) {
        return (double) node.oldestMillis() + node.used().dominantShareOf(node.capacity());
    }

    /**
     * Call it every few seconds.
     *
     * @param nodes those of the group's own that take work
     * @param starting how many are on their way
     */
    public Goal goal(Load load, List<Survey.Holding> nodes, int starting, long nowMillis) {
        int serving = nodes.size();
        double used = nodes.stream()
                .mapToDouble(node -> node.used().dominantShareOf(node.capacity()))
                .sum();
        boolean isFirst = Double.isNaN(meanLoad);
        meanLoad = isFirst
                ? used
                : used + (meanLoad - used) * Math.exp((double) (lastMillis - nowMillis) / startUps(LOAD_MEMORY));
        lastMillis = nowMillis;

        List<Load.Waiting> waiting = load.waiting().stream()
                .filter(kind -> kind.size().fitsIn(shape))
                .toList();
        int worth = worthBuying(load, waiting);
        // A machine that has just come is given time to be of use.
        int kept = keep.with(
                Math.max(
                        (int) Math.ceil(Math.max(used - 1e-9, meanLoad - TRACE_OF_LOAD)),
                        isFirst || worth > 0 || starting > 0 ? serving + Math.max(worth, starting) : 0),
                nowMillis);
        if (waiting.isEmpty()) {
            return new Goal(
                    0,
                    kept,
                    String.format(
                            Locale.ROOT,
                            "Nothing waits that a node would help. The load fills %.1f nodes, and has lately filled %.1f.",
                            used,
                            meanLoad));
        }
        // A draining node is paid for anyway and has no start-up, so even the shortest work calls it back.
        int filled = nodesFor(waiting, kind -> 1);
        return new Goal(
                worth > 0 ? serving + worth : 0,
                Math.max(serving, kept),
                serving + starting + filled,
                String.format(
                        Locale.ROOT,
                        "Waiting containers: %,d. Nodes that they would fill: %,d. Worth starting, by how long they seem to run: %,d. On their way: %,d.",
                        waiting.stream().mapToLong(Load.Waiting::count).sum(),
                        filled,
                        worth,
                        starting));
    }

    private int worthBuying(Load load, List<Load.Waiting> waiting) {
        double horizon = horizon(waiting, load.waitingApplications());
        ToDoubleFunction<Load.Waiting> weight = kind -> kind.together() ? 1 : weight(kind.ageMillis(), horizon);
        double wanted = waiting.stream()
                .mapToDouble(kind -> weight.applyAsDouble(kind) * volume(kind))
                .sum();
        double comingFree = load.running().stream()
                .mapToDouble(kind ->
                        (1 - weight(kind.ageMillis(), horizon)) * kind.total().dominantShareOf(shape))
                .sum();
        double unmet = wanted <= comingFree ? 0 : 1 - comingFree / wanted;
        // Room that comes free bit by bit is of no use to a gang, or to an ask that has long had none of it.
        return nodesFor(
                waiting,
                kind -> weight.applyAsDouble(kind)
                        * (kind.together() || (double) kind.stuckMillis() >= startUps(STUCK_AFTER) ? 1 : unmet));
    }

    /**
     * Each node bought wastes its start-up, and with n of them work w keeps its applications waiting for w / n. The sum of the
     * two, a second for a second, is least when that wait goes with the square root of the work.
     */
    private double horizon(List<Load.Waiting> waiting, int applications) {
        double work = waiting.stream()
                .mapToDouble(kind -> volume(kind) * expectedMillis(kind.ageMillis()))
                .sum();
        double best = Math.sqrt(work * startUps(1) / Math.max(1, applications));
        return Math.min((double) timing.horizon().toMillis(), Math.max(startUps(SHORTEST_HORIZON), best));
    }

    private static double weight(long ageMillis, double horizon) {
        return Math.min(1, expectedMillis(ageMillis) / horizon);
    }

    /** A container that is seen at some moment of its life is, on average, half way through it. */
    private static double expectedMillis(long ageMillis) {
        return 2 * (double) Math.max(1, ageMillis);
    }

    private double volume(Load.Waiting kind) {
        return (double) kind.count() * kind.size().dominantShareOf(shape);
    }

    private double startUps(double count) {
        return count * (double) Math.max(1, timing.startUp().toMillis());
    }

    private int nodesFor(List<Load.Waiting> waiting, ToDoubleFunction<Load.Waiting> part) {
        Map<Resources, Double> parts = new LinkedHashMap<>();
        waiting.forEach(
                kind -> parts.merge(kind.size(), part.applyAsDouble(kind) * (double) kind.count(), Double::sum));
        Map<Resources, Long> counts = new LinkedHashMap<>();
        parts.forEach((size, count) -> counts.put(size, (long) Math.ceil(count)));
        return Bins.needed(counts, shape);
    }
}
