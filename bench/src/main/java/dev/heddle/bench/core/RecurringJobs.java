package dev.heddle.bench.core;

import dev.heddle.autoscale.size.Job;
import dev.heddle.autoscale.size.JobKey;
import dev.heddle.autoscale.size.Run;
import dev.heddle.autoscale.size.RunMeter;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A generated model of jobs that run daily, played through the code by which the manager charges them. Here a task that passes
 * its charge is always killed, and runs again at the charge that then follows. Each number is a system property.
 */
public final class RecurringJobs {
    private static final int SEEDS = Integer.getInteger("seeds", 10);
    private static final int JOBS = Integer.getInteger("jobs", 200);
    private static final int DAYS = Integer.getInteger("days", 60);
    private static final int FIRST_COUNTED_DAY = Integer.getInteger("from-day", 15);
    private static final int TASKS = Integer.getInteger("tasks", 20);
    private static final double LEAST_MB = number("least-mb", 256);
    private static final double MOST_MB = number("most-mb", 16_384);
    private static final double LEAST_FACTOR = number("least-ask-factor", 1.5);
    private static final double MOST_FACTOR = number("most-ask-factor", 3);
    private static final double RUN_SIGMA = number("run-sigma", 0.08);
    private static final double TASK_SIGMA = number("task-sigma", 0.05);
    private static final double GROWING = number("growing", 0.2);
    private static final double GROWTH = number("growth", 1.01);
    private static final double WEEKLY = number("weekly", 0.1);
    private static final double WEEKLY_FACTOR = number("weekly-factor", 1.4);
    private static final double DOUBLING = number("doubling", 0.1);
    private static final Role TASK = new Role(false, 0);

    /** The sizes include those of the tries that were killed. */
    static final class Outcome {
        private double peaks;
        private double sizes;
        private long tasks;
        private long kills;

        void task(double peak, double size, int killed) {
            peaks += peak;
            sizes += size;
            tasks++;
            kills += killed;
        }

        double slackPercent() {
            return 100 * (1 - peaks / sizes);
        }

        double killedPercent() {
            return 100.0 * kills / tasks;
        }
    }

    final Outcome heddle = new Outcome();
    final Outcome owners = new Outcome();

    public static void main(String[] args) {
        RecurringJobs model = new RecurringJobs();
        IntStream.rangeClosed(1, SEEDS).forEach(model::play);
        System.out.printf(
                "owners' asks: %.1f%% slack, %.2f%% of tasks killed%n",
                model.owners.slackPercent(), model.owners.killedPercent());
        System.out.printf(
                "Heddle:       %.1f%% slack, %.2f%% of tasks killed%n",
                model.heddle.slackPercent(), model.heddle.killedPercent());
    }

    void play(int seed) {
        Random random = new Random(seed);
        for (int job = 0; job < JOBS; job++) {
            playJob(random);
        }
    }

    private void playJob(Random random) {
        double base = LEAST_MB * Math.pow(MOST_MB / LEAST_MB, random.nextDouble());
        long askedMb = (long) Math.ceil(base * random.nextDouble(LEAST_FACTOR, MOST_FACTOR) / 1024) * 1024;
        double kind = random.nextDouble();
        int special = 1 + random.nextInt(DAYS);
        Job job = new Job(new JobKey("", ""), "", List.of());
        for (int day = 1; day <= DAYS; day++) {
            double level = base * factor(kind, day, special) * Math.exp(RUN_SIGMA * random.nextGaussian());
            double[] peaks = DoubleStream.generate(() -> level * Math.exp(TASK_SIGMA * random.nextGaussian()))
                    .limit(TASKS)
                    .toArray();
            job = job.with(run(job, day, askedMb, peaks), "");
        }
    }

    private static double factor(double kind, int day, int special) {
        if (kind < GROWING) {
            return Math.pow(GROWTH, day - 1);
        }
        if (kind < GROWING + WEEKLY) {
            return day % 7 == special % 7 ? WEEKLY_FACTOR : 1;
        }
        return kind < GROWING + WEEKLY + DOUBLING && day >= special ? 2 : 1;
    }

    /** All tasks start together, so only a second try gains from what the run has shown. */
    private Run run(Job job, int day, long askedMb, double[] peaks) {
        long now = Duration.ofDays(day).toMillis();
        Resources asked = Resources.ofMibAndCores(askedMb, 1);
        RunMeter meter = new RunMeter(job, new ApplicationKey(1, day), now);
        long first = size(meter, now).orElse(askedMb);
        long[] sizes = new long[peaks.length];
        int[] kills = new int[peaks.length];
        List<Integer> waiting = IntStream.range(0, peaks.length).boxed().toList();
        for (long size = first; !waiting.isEmpty(); size = size(meter, now).orElse(2 * size)) {
            List<Integer> killed = new ArrayList<>();
            for (int task : waiting) {
                sizes[task] += size;
                meter.ended(TASK, asked, Math.min(size, (long) Math.ceil(peaks[task])), peaks[task] > size, now);
                if (peaks[task] > size) {
                    kills[task]++;
                    killed.add(task);
                }
            }
            waiting = killed;
        }
        for (int task = 0; task < peaks.length && day >= FIRST_COUNTED_DAY; task++) {
            heddle.task(peaks[task], (double) sizes[task], kills[task]);
            owners.task(peaks[task], (double) askedMb, peaks[task] > askedMb ? 1 : 0);
        }
        return meter.run(true);
    }

    private static Optional<Long> size(RunMeter meter, long now) {
        return Optional.ofNullable(meter.estimates(now).byRole().get(TASK)).map(Resources::memoryMib);
    }

    private static double number(String property, double fallback) {
        return Double.parseDouble(System.getProperty(property, Double.toString(fallback)));
    }
}
