package dev.heddle.sim.replay;

import dev.heddle.cluster.Effect;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.sim.replay.Playback.Ended;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sums a replay's ticks and jobs into its {@link Outcome}. What a tick saw is taken to hold until the next. */
final class Tallies implements Playback.Audience {
    private static final int MOMENTS = 200;

    /** With nothing waiting, a tick has nothing to decide, and only feeds the charts. */
    private static final long QUIET_TICK_MILLIS = 30_000;

    /** Sums of a value times the time for which it held. */
    private static final class Integral {
        double millis;
        double memory;
        double cores;
        double waiting;

        void add(Integral other, double weight) {
            millis += other.millis * weight;
            memory += other.memory * weight;
            cores += other.cores * weight;
            waiting += other.waiting * weight;
        }

        Outcome.Shares mean() {
            return millis == 0 ? new Outcome.Shares(0, 0) : new Outcome.Shares(memory / millis, cores / millis);
        }
    }

    private static final class Dues {
        double held;
        double due;
    }

    private final Setup setup;
    private final Resources capacity;
    private final List<Ended> ended = new ArrayList<>();
    private final Map<String, Dues> dues = new HashMap<>();
    private final Integral all = new Integral();
    private final Integral whileWaiting = new Integral();

    /** Their length doubles whenever there would be too many, so a replay of any length takes the same room. */
    private List<Integral> stretches = new ArrayList<>();

    private long stretchMillis = 1000;
    private @Nullable QueueStatus last;
    private long lastMillis;

    Tallies(Setup setup) {
        this.setup = setup;
        capacity = setup.capacity();
    }

    @Override
    public long tickMillis(boolean anyWaits) {
        return anyWaits || (last != null && books(last).waitingContainers() > 0) ? 0 : QUIET_TICK_MILLIS;
    }

    @Override
    public void ended(Ended job) {
        ended.add(job);
    }

    @Override
    public void heard(Effect effect, long nowMillis) {
        if (effect instanceof Effect.PublishQueues queues) {
            sample(nowMillis, queues.root());
        }
    }

    private void sample(long nowMillis, QueueStatus root) {
        if (last != null) {
            count(last, nowMillis);
        }
        last = root;
        lastMillis = nowMillis;
    }

    private void count(QueueStatus root, long untilMillis) {
        Integral instant = new Integral();
        instant.millis = 1;
        instant.memory = (double) root.granted().memoryMib() / capacity.memoryMib();
        instant.cores = (double) root.granted().milliCores() / capacity.milliCores();
        instant.waiting = (double) books(root).waitingContainers();
        double millis = (double) (untilMillis - lastMillis);
        all.add(instant, millis);
        if (instant.waiting > 0) {
            whileWaiting.add(instant, millis);
            root.flattened().filter(queue -> queue.children().isEmpty()).forEach(leaf -> countDues(leaf, millis));
        }
        while (untilMillis > MOMENTS * stretchMillis) {
            halveStretches();
        }
        for (long from = lastMillis; from < untilMillis; ) {
            int index = (int) (from / stretchMillis);
            long to = Math.min(untilMillis, (index + 1) * stretchMillis);
            if (index == stretches.size()) {
                stretches.add(new Integral());
            }
            stretches.get(index).add(instant, (double) (to - from));
            from = to;
        }
    }

    private void countDues(QueueStatus leaf, double millis) {
        QueueStatus.Usage books = books(leaf);
        if (books.waitingContainers() > 0) {
            double due = Math.min(
                    books.fairShare().dominantShareOf(capacity),
                    books.used().plus(books.waiting()).dominantShareOf(capacity));
            Dues sums = dues.computeIfAbsent(leaf.path(), path -> new Dues());
            sums.due += due * millis;
            sums.held += Math.min(due, books.used().dominantShareOf(capacity)) * millis;
        }
    }

    private void halveStretches() {
        List<Integral> longer = new ArrayList<>();
        for (int index = 0; index < stretches.size(); index++) {
            if (index % 2 == 0) {
                longer.add(new Integral());
            }
            longer.get(index / 2).add(stretches.get(index), 1);
        }
        stretches = longer;
        stretchMillis *= 2;
    }

    Outcome outcome(long endMillis) {
        List<Outcome.Queue> queues = ended.stream()
                .collect(Collectors.groupingBy(Ended::queue, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(queue -> new Outcome.Queue(queue.getKey(), jobs(queue.getValue()), fairShare(queue.getKey())))
                .toList();
        Outcome.Shares busy = whileWaiting.mean();
        return new Outcome(
                setup.name(),
                setup.nodes(),
                endMillis / 1e3,
                jobs(ended),
                all.mean(),
                whileWaiting.millis == 0
                        ? busy
                        : new Outcome.Shares(Math.max(0, 1 - busy.memory()), Math.max(0, 1 - busy.cores())),
                queues.stream().mapToDouble(Outcome.Queue::fairShare).min().orElseThrow(),
                queues,
                IntStream.range(0, stretches.size())
                        .mapToObj(index -> new Outcome.Moment(
                                index * stretchMillis / 1e3,
                                stretches.get(index).mean(),
                                stretches.get(index).waiting / stretches.get(index).millis))
                        .toList());
    }

    private double fairShare(String queue) {
        Dues sums = dues.get(queue);
        return sums == null || sums.due == 0 ? 1 : sums.held / sums.due;
    }

    private static Outcome.Jobs jobs(List<Ended> jobs) {
        return new Outcome.Jobs(
                jobs.size(),
                Outcome.Spread.of(jobs.stream().mapToDouble(Ended::waitSeconds)),
                Outcome.Spread.of(jobs.stream().mapToDouble(Ended::jobSeconds)),
                jobs.stream().mapToLong(Ended::killed).sum());
    }

    private static QueueStatus.Usage books(QueueStatus queue) {
        return queue.usage().get(0);
    }
}
