package dev.heddle.sim.elastic;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.autoscale.group.DemandPolicy;
import dev.heddle.autoscale.group.TargetTracking;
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
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Plays one trace under Heddle's policy, under target tracking and on a fixed size. Each play is independent of the others. */
public final class Contest {
    /** How often a policy looks, as the controller does by default. */
    public static final Duration ROUND = Duration.ofSeconds(5);

    /** Work that waits for much longer, with nothing running, is taken to be stuck. */
    public static final Duration LONGEST_START_UP = Duration.ofMinutes(20);

    private static final int MAX_AT_ONCE = 4;

    /** A size that is slower than this many times the limit says little of where the limit is. */
    private static final double GIVE_UP_AT = 2;

    /** Of each play that is under way, by its name. */
    private final Map<String, Integer> endedJobs = new ConcurrentSkipListMap<>();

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
     * Plays everything, several plays at once.
     *
     * @param slowdown the most that the fixed size's mean job time may be, over target tracking's
     * @param progress is told on the calling thread how far the plays are
     */
    public Standings run(List<Integer> otherTargets, double slowdown, Consumer<String> progress) {
        ExecutorService threads = Executors.newFixedThreadPool(
                Math.min(MAX_AT_ONCE, Runtime.getRuntime().availableProcessors()));
        try {
            // The search needs target tracking's time, and is the longest, so one thread does both without a break.
            CompletableFuture<List<Bill>> peers = CompletableFuture.supplyAsync(
                    () -> {
                        Bill tracked = targetTracking(tracking.targetPercent());
                        return List.of(tracked, fixed(slowdown * tracked.meanJobSeconds()));
                    },
                    threads);
            CompletableFuture<Bill> own = CompletableFuture.supplyAsync(this::heddle, threads);
            Map<Integer, CompletableFuture<Bill>> others = otherTargets.stream()
                    .distinct()
                    .filter(percent -> percent != tracking.targetPercent())
                    .collect(Collectors.toMap(
                            percent -> percent,
                            percent -> CompletableFuture.supplyAsync(() -> targetTracking(percent), threads)));

            Map<String, Bill> policies = new LinkedHashMap<>();
            policies.put(Standings.HEDDLE, await(own, progress));
            Bill tracked = await(peers, progress).get(0);
            policies.put(Standings.TRACKING, tracked);
            policies.put(Standings.FIXED, peers.join().get(1));
            SortedMap<Integer, Bill> byTarget = new TreeMap<>(Map.of(tracking.targetPercent(), tracked));
            others.forEach((percent, bill) -> byTarget.put(percent, await(bill, progress)));
            return new Standings(policies, floorNodeHours(), byTarget);
        } finally {
            threads.shutdownNow();
        }
    }

    public Bill heddle() {
        return play(
                Standings.HEDDLE,
                with(cloud.start().withElastic(true)),
                new Steering.ByDemand(new DemandPolicy(cloud.start().nodeSize(), timing), cloud.bounds()));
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
                "%s at %d".formatted(Standings.TRACKING, percent),
                plain,
                new Steering.ByCpu(
                        new TargetTracking(rules), plain, tracking.sample().toMillis()));
    }

    /** The smallest constant size with at most this mean job time, or else the largest allowed. */
    Bill fixed(double meanJobSeconds) {
        int max = cloud.bounds().max();
        double least =
                trace.jobs().stream().mapToLong(Job::leastMillis).average().orElse(0) / 1e3;
        int guess = (int) (floorNodeHours() / Math.max(1, trace.submissionHours()));
        return new SizeSearch(size -> onFixed(size, GIVE_UP_AT * meanJobSeconds), least, meanJobSeconds)
                .smallest(Math.max(1, cloud.bounds().min()), max, guess)
                .orElseGet(() -> onFixed(max, Double.POSITIVE_INFINITY).orElseThrow());
    }

    private Optional<Bill> onFixed(int size, double mostMeanSeconds) {
        try {
            return play(
                    "%d fixed nodes".formatted(size),
                    with(cloud.start().withElastic(false).withNodes(size)),
                    new Steering.Fixed(),
                    mostMeanSeconds);
        } catch (SimulationException e) {
            // Every job has run under target tracking, so these nodes are too few for one of them.
            if (size < cloud.bounds().max()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private double floorNodeHours() {
        return trace.nodeHours(cloud.start().nodeSize());
    }

    private Cloud with(Setup start) {
        return new Cloud(start, cloud.bounds(), cloud.startUp());
    }

    private Bill play(String name, Cloud on, Steering steering) {
        return play(name, on, steering, Double.POSITIVE_INFINITY).orElseThrow();
    }

    private Optional<Bill> play(String name, Cloud on, Steering steering, double mostMeanSeconds) {
        try {
            return new ElasticRun(on, trace, steering)
                    .play(mostMeanSeconds * trace.jobs().size(), ended -> {
                        if (Thread.currentThread().isInterrupted()) {
                            throw new CancellationException("Another play has failed");
                        }
                        endedJobs.put(name, ended);
                    });
        } finally {
            endedJobs.remove(name);
        }
    }

    private <T> T await(CompletableFuture<T> play, Consumer<String> progress) {
        try {
            while (play.copy()
                            .completeOnTimeout(null, 200, TimeUnit.MILLISECONDS)
                            .join()
                    == null) {
                progress.accept(endedJobs.entrySet().stream()
                        .map(each -> "%s: %d%%"
                                .formatted(
                                        each.getKey(),
                                        100L * each.getValue() / trace.jobs().size()))
                        .collect(Collectors.joining(", ", "Playing ", "")));
            }
            return play.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof SimulationException refusal ? refusal : e;
        }
    }
}
