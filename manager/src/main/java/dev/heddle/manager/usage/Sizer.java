package dev.heddle.manager.usage;

import static java.util.stream.Collectors.toMap;

import dev.heddle.autoscale.size.Job;
import dev.heddle.autoscale.size.JobKey;
import dev.heddle.autoscale.size.Run;
import dev.heddle.autoscale.size.RunMeter;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.store.Change;
import dev.heddle.yarn.usage.UsageReport;
import dev.heddle.yarn.usage.Use;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Follows each application that is measured or has a history: it files what the run used, and tells the core what to
 * charge. Handler threads bring readings, and a chore calls {@link #review} once a second.
 */
public final class Sizer {
    /** The last readings of an application may come after its end. */
    private static final Duration AFTERMATH = Duration.ofMinutes(1);

    /** How often a run that goes on is filed, and so how much of its history a restart of the manager can lose. */
    private static final Duration FILING_INTERVAL = Duration.ofMinutes(15);

    private final Writer writer;
    private final Published published;
    private final Readings readings;
    private final Histories histories;
    private final Map<ApplicationKey, Followed> followed = new ConcurrentHashMap<>();
    private final long startedMillis = System.currentTimeMillis();
    private volatile boolean charging = true;

    /** Guarded by its own lock. */
    private static final class Followed {
        final JobKey job;
        final RunMeter meter;
        final long sinceMillis = System.currentTimeMillis();
        Estimates told = Estimates.NONE;
        boolean hasNews;
        boolean filedAsEnded;
        long filedAtMillis = sinceMillis;

        Followed(Job job, ApplicationKey application, long submittedMillis) {
            this.job = job.key();
            meter = new RunMeter(job, application, submittedMillis);
        }
    }

    public Sizer(Writer writer, Published published, Readings readings, List<Change.History> stored, int maxJobs) {
        this.writer = writer;
        this.published = published;
        this.readings = readings;
        histories = new Histories(stored, maxJobs);
    }

    /**
     * Begins to follow an application whose job has a history. Returns what to charge it, which the caller gives to the core with
     * the submission, so that even its master is placed by that.
     */
    public Optional<Command.Estimate> admit(Submission submission, long submittedMillis) {
        if (histories.of(JobKey.of(submission)).runs().isEmpty()) {
            return Optional.empty();
        }
        Followed run = follow(submission, submittedMillis);
        synchronized (run) {
            run.told = charging ? run.meter.estimates(System.currentTimeMillis()) : Estimates.NONE;
            return Optional.of(new Command.Estimate(submission.id(), run.told));
        }
    }

    void take(ApplicationStatus application, UsageReport.Reading reading) {
        // An agent that was away for long may bring news of a run that has been filed for good.
        if (reading.peakMib() <= 0 || isOver(application, System.currentTimeMillis())) {
            return;
        }
        Followed run =
                follow(application.stored().submission(), application.stored().submittedMillis());
        long now = System.currentTimeMillis();
        Use use = reading.use();
        synchronized (run) {
            run.hasNews = true;
            if (reading.stage() != UsageReport.Stage.RUNNING) {
                run.meter.ended(
                        reading.role(),
                        reading.granted(),
                        reading.peakMib(),
                        reading.stage() == UsageReport.Stage.CUT_SHORT,
                        now);
            }
            // A task that was over before the first round has only this reading.
            if (use.memoryMib() >= 0 && use.milliCores() >= 0) {
                run.meter.read(
                        reading.role(),
                        reading.granted(),
                        Resources.of(use.memoryMib(), use.milliCores()),
                        reading.peakMib(),
                        now);
            }
        }
    }

    private Followed follow(Submission submission, long submittedMillis) {
        return followed.computeIfAbsent(
                submission.id(), id -> new Followed(histories.of(JobKey.of(submission)), id, submittedMillis));
    }

    /** Every job, with all that has been measured until now. */
    List<Job> jobs() {
        Map<JobKey, Job> jobs = histories.all().stream().collect(toMap(Job::key, job -> job));
        followed.forEach((id, run) -> published.application(id).ifPresent(application -> {
            synchronized (run) {
                Run soFar = run.meter.run(wasSeenToSucceed(application));
                if (!soFar.roles().isEmpty()) {
                    jobs.put(
                            run.job,
                            jobs.getOrDefault(run.job, histories.of(run.job))
                                    .with(
                                            soFar,
                                            application.stored().submission().type()));
                }
            }
        }));
        return List.copyOf(jobs.values());
    }

    public void review() {
        charging = readings.coverEveryNode();

        long now = System.currentTimeMillis();
        // One that is unknown may still be on its way to the writer.
        followed.entrySet()
                .removeIf(entry -> published
                        .application(entry.getKey())
                        .map(application -> review(application, entry.getValue(), now))
                        .orElse(now - entry.getValue().sinceMillis > AFTERMATH.toMillis()));
    }

    /** Returns whether the application need be followed no longer. */
    private boolean review(ApplicationStatus application, Followed run, long now) {
        boolean ended = application.state().ended();
        synchronized (run) {
            boolean isDue = ended
                    ? run.hasNews || !run.filedAsEnded
                    : run.hasNews && now - run.filedAtMillis >= FILING_INTERVAL.toMillis();
            if (isDue && !run.meter.run(false).roles().isEmpty()) {
                Run used = run.meter.run(wasSeenToSucceed(application));
                Change history = histories.add(
                        run.job, application.stored().submission().type(), ended ? used.withoutDays() : used);
                var unused = writer.submit(Lane.OWN, core -> {
                    core.store(history);
                    return history;
                });
                run.hasNews = false;
                run.filedAsEnded = ended;
                run.filedAtMillis = now;
            }
            Estimates due = charging && !ended ? run.meter.estimates(now) : Estimates.NONE;
            if (!ended && !due.equals(run.told)) {
                writer.tell(Lane.OWN, new Command.Estimate(application.id(), due));
                run.told = due;
            }
        }
        return isOver(application, now);
    }

    private boolean wasSeenToSucceed(ApplicationStatus application) {
        Verdict verdict = application.stored().verdict();
        return application.state().ended()
                && verdict != Verdict.FAILED
                && verdict != Verdict.KILLED
                && application.stored().submittedMillis() >= startedMillis;
    }

    private static boolean isOver(ApplicationStatus application, long now) {
        return application.state().ended() && now - application.stored().endedMillis() > AFTERMATH.toMillis();
    }
}
