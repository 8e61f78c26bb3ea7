package dev.heddle.sim.replay;

import dev.heddle.sim.trace.Trace;
import java.util.function.IntConsumer;

/** Plays a trace on one setup. */
public final class Replay {
    private Replay() {}

    /**
     * Returns when every job has ended.
     *
     * @param progress is told how many have, now and then
     * @throws SimulationException if a job is refused or can never run
     */
    public static Outcome run(Setup setup, Trace trace, IntConsumer progress) {
        Tallies tallies = new Tallies(setup);
        Playback playback = new Playback(setup, trace, tallies);
        playback.run(ended -> {
            progress.accept(ended);
            return true;
        });
        return tallies.outcome(playback.cluster().millis());
    }
}
