package dev.heddle.sim.clusters;

import dev.heddle.cluster.Effect;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.replay.Outcome;
import dev.heddle.sim.replay.Playback;
import dev.heddle.sim.replay.Setup;
import dev.heddle.sim.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Equal clusters in one data centre.
 *
 * @param seed draws each job's home, with the weight 1 / rank
 */
public record Site(Setup each, int clusters, long seed) {
    /** The least between ticks, which only fair shares, reservations and preemption need here. */
    private static final long TICK_MILLIS = 30_000;

    /** A tick visits every live application, and an overloaded cluster has thousands for days. */
    private static final long TICK_MILLIS_FOR_EACH = 100;

    /** The nodes of one cluster, if together they are to be this full from the first submission to the last. */
    public static int nodesFor(Trace trace, Resources nodeSize, int clusters, int percentUsed) {
        double hours = trace.submissionHours();
        if (hours == 0) {
            throw new SimulationException(
                    "All of the trace's jobs come at once, so it says nothing of the clusters' size. Give --nodes.");
        }
        return (int) Math.max(1, Math.round(trace.nodeHours(nodeSize) / hours / clusters * 100 / percentUsed));
    }

    /** {@code progress} is told how many jobs have ended, now and then. */
    public Shared.Result play(Trace trace, Sharing sharing, IntConsumer progress) {
        Spectator spectator = new Spectator();
        Playback playback = switch (sharing) {
            case FIXED, BORROWING -> new Playback(each, clusters, drawnHomes(), trace, spectator);
            case ROUTING -> new Playback(each, clusters, new Routing(), trace, spectator);
            case POOLED -> new Playback(each.withNodes(each.nodes() * clusters), trace, spectator);
        };
        Loans loans = new Loans(playback.clusters());
        if (sharing == Sharing.BORROWING) {
            loans.begin();
        }
        playback.run(ended -> {
            progress.accept(ended);
            return true;
        });
        return new Shared.Result(
                Outcome.Spread.of(spectator.jobs.stream().mapToDouble(Playback.Ended::jobSeconds)),
                Outcome.Spread.of(spectator.jobs.stream().mapToDouble(Playback.Ended::waitSeconds)),
                loans.containers(),
                playback.cluster().millis() / 1e3);
    }

    private Playback.Placing drawnHomes() {
        Random random = new Random(seed);
        double total = IntStream.rangeClosed(1, clusters)
                .mapToDouble(rank -> 1.0 / rank)
                .sum();
        return (job, all) -> {
            double left = random.nextDouble() * total;
            int rank = 1;
            for (; rank < clusters && left >= 1.0 / rank; rank++) {
                left -= 1.0 / rank;
            }
            return all.get(rank - 1);
        };
    }

    private static final class Spectator implements Playback.Audience {
        final List<Playback.Ended> jobs = new ArrayList<>();

        private long live;

        @Override
        public void heard(Effect effect, long nowMillis) {
            if (effect instanceof Effect.AttemptBegan) {
                live++;
            } else if (effect instanceof Effect.AttemptEnded) {
                live--;
            }
        }

        @Override
        public void ended(Playback.Ended job) {
            jobs.add(job);
        }

        @Override
        public long tickMillis(boolean anyWaits) {
            return Math.max(TICK_MILLIS, live * TICK_MILLIS_FOR_EACH);
        }
    }
}
