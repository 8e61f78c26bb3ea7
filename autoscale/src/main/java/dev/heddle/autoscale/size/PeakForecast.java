package dev.heddle.autoscale.size;

import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How high the next run's peak may go, from those of earlier runs.
 *
 * <p>The simple rule, the highest recent peak and a margin, pays every day for a weekly peak, and lags behind growth.
 * So a weekly rise, a lasting step and a trend are each taken out, and the margin follows the scatter that is left. All
 * of it works on logarithms, because jobs vary by factors.
 */
final class PeakForecast {
    private static final double DAY_MILLIS = Duration.ofDays(1).toMillis();

    /** Standard deviations of margin. Few of a run's tasks come near its peak, so far fewer tasks than runs pass this. */
    private static final double MARGIN = 1.7;

    /** The scatter that is assumed of a new job, and how many runs that assumption is worth. */
    private static final double PRIOR_SCATTER = 0.1;

    private static final int PRIOR_RUNS = 4;
    private static final double LEAST_WEEKLY_RISE = Math.log(1.17);
    private static final double LEAST_STEP = Math.log(1.5);
    private static final int NEIGHBOURS = 3;

    /** A step up is believed at once. Believing a step down too soon would get tasks killed. */
    private static final int RUNS_AFTER_A_STEP_DOWN = 7;

    /** A run, {@code day} days from now, and the logarithm of its peak. */
    record Point(double day, double level) {
        static Point of(long millisFromNow, long peak) {
            return new Point(millisFromNow / DAY_MILLIS, Math.log((double) Math.max(1, peak)));
        }

        Point raised(double by) {
            return new Point(day, level + by);
        }
    }

    private PeakForecast() {}

    /** Takes at least one run, oldest first. */
    static long bound(List<Point> runs) {
        List<Point> rises = IntStream.range(0, runs.size())
                .mapToObj(i -> runs.get(i).raised(-median(levels(runs, i - NEIGHBOURS, i + NEIGHBOURS + 1))))
                .toList();
        List<Point> plain = runs.stream()
                .map(run -> run.raised(-weeklyRise(rises, run.day())))
                .toList();
        return (long) Math.ceil(Math.exp(boundOfLine(withoutSteps(plain, 1)) + weeklyRise(rises, 0)));
    }

    /** How far runs at this time of the week have stood above their neighbours, if most did, and in several weeks. */
    private static double weeklyRise(List<Point> rises, double day) {
        List<Point> peers = rises.stream()
                .filter(run -> Math.abs(Math.IEEEremainder(run.day() - day, 7)) < 0.5)
                .toList();
        if (peers.isEmpty() || peers.get(peers.size() - 1).day() - peers.get(0).day() < 6) {
            return 0;
        }
        double[] sorted = levels(peers, 0, peers.size());
        return sorted[(sorted.length - 1) / 2] > LEAST_WEEKLY_RISE ? median(sorted) : 0;
    }

    /** Moves the runs before each lasting step to the level of those after it. */
    private static List<Point> withoutSteps(List<Point> runs, int from) {
        for (int i = from; i < runs.size(); i++) {
            double before = median(levels(runs, i - 2 * NEIGHBOURS, i));
            double[] since = levels(runs, i, i + RUNS_AFTER_A_STEP_DOWN);
            double change = median(since) - before;
            boolean lasts = change > 0
                    ? since[0] > before + change / 2
                    : since.length >= RUNS_AFTER_A_STEP_DOWN && since[since.length - 1] < before + change / 2;
            if (lasts && Math.abs(change) > LEAST_STEP) {
                return withoutSteps(
                        Stream.concat(
                                        runs.subList(0, i).stream().map(run -> run.raised(change)),
                                        runs.stream().skip(i))
                                .toList(),
                        i + 1);
            }
        }
        return runs;
    }

    /** Fits a line. Only a rising one counts, and only as far as it stands out from the scatter. */
    private static double boundOfLine(List<Point> runs) {
        int count = runs.size();
        double day = sum(runs, Point::day) / count;
        double level = sum(runs, Point::level) / count;
        double span = sum(runs, run -> Math.pow(run.day() - day, 2));
        double slope = span == 0 ? 0 : Math.max(0, sum(runs, run -> (run.day() - day) * (run.level() - level)) / span);
        double misses = sum(runs, run -> Math.pow(run.level() - level - slope * (run.day() - day), 2));
        double variance = (misses + PRIOR_RUNS * PRIOR_SCATTER * PRIOR_SCATTER) / (count - 1 + PRIOR_RUNS);
        double evidence = Math.pow(slope * slope * span / variance, 2);
        // After a pause, growth is not carried further than it was seen.
        double ahead = Math.min(-day, runs.get(count - 1).day() - runs.get(0).day());
        return level + slope * ahead * evidence / (evidence + 16) + MARGIN * Math.sqrt(variance * (1 + 1.0 / count));
    }

    /** Sorted. The range may pass the ends of the list. */
    private static double[] levels(List<Point> runs, int from, int to) {
        return runs.subList(Math.max(0, from), Math.min(runs.size(), to)).stream()
                .mapToDouble(Point::level)
                .sorted()
                .toArray();
    }

    private static double median(double[] sorted) {
        return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
    }

    private static double sum(List<Point> runs, ToDoubleFunction<Point> term) {
        return runs.stream().mapToDouble(term).sum();
    }
}
