package dev.heddle.sim.elastic;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.autoscale.group.DemandPolicy;
import dev.heddle.autoscale.group.TargetTracking;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Job;
import dev.heddle.sim.trace.Trace;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Plays one trace under Heddle's policy, under target tracking and on a fixed size. Each play is independent of the others. */
public final class Contest {
    /** How often a policy looks, as the controller does by default. */
    public static final Duration ROUND = Duration.ofSeconds(5);

    /** Work that waits for much longer, with nothing running, is taken to be stuck. */
    public static final Duration LONGEST_START_UP = Duration.ofMinutes(20);

    /** A fixed size is only watched, for the charts. */
    private static final long WATCH_MILLIS = 30_000;

    private final Cloud cloud;
    private final Trace trace;
    private final DemandPolicy.Timing timing;
    private final Tracking tracking;

    /** The rules of {@link TargetTracking} for CPU, with the time between samples. */
    public record Tracking(
            int targetPercent, Duration sample, int growAfter, int shrinkAfter, int shrinkBelowPercent) {}

    public Contest(Cloud cloud, Trace trace, DemandPolicy.Timing timing, Tracking tracking) {
        this.cloud = cloud;
        this.trace = trace;
        this.timing = timing;
        this.tracking = tracking;
    }

    /**
     * Plays everything, on two threads.
     *
     * @param slowdown the most that the fixed size's mean job time may be, over target tracking's
     * @param progress is told what the calling thread is playing
     */
    public Standings run(List<Integer> otherTargets, double slowdown, Consumer<String> progress) {
        CompletableFuture<Bill> own = CompletableFuture.supplyAsync(this::heddle);
        CompletableFuture<Map<Integer, Bill>> others = own.thenApplyAsync(unused -> otherTargets.stream()
                .distinct()
                .filter(percent -> percent != tracking.targetPercent())
                .collect(Collectors.toMap(percent -> percent, this::targetTracking)));
        progress.accept("Playing target tracking");
        Bill tracked = targetTracking(tracking.targetPercent());
        progress.accept("Looking for the fixed size");
        Bill fixed = fixed(slowdown * tracked.meanJobSeconds());
        progress.accept("Playing the rest");
        SortedMap<Integer, Bill> byTarget = new TreeMap<>(Map.of(tracking.targetPercent(), tracked));
        try {
            byTarget.putAll(others.join());
        } catch (CompletionException e) {
            throw e.getCause() instanceof SimulationException refusal ? refusal : e;
        }
        Map<String, Bill> policies = new LinkedHashMap<>();
        policies.put(Standings.HEDDLE, own.join());
        policies.put(Standings.TRACKING, tracked);
        policies.put(Standings.FIXED, fixed);
        return new Standings(policies, floorNodeHours(), byTarget);
    }

    public Bill heddle() {
        return play(
                with(cloud.start().withElastic(true)),
                new Steering.ByDemand(
                        new DemandPolicy(cloud.start().nodeSize(), timing), cloud.bounds(), ROUND.toMillis()));
    }

    /** An empty group has no CPU to measure, so it keeps one node. */
    Bill targetTracking(int percent) {
        TargetTracking.Rules rules = new TargetTracking.Rules(
                percent / 100.0, tracking.growAfter(), tracking.shrinkAfter(), tracking.shrinkBelowPercent() / 100.0);
        Cloud plain = new Cloud(
                cloud.start().withElastic(false),
                new Bounds(Math.max(1, cloud.bounds().min()), cloud.bounds().max()),
                cloud.startUp());
        return play(
                plain,
                new Steering.ByCpu(
                        new TargetTracking(rules),
                        plain,
                        ROUND.toMillis(),
                        tracking.sample().toMillis()));
    }

    /** The smallest constant size with at most this mean job time, or else the largest allowed. It takes more nodes never to be slower. */
    Bill fixed(double meanJobSeconds) {
        int tooFew = Math.max(1, cloud.bounds().min()) - 1;
        int enough = cloud.bounds().max();
        Bill best = null;
        while (enough - tooFew > 1) {
            // The answer may be 5 or 500, and a size that is far too small is soon given up.
            int size = Math.max(tooFew + 1, (int) Math.sqrt((double) tooFew * enough));
            Optional<Bill> bill = onFixed(size, meanJobSeconds);
            if (bill.isPresent()) {
                best = bill.get();
                enough = size;
            } else {
                tooFew = size;
            }
        }
        return best != null ? best : onFixed(enough, Double.POSITIVE_INFINITY).orElseThrow();
    }

    private Optional<Bill> onFixed(int size, double meanJobSeconds) {
        try {
            return new ElasticRun(
                            with(cloud.start().withElastic(false).withNodes(size)),
                            trace,
                            new Steering.Fixed(WATCH_MILLIS))
                    .play(meanJobSeconds * trace.jobs().size());
        } catch (SimulationException e) {
            // Every job has run under target tracking, so these nodes are too few for one of them.
            if (size < cloud.bounds().max()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The node-hours that the containers themselves fill, were no job ever to wait. */
    public double floorNodeHours() {
        Resources node = cloud.start().nodeSize();
        double nodeMillis = 0;
        for (Job job : trace.jobs()) {
            nodeMillis += job.master().dominantShareOf(node) * (double) job.leastMillis();
            nodeMillis += job.tasks()
                    .mapToDouble(tasks ->
                            tasks.size().dominantShareOf(node) * tasks.count() * (double) tasks.durationMillis())
                    .sum();
        }
        return nodeMillis / 3_600_000;
    }

    private Cloud with(Setup start) {
        return new Cloud(start, cloud.bounds(), cloud.startUp());
    }

    private Bill play(Cloud on, Steering steering) {
        return new ElasticRun(on, trace, steering)
                .play(Double.POSITIVE_INFINITY)
                .orElseThrow();
    }
}
