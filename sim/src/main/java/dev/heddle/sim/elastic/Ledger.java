package dev.heddle.sim.elastic;

import dev.heddle.sim.replay.Outcome;
import dev.heddle.sim.replay.Playback;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Adds up what a run costs, and keeps a line for the charts. */
final class Ledger {
    private static final int MOMENTS = 300;
    private static final double HOUR_MILLIS = 3_600_000;

    /** Sums over the whole run so far. */
    private record Mark(long atMillis, double nodeMillis, double loadMillis) {}

    private record Wait(double submittedMillis, double seconds) {}

    private final List<Playback.Ended> jobs = new ArrayList<>();
    private final List<Wait> waits = new ArrayList<>();
    private List<Mark> marks = new ArrayList<>(List.of(new Mark(0, 0, 0)));
    private long markEveryMillis = 5000;
    private Mark last = marks.get(0);
    private int nodes;
    private int peak;
    private double load;
    private double jobSeconds;

    void nodes(int count, long nowMillis) {
        advance(nowMillis);
        nodes = count;
        peak = Math.max(peak, count);
    }

    void load(double nodesFilled, long nowMillis) {
        advance(nowMillis);
        load = nodesFilled;
    }

    void ended(Playback.Ended job, long nowMillis) {
        jobs.add(job);
        waits.add(new Wait(nowMillis - job.jobSeconds() * 1000, job.waitSeconds()));
        jobSeconds += job.jobSeconds();
    }

    /** Of the jobs that have ended. */
    double jobSeconds() {
        return jobSeconds;
    }

    Bill bill(Pool pool, long endMillis) {
        advance(endMillis);
        if (marks.get(marks.size() - 1).atMillis < endMillis) {
            marks.add(last);
        }
        return new Bill(
                last.nodeMillis / HOUR_MILLIS,
                Outcome.Spread.of(jobs.stream().mapToDouble(Playback.Ended::waitSeconds))
                        .p95(),
                jobSeconds / jobs.size(),
                jobs.stream().mapToLong(Playback.Ended::killed).sum(),
                peak,
                pool.started,
                pool.recalled,
                IntStream.range(1, marks.size())
                        .mapToObj(i -> moment(marks.get(i - 1), marks.get(i)))
                        .toList());
    }

    private Bill.Moment moment(Mark from, Mark to) {
        double millis = (double) (to.atMillis - from.atMillis);
        return new Bill.Moment(
                from.atMillis / 1e3,
                (to.nodeMillis - from.nodeMillis) / millis,
                (to.loadMillis - from.loadMillis) / millis,
                waits.stream()
                        .filter(wait -> wait.submittedMillis >= (double) from.atMillis
                                && wait.submittedMillis < (double) to.atMillis)
                        .mapToDouble(Wait::seconds)
                        .average()
                        .orElse(0),
                to.nodeMillis / HOUR_MILLIS);
    }

    private void advance(long nowMillis) {
        double millis = (double) (nowMillis - last.atMillis);
        last = new Mark(nowMillis, last.nodeMillis + nodes * millis, last.loadMillis + load * millis);
        if (nowMillis - marks.get(marks.size() - 1).atMillis >= markEveryMillis) {
            marks.add(last);
        }
        if (marks.size() > MOMENTS) {
            List<Mark> all = marks;
            marks = IntStream.range(0, all.size())
                    .filter(i -> i % 2 == 0)
                    .mapToObj(all::get)
                    .collect(Collectors.toCollection(ArrayList::new));
            markEveryMillis *= 2;
        }
    }
}
