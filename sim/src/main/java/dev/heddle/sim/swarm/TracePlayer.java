package dev.heddle.sim.swarm;

import dev.heddle.sim.trace.Job;
import dev.heddle.sim.trace.Job.Tasks;
import dev.heddle.sim.trace.Trace;
import java.time.Duration;
import java.util.List;

/** Plays a trace through a swarm, with one unmanaged master for each job. */
public final class TracePlayer {
    private final Swarm swarm;
    private final Duration poll;
    private final double speed;
    private int unfinished;

    /** The jobs arrive as the swarm runs, {@code speed} times as fast as the trace says. */
    public TracePlayer(Swarm swarm, Trace trace, Duration poll, double speed) {
        this.swarm = swarm;
        this.poll = poll;
        this.speed = speed;
        trace.jobs().stream()
                .flatMap(Job::tasks)
                .map(Tasks::size)
                .distinct()
                .forEach(Footprint::of); // Refuses GPUs before anything is submitted.
        unfinished = trace.jobs().size();
        trace.jobs().forEach(job -> swarm.after(scaled(job.submitMillis()), () -> new Performance(job).begin()));
    }

    public boolean isDone() {
        return unfinished == 0;
    }

    private Duration scaled(long traceMillis) {
        return Duration.ofNanos(Math.round(Math.min(
                traceMillis * 1e6 / speed, (double) Lifetime.FOREVER.longest().toNanos())));
    }

    private final class Performance {
        private final Job job;
        private final FakeMaster master;
        private final long submittedNanos = System.nanoTime();
        private int stage;
        private int open;

        Performance(Job job) {
            this.job = job;
            master = swarm.submit(
                    new Application(job.name(), job.user(), job.queue().isEmpty() ? "default" : job.queue(), poll));
        }

        void begin() {
            swarm.after(scaled(job.startUpMillis()), this::nextStage);
        }

        private void nextStage() {
            if (stage == job.stages().size()) {
                master.finish();
                unfinished--;
                return;
            }
            List<Tasks> groups = job.stages().get(stage++);
            open = groups.size();
            for (Tasks tasks : groups) {
                Demand demand = Demand.of(tasks.count(), tasks.size(), Lifetime.of(scaled(tasks.durationMillis())));
                swarm.after(
                        scaled(tasks.delayMillis()).minusNanos(System.nanoTime() - submittedNanos),
                        () -> master.want(demand, this::groupDone));
            }
        }

        private void groupDone() {
            if (--open == 0) {
                nextStage();
            }
        }
    }
}
