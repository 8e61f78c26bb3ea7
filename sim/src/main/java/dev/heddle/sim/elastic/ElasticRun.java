package dev.heddle.sim.elastic;

import dev.heddle.cluster.Effect;
import dev.heddle.sim.replay.Playback;
import dev.heddle.sim.replay.VirtualCluster;
import dev.heddle.sim.trace.Trace;
import java.util.Optional;
import java.util.function.IntConsumer;

/** One trace under one policy. */
final class ElasticRun implements Playback.Audience {
    private final Steering steering;
    private final Playback playback;
    private final Pool pool;
    private final Ledger ledger = new Ledger();
    private int liveJobs;

    ElasticRun(Cloud cloud, Trace trace, Steering steering) {
        this.steering = steering;
        playback = new Playback(cloud.start(), trace, this);
        pool = new Pool(cloud, playback.cluster());
    }

    VirtualCluster cluster() {
        return playback.cluster();
    }

    /** Empty if the jobs' times add up to more than the limit, as soon as that is certain. */
    Optional<Bill> play(double mostJobSeconds, IntConsumer endedJobs) {
        playback.cluster().after(0, this::look);
        boolean ended = playback.run(count -> {
            endedJobs.accept(count);
            return Double.isInfinite(mostJobSeconds)
                    || playback.leastJobSeconds() + ledger.jobSeconds() <= mostJobSeconds;
        });
        return ended && ledger.jobSeconds() <= mostJobSeconds
                ? Optional.of(ledger.bill(pool, playback.cluster().millis()))
                : Optional.empty();
    }

    @Override
    public void heard(Effect effect, long nowMillis) {
        pool.heard(effect);
        if (effect instanceof Effect.NodeGone) {
            ledger.nodes(pool.machines().size(), nowMillis);
        } else if (effect instanceof Effect.AttemptBegan) {
            liveJobs++;
        } else if (effect instanceof Effect.AttemptEnded) {
            liveJobs--;
        }
    }

    @Override
    public void ended(Playback.Ended job) {
        ledger.ended(job, playback.cluster().millis());
    }

    @Override
    public long tickMillis(boolean anyWaits) {
        return steering.tickMillis(liveJobs);
    }

    private void look() {
        VirtualCluster cluster = cluster();
        // Start-up is a whole number of rounds. A policy would otherwise see each new node as ready,
        // and as idle while work waits.
        playback.catchUp();
        ledger.load(pool.load(), cluster.millis());
        steering.steer(pool, playback);
        ledger.nodes(pool.machines().size(), cluster.millis());
        cluster.after(Contest.ROUND.toMillis(), this::look);
    }
}
