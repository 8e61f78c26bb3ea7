package dev.heddle.sim.replay;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.trace.Job;
import dev.heddle.sim.trace.Trace;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Plays a trace on one setup. The same inputs always give the same outcome. */
public final class Replay {
    private static final long SECOND_MILLIS = 1000;

    /** With nothing waiting, a tick has nothing to decide, and only feeds the charts. */
    private static final long QUIET_TICK_MILLIS = 30_000;

    /** Jobs that have waited this long, with no task running anywhere, wait for one another or for too much. */
    private static final long STALL_MILLIS = Duration.ofMinutes(30).toMillis();

    private final Setup setup;
    private final Trace trace;
    private final VirtualCluster cluster;
    private final Tallies tallies;
    private final Map<ApplicationKey, Performance> live = new LinkedHashMap<>();
    private final Set<Performance> polling = new LinkedHashSet<>();
    private int submitted;
    private int unplacedMasters;
    private long lastTickMillis = -QUIET_TICK_MILLIS;
    private long lastBusyMillis;

    private Replay(Setup setup, Trace trace) {
        this.setup = setup;
        this.trace = trace;
        tallies = new Tallies(setup);
        cluster = new VirtualCluster(setup, this::heard);
    }

    /**
     * Returns when every job has ended.
     *
     * @param progress is told how many have, now and then
     * @throws SimulationException if a job is refused or can never run
     */
    public static Outcome run(Setup setup, Trace trace, IntConsumer progress) {
        return new Replay(setup, trace).run(progress);
    }

    private Outcome run(IntConsumer progress) {
        cluster.after(0, this::submitNext);
        cluster.after(0, this::everySecond);
        try {
            for (long moment = 0; submitted < trace.jobs().size() || !live.isEmpty(); moment++) {
                cluster.advance();
                if (moment % 1024 == 0) {
                    progress.accept(submitted - live.size());
                }
            }
        } catch (RefusedException refusal) {
            throw new SimulationException(withJobNames(String.valueOf(refusal.getMessage())), refusal);
        }
        cluster.apply(new Command.Tick(Map.of()));
        return tallies.outcome(cluster.millis());
    }

    private void submitNext() {
        Job job = trace.jobs().get(submitted++);
        Performance performance = new Performance(job, new ApplicationKey(0, submitted), cluster, polling::add);
        live.put(performance.id, performance);
        cluster.apply(performance.submission());
        if (submitted < trace.jobs().size()) {
            cluster.after(trace.jobs().get(submitted).submitMillis() - cluster.millis(), this::submitNext);
        }
    }

    private void everySecond() {
        polling.removeIf(performance -> !performance.poll());
        boolean waits = !polling.isEmpty() || unplacedMasters > 0;
        if (waits || tallies.lastSawWaiting() || cluster.millis() - lastTickMillis >= QUIET_TICK_MILLIS) {
            lastTickMillis = cluster.millis();
            cluster.apply(new Command.Tick(Map.of()));
        }
        if (!waits || live.values().stream().anyMatch(Performance::isBusy)) {
            lastBusyMillis = cluster.millis();
        } else if (cluster.millis() - lastBusyMillis > STALL_MILLIS) {
            ApplicationKey first = live.keySet().iterator().next();
            throw new SimulationException(
                    withJobNames("No task can start any more. %s waits: %s".formatted(first, cluster.why(first))));
        }
        cluster.after(SECOND_MILLIS, this::everySecond);
    }

    private void heard(Effect effect) {
        if (effect instanceof Effect.LaunchMaster launch) {
            unplacedMasters--;
            begin(launch.container().id().attempt(), launch.container());
        } else if (effect instanceof Effect.AttemptBegan began) {
            if (of(began.attempt().application()).job.master().isNone()) {
                begin(began.attempt(), null);
            } else {
                unplacedMasters++;
            }
        } else if (effect instanceof Effect.AttemptEnded ended) {
            Optional.ofNullable(live.get(ended.attempt().application())).ifPresent(Performance::attemptEnded);
        } else if (effect instanceof Effect.StopContainer stop) {
            Optional.ofNullable(live.get(stop.container().application())).ifPresent(this::wake);
        } else if (effect instanceof Effect.Store store && store.record() instanceof Durable.ApplicationRecord record) {
            stored(record);
        } else if (effect instanceof Effect.PublishQueues queues) {

            tallies.sample(cluster.millis(), queues.root());
        }
    }

    private void begin(AttemptKey attempt, @Nullable ContainerInfo master) {
        Performance performance = of(attempt.application());
        cluster.after(0, () -> performance.begin(attempt, master));
    }

    private void wake(Performance performance) {
        cluster.after(0, () -> polling.add(performance));
    }

    private void stored(Durable.ApplicationRecord record) {
        Performance performance = live.get(record.submission().id());
        if (performance == null) {
            return;
        }
        performance.queue = record.queue();
        if (record.state() == ApplicationState.FINISHED) {
            performance.attemptEnded();
            live.remove(performance.id);
            tallies.ended(performance, cluster.millis());
        } else if (record.state().ended()) {
            throw new SimulationException("On %s, job %s did not run: %s"
                    .formatted(setup.name(), performance.job.name(), record.diagnostics()));
        }
    }

    private Performance of(ApplicationKey id) {
        return requireNonNull(live.get(id));
    }

    private String withJobNames(String message) {
        return "On %s: %s"
                .formatted(
                        setup.name(),
                        Pattern.compile("application_0_(\\d+)")
                                .matcher(message)
                                .replaceAll(id -> Matcher.quoteReplacement("job "
                                        + trace.jobs()
                                                .get(Integer.parseInt(id.group(1)) - 1)
                                                .name())));
    }
}
