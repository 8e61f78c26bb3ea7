package dev.heddle.manager.operators;

import dev.heddle.api.NodeView;
import dev.heddle.api.Notice;
import dev.heddle.api.Vitals;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.config.ManagerConfig;
import dev.heddle.manager.history.Archive;
import dev.heddle.manager.history.Chronicle;
import dev.heddle.manager.history.Lookup;
import dev.heddle.manager.history.Recorder;
import dev.heddle.manager.notices.Lookout;
import dev.heddle.manager.notices.Post;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.queues.QueueKeeper;
import dev.heddle.manager.usage.Readings;
import dev.heddle.manager.vitals.Counters;
import dev.heddle.manager.vitals.Sampler;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** All that watches the active manager for operators. A chore runs it once a second; the console's threads read it. */
public final class Observers implements Runnable, AutoCloseable {
    private final Lookup lookup;
    private final QueueKeeper queues;
    private final Post post;

    private final Recorder recorder;
    private final Counters counters;
    private final Lookout lookout;
    private final Sampler sampler;

    public Observers(ManagerConfig config, Lookup lookup, Readings readings, QueueKeeper queues, Post post) {
        ResourceTypes types = config.cluster().types();
        this.lookup = lookup;
        this.queues = queues;
        this.post = post;

        recorder = new Recorder(lookup.archive(), lookup.published());
        counters = new Counters(post);
        lookout = new Lookout(config.notices(), lookup.published(), types, post);
        sampler = new Sampler(
                lookup.published(),
                readings,
                () -> queues.inForce().compiled().plan().tuning(),
                new Views(types)::size);
    }

    @Override
    public void run() {
        Chronicle.News news = lookup.chronicle().take();
        counters.count(news);
        lookout.read(news, System.currentTimeMillis());
        sampler.run();
        recorder.record(news, false);
    }

    Vitals vitals(Views views) {
        Published published = lookup.published();
        Map<NodeView.State, Integer> nodes = new EnumMap<>(NodeView.State.class);
        EnumSet.allOf(NodeView.State.class).forEach(state -> nodes.put(state, 0));
        published
                .nodes()
                .values()
                .forEach(node -> nodes.merge(NodeView.State.valueOf(node.state().name()), 1, Integer::sum));
        Map<String, Integer> waiting = new TreeMap<>();
        published
                .unordered()
                .flatMap(status -> status.reasons().stream().map(Reason::code).distinct())
                .forEach(code -> waiting.merge(code, 1, Integer::sum));
        Resources reserved = published.queues().root().usage().stream()
                .map(QueueStatus.Usage::reserved)
                .reduce(Resources.NONE, Resources::plus);
        Archive archive = lookup.archive();
        return new Vitals(
                sampler.now(),
                views.size(reserved),
                views.size(published.largestContainer()),
                nodes,
                (int) published.nodes().values().stream()
                        .filter(NodeStatus::silent)
                        .count(),
                waiting,
                counters.counts(),
                lookup.writer().busyNanos() / 1e9,
                archive.backlogBytes(),
                archive.trouble().isEmpty(),
                queues.refusal().isPresent(),
                lookup.writer().storeTrouble().orElse(null));
    }

    List<Vitals.Sample> samples(Duration span) {
        return sampler.over(span);
    }

    List<Notice> notices() {
        long now = System.currentTimeMillis();
        return Stream.of(
                        lookup.writer().storeTrouble().stream()
                                .map(cause ->
                                        new Notice("store", now, "Submissions are refused", cause, null, null, "/")),
                        lookup.archive().trouble().stream()
                                .map(cause -> new Notice(
                                        "history", now, "History is behind", cause, null, null, "/applications")),
                        queues.refusal().stream()
                                .map(cause -> new Notice(
                                        "queue-file",
                                        now,
                                        "The queue file was refused, and the queues are as they were",
                                        cause,
                                        null,
                                        null,
                                        "/queues")),
                        post.troubles()
                                .map(cause ->
                                        new Notice("webhook", now, "A webhook is failing", cause, null, null, "/")),
                        lookout.standing(now))
                .flatMap(Function.identity())
                .sorted(Comparator.comparingLong(Notice::atMillis).reversed())
                .toList();
    }

    /** Spools the last of the news. */
    @Override
    public void close() {
        recorder.record(lookup.chronicle().take(), true);
    }
}
