package dev.heddle.sim.elastic;

import dev.heddle.cluster.Effect;
import dev.heddle.cluster.view.Survey;
import dev.heddle.sim.replay.Playback;
import dev.heddle.sim.replay.VirtualCluster;
import dev.heddle.sim.trace.Trace;
import java.util.Optional;

/** One trace under one policy. */
final class ElasticRun implements Playback.Audience {
    private final Steering steering;
    private final Playback playback;
    private final Pool pool;
    private final Ledger ledger = new Ledger();

    ElasticRun(Cloud cloud, Trace trace, Steering steering) {
        this.steering = steering;
        playback = new Playback(cloud.start(), trace, this);
        pool = new Pool(cloud, playback.cluster());
    }

    VirtualCluster cluster() {
        return playback.cluster();
    }

    /** Empty if the jobs' times add up to more than the limit, as soon as that is certain. */
    Optional<Bill> play(double mostJobSeconds) {
        playback.cluster().after(0, this::look);
        boolean ended = playback.run(count -> playback.leastJobSeconds() + ledger.jobSeconds() <= mostJobSeconds);
        return ended && ledger.jobSeconds() <= mostJobSeconds
                ? Optional.of(ledger.bill(pool, playback.cluster().millis()))
                : Optional.empty();
    }

    @Override
    public void heard(Effect effect, long nowMillis) {
        if (effect instanceof Effect.NodeGone gone) {
            pool.left(gone.node());
            ledger.nodes(pool.machines().size(), nowMillis);
        }
    }

    @Override
    public void ended(Playback.Ended job) {
        ledger.ended(job, playback.cluster().millis());
    }

    @Override
    public long tickMillis(boolean anyWaits) {
        return steering.everyMillis();
    }

    private void look() {
        VirtualCluster cluster = cluster();
        Survey survey = cluster.survey();
        ledger.load(
                survey.nodes().stream()
                        .mapToDouble(node -> node.used().dominantShareOf(node.capacity()))
                        .sum(),
                cluster.millis());
        steering.steer(survey, pool, playback);
        ledger.nodes(pool.machines().size(), cluster.millis());
        cluster.after(steering.everyMillis(), this::look);
    }
}
