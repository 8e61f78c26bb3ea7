package dev.heddle.sim.replay;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.trace.Job;
import dev.heddle.sim.trace.Trace;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Submits a trace's jobs to virtual clusters, and plays their masters. The same inputs always give the same run. */
public final class Playback {
    private static final long SECOND_MILLIS = 1000;

    /** Jobs that have waited this long, with no task running anywhere, wait for one another or for too much. */
    private static final long STALL_MILLIS = Duration.ofMinutes(30).toMillis();

    private final Setup setup;
    private final Trace trace;
    private final Audience audience;
    private final Placing placing;
    private final Agenda agenda = new Agenda();
    private final List<VirtualCluster> clusters;
    private final VirtualCluster cluster;
    private final Map<ApplicationKey, Performance> live = new LinkedHashMap<>();
    private final Set<Performance> waiting = new HashSet<>();

    /** Those with something to say or to hear at the next second. In a backlog they are few of those that wait. */
    private final Set<Performance> polling = new LinkedHashSet<>();

    private int submitted;
    private long unsubmittedMillis;
    private int unplacedMasters;
    private long lastTickMillis = Integer.MIN_VALUE;
    private long lastBusyMillis;

    /** Whoever measures the run. It must not apply commands from within these calls. */
    public interface Audience {
        void heard(Effect effect, long nowMillis);

        void ended(Ended job);

        /** The time from one tick to the next. */
        long tickMillis(boolean anyWaits);
    }

    /**
     * A job that has ended.
     *
     * @param killed its containers that were preempted, or lost with their nodes, and its tasks whose output was lost
     */
    public record Ended(String queue, double waitSeconds, double jobSeconds, int killed) {}

    /** Chooses each job's home, at its submission. */
    public interface Placing {
        VirtualCluster home(Job job, List<VirtualCluster> clusters);
    }

    public Playback(Setup setup, Trace trace, Audience audience) {
        this(setup, 1, (job, all) -> all.get(0), trace, audience);
    }

    /** On this many clusters, each with the setup. */
    public Playback(Setup setup, int count, Placing placing, Trace trace, Audience audience) {
        this.setup = setup;
        this.placing = placing;
        this.trace = trace;
        this.audience = audience;
        unsubmittedMillis = trace.jobs().stream().mapToLong(Job::leastMillis).sum();
        clusters = IntStream.range(0, count)
                .mapToObj(number -> new VirtualCluster(setup, number, agenda, this::heard))
                .toList();
        cluster = clusters.get(0);
    }

    public List<VirtualCluster> clusters() {
        return clusters;
    }

    /** The first, which is mostly the only one. */
    public VirtualCluster cluster() {
        return cluster;
    }

    /** The least that the times of the jobs that have not ended can add up to. */
    public double leastJobSeconds() {
        return (unsubmittedMillis
                        + live.values().stream()
                                .mapToLong(each ->
                                        Math.max(each.job.leastMillis(), cluster.millis() - each.job.submitMillis()))
                                .sum())
                / 1e3;
    }

    /** Whether a later stage of some job still needs what a task has left on the node. */
    public boolean needsOutputOn(NodeKey node) {
        return live.values().stream().anyMatch(performance -> performance.needsOutputOn(node));
    }

    /**
     * Plays until every job has ended, and says whether it got that far.
     *
     * @param goesOn is asked now and then, with the number of jobs that have ended
     * @throws SimulationException if a job is refused or can never run
     */
    public boolean run(IntPredicate goesOn) {
        cluster.after(0, this::submitNext);
        cluster.after(0, this::everySecond);
        try {
            for (long moment = 0; submitted < trace.jobs().size() || !live.isEmpty(); moment++) {
                agenda.advance();
                tellAll(new Command.Settle());
                if (moment % 1024 == 0 && !goesOn.test(submitted - live.size())) {
                    return false;
                }
            }
        } catch (RefusedException refusal) {
            throw new SimulationException(withJobNames(String.valueOf(refusal.getMessage())), refusal);
        }
        tellAll(new Command.Tick(Map.of()));
        return true;
    }

    private void tellAll(Command command) {
        for (int i = 0; i < clusters.size(); i++) {
            clusters.get(i).apply(command);
        }
    }

    private void submitNext() {
        Job job = trace.jobs().get(submitted++);
        Performance performance = new Performance(
                job, new ApplicationKey(0, submitted), placing.home(job, clusters), clusters, polling::add);
        live.put(performance.id, performance);
        unsubmittedMillis -= job.leastMillis();
        performance.cluster.apply(performance.submission());
        if (submitted < trace.jobs().size()) {
            cluster.after(trace.jobs().get(submitted).submitMillis() - cluster.millis(), this::submitNext);
        }
    }

    /** Lets the core grant, and masters start what they were granted, without waiting for the next second. */
    public void catchUp() {
        tellAll(new Command.Settle());
        poll();
    }

    private void poll() {
        List<Performance> due = List.copyOf(polling);
        polling.clear();
        for (Performance performance : due) {
            if (performance.poll()) {
                waiting.add(performance);
            } else {
                waiting.remove(performance);
            }
        }
    }

    private void everySecond() {
        poll();
        boolean waits = !waiting.isEmpty() || unplacedMasters > 0;
        if (cluster.millis() - lastTickMillis >= audience.tickMillis(waits)) {
            lastTickMillis = cluster.millis();
            tellAll(new Command.Tick(Map.of()));
        }
        if (!waits || live.values().stream().anyMatch(Performance::isBusy)) {
            lastBusyMillis = cluster.millis();
        } else if (cluster.millis() - lastBusyMillis > STALL_MILLIS) {
            ApplicationKey first = live.keySet().iterator().next();
            throw new SimulationException(withJobNames("No task can start any more. %s waits: %s"
                    .formatted(first, of(first).cluster.why(first))));
        }
        cluster.after(SECOND_MILLIS, this::everySecond);
    }

    private void heard(VirtualCluster source, Effect effect) {
        if (effect instanceof Effect.LaunchMaster launch) {
            unplacedMasters--;
            begin(launch.container().id().attempt(), launch.container());
        } else if (effect instanceof Effect.AttemptBegan began
                && isHome(source, began.attempt().application())) {
            if (of(began.attempt().application()).job.master().isNone()) {
                begin(began.attempt(), null);
            } else {
                unplacedMasters++;
            }
        } else if (effect instanceof Effect.AttemptEnded ended
                && isHome(source, ended.attempt().application())) {
            attemptEnded(of(ended.attempt().application()));
        } else if (effect instanceof Effect.GrantWaits grant && isHome(source, grant.application())) {
            polling.add(of(grant.application()));
        } else if (effect instanceof Effect.ContainerEnded ended
                && !source.granted(ended.container().info().id())) {
            // Its lender repeats the end until the master has heard it.
            Optional.ofNullable(live.get(ended.container().info().id().application()))
                    .ifPresent(polling::add);
        } else if (effect instanceof Effect.StopContainer stop) {
            Optional.ofNullable(live.get(stop.container().application())).ifPresent(this::wake);
        } else if (effect instanceof Effect.Store store
                && store.record() instanceof Durable.ApplicationRecord record
                && isHome(source, record.submission().id())) {
            stored(record);
        } else if (effect instanceof Effect.NodeGone gone) {
            live.values().stream()
                    .filter(performance -> performance.lose(gone.node()))
                    .forEach(this::wake);
        }
        audience.heard(effect, cluster.millis());
    }

    /** False for a job that has ended, and for a stand-in, which has its borrower's id. */
    private boolean isHome(VirtualCluster source, ApplicationKey id) {
        Performance performance = live.get(id);
        return performance != null && performance.cluster.equals(source);
    }

    private void begin(AttemptKey attempt, @Nullable ContainerInfo master) {
        Performance performance = of(attempt.application());
        cluster.after(0, () -> performance.begin(attempt, master));
    }

    private void attemptEnded(Performance performance) {
        performance.attemptEnded();
        waiting.remove(performance);
    }

    private void wake(Performance performance) {
        cluster.after(0, () -> polling.add(performance));
    }

    private void stored(Durable.ApplicationRecord record) {
        Performance performance = of(record.submission().id());
        performance.queue = record.queue();
        if (record.state() == ApplicationState.FINISHED) {
            attemptEnded(performance);
            live.remove(performance.id);
            long submittedAt = performance.job.submitMillis();
            audience.ended(new Ended(
                    performance.queue,
                    (performance.firstTaskMillis - submittedAt) / 1e3,
                    (cluster.millis() - submittedAt) / 1e3,
                    performance.killed));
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
