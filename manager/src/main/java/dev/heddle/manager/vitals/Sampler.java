package dev.heddle.manager.vitals;

import dev.heddle.api.Size;
import dev.heddle.api.Vitals;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.usage.Readings;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes the cluster's totals from what is published, and remembers a day of them. A chore runs it, and any thread reads it. */
public final class Sampler implements Runnable {
    private static final int MAX_SAMPLES = 720;

    /** An hour at the first spacing, and a day at the second. */
    private final Series fine = new Series(Duration.ofSeconds(5), new ArrayDeque<>());

    private final Series coarse = new Series(Duration.ofMinutes(2), new ArrayDeque<>());

    private final Published published;
    private final Readings readings;
    private final Supplier<Tuning> tuning;
    private final Function<Resources, Size> view;

    private record Series(Duration spacing, Deque<Vitals.Sample> samples) {
        boolean isDue(long now) {
            return samples.isEmpty() || Math.abs(now - samples.getLast().atMillis()) >= spacing.toMillis();
        }

        void offer(Vitals.Sample sample) {
            if (isDue(sample.atMillis())) {
                samples.addLast(sample);
            }
            if (samples.size() > MAX_SAMPLES) {
                samples.removeFirst();
            }
        }
    }

    public Sampler(Published published, Readings readings, Supplier<Tuning> tuning, Function<Resources, Size> view) {
        this.published = published;
        this.readings = readings;
        this.tuning = tuning;
        this.view = view;
    }

    @Override
    public synchronized void run() {
        if (fine.isDue(System.currentTimeMillis())) {
            Vitals.Sample sample = now();
            fine.offer(sample);
            coarse.offer(sample);
        }
    }

    public synchronized List<Vitals.Sample> over(Duration span) {
        long since = System.currentTimeMillis() - span.toMillis();
        return (span.compareTo(fine.spacing().multipliedBy(MAX_SAMPLES)) <= 0 ? fine : coarse)
                .samples().stream().filter(sample -> sample.atMillis() >= since).toList();
    }

    public Vitals.Sample now() {
        Tuning rules = tuning.get();
        Resources smallest = rules.memoryOnly()
                ? Resources.of(rules.sizing().minimum().memoryMib())
                : rules.sizing().minimum();
        Resources capacity = Resources.NONE;
        Resources stranded = Resources.NONE;
        for (NodeStatus node : published.nodes().values()) {
            if (node.state() == NodeState.RUNNING) {
                Resources free = node.capacity().less(node.granted());
                capacity = capacity.plus(node.capacity());
                stranded = smallest.max(Resources.of(1)).fitsIn(free) ? stranded : stranded.plus(free);
            }
        }
        QueueStatus root = published.queues().root();
        Resources waiting =
                root.usage().stream().map(QueueStatus.Usage::waiting).reduce(Resources.NONE, Resources::plus);
        return new Vitals.Sample(
                System.currentTimeMillis(),
                view.apply(capacity),
                view.apply(waiting),
                view.apply(root.granted()),
                (root.containers() == 0 ? Optional.of(Resources.NONE) : readings.total())
                        .map(view)
                        .orElse(null),
                view.apply(stranded));
    }
}
