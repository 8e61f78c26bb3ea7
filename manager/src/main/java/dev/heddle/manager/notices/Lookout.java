package dev.heddle.manager.notices;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.Notice;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.history.Chronicle;
import dev.heddle.manager.published.Published;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.wire.ApplicationReports;
import dev.heddle.yarn.wire.Limits;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds the notices in the news, and among the applications that wait. A chore feeds it, and the console's threads read it. */
public final class Lookout {
    /** An application's kills and preemptions are told of once in this time. */
    private static final Duration BURST = Duration.ofMinutes(5);

    private static final Duration SHOWN_FOR = Duration.ofHours(1);

    /** An application may be seen to have ended a round before that is in the news. */
    private static final Duration SETTLING = Duration.ofSeconds(10);

    private static final int MAX_SHOWN = 20;
    private static final int MAX_NAME_CHARS = 100;
    private static final int MAX_CAUSE_CHARS = 2_000;
    private static final Set<NodeState> ILL = EnumSet.of(NodeState.UNHEALTHY, NodeState.QUARANTINED, NodeState.LOST);

    private record Burst(long sinceMillis, int count) {}

    /** The notice is null until the wait has been long enough. */
    private record Wait(long sinceMillis, @Nullable Notice notice) {}

    private final NoticeConfig config;
    private final Published published;
    private final ResourceTypes types;
    private final Post post;
    private final Map<ApplicationKey, Burst> memoryKills = new HashMap<>();
    private final Map<ApplicationKey, Burst> preemptions = new HashMap<>();
    private final Map<ApplicationKey, Exit> firstFailures = new HashMap<>();
    private final Deque<Notice> recent = new ArrayDeque<>();
    private Map<ApplicationKey, Wait> waits = Map.of();

    public Lookout(NoticeConfig config, Published published, ResourceTypes types, Post post) {
        this.config = config;
        this.published = published;
        this.types = types;
        this.post = post;
    }

    public synchronized void read(Chronicle.News news, long now) {
        Stream.of(memoryKills, preemptions)
                .forEach(bursts -> bursts.values().removeIf(burst -> now - burst.sinceMillis() > BURST.toMillis()));
        for (EndedContainer container : news.containers()) {
            Exit exit = container.exit();
            if (exit.isFailure()) {
                firstFailures.putIfAbsent(exit.container().application(), exit);
            }
            if (exit.status() == Exit.OVER_MEMORY && count(memoryKills, exit, now) == 1) {
                tell(Topic.MEMORY_KILL, exit, now, "had a container killed for its memory");
            } else if (exit.status() == Exit.PREEMPTED && count(preemptions, exit, now) == config.heavyPreemption()) {
                tell(
                        Topic.HEAVY_PREEMPTION,
                        exit,
                        now,
                        "has had %d containers preempted within %d minutes"
                                .formatted(config.heavyPreemption(), BURST.toMinutes()));
            }
        }
        news.ended().stream()
                .filter(status -> status.stored().verdict() == Verdict.FAILED)
                .forEach(status ->
                        tell(about(status, Topic.APPLICATION_FAILED, now, "has failed", causeOfFailure(status))));
        firstFailures
                .keySet()
                .removeIf(id -> published
                        .application(id)
                        .filter(status ->
                                !status.state().ended() || status.stored().endedMillis() > now - SETTLING.toMillis())
                        .isEmpty());
        news.nodes().stream()
                .filter(node -> ILL.contains(node.state()))
                .map(Lookout::about)
                .forEach(post::send);
        news.alerts().forEach(alert -> about(alert, now).ifPresent(this::tell));
        watchWaits(now);
    }

    /** What is wrong now, and the latest things that went wrong. */
    public synchronized Stream<Notice> standing(long now) {
        return Stream.of(
                        published.nodes().values().stream()
                                .filter(node -> ILL.contains(node.state()) || node.silent())
                                .limit(MAX_SHOWN)
                                .map(Lookout::about),
                        waits.values().stream()
                                .map(Wait::notice)
                                .filter(Objects::nonNull)
                                .limit(MAX_SHOWN),
                        List.copyOf(recent).stream().filter(notice -> now - notice.atMillis() < SHOWN_FOR.toMillis()))
                .flatMap(Function.identity());
    }

    /** A large job always has asks that wait. One waits in earnest only while it runs nothing but its master. */
    private void watchWaits(long now) {
        Map<ApplicationKey, Wait> present = new HashMap<>();
        published
                .unordered()
                .filter(status -> !status.reasons().isEmpty() && status.containers() <= 1)
                .forEach(status -> {
                    Wait wait = waits.getOrDefault(status.id(), new Wait(now, null));
                    if (wait.notice() == null
                            && now - wait.sinceMillis() >= config.longWait().toMillis()) {
                        Notice notice = about(
                                status,
                                Topic.LONG_WAIT,
                                now,
                                "has waited for over %d s"
                                        .formatted(config.longWait().toSeconds()),
                                ApplicationReports.diagnostics(status, types));
                        post.send(notice);
                        wait = new Wait(wait.sinceMillis(), notice);
                    }
                    present.put(status.id(), wait);
                });
        waits = present;
    }

    /** A master often says only that a task failed. The first container to fail says why. */
    private String causeOfFailure(ApplicationStatus status) {
        String said = status.stored().diagnostics().strip();
        Exit first = firstFailures.get(status.id());
        if (first != null && !said.contains(first.diagnostics().strip())) {
            return said + "\nThe first container to fail, " + first.container() + ": " + first.diagnostics();
        }
        return said.isEmpty() ? "Its master gave no cause. See its logs." : said;
    }

    private static int count(Map<ApplicationKey, Burst> bursts, Exit exit, long now) {
        return bursts.merge(
                        exit.container().application(),
                        new Burst(now, 1),
                        (burst, one) -> new Burst(burst.sinceMillis(), burst.count() + 1))
                .count();
    }

    private void tell(Topic topic, Exit exit, long now, String what) {
        published
                .application(exit.container().application())
                .ifPresent(
                        status -> tell(about(status, topic, now, what, exit.container() + ": " + exit.diagnostics())));
    }

    private void tell(Notice notice) {
        post.send(notice);
        recent.addFirst(notice);
        if (recent.size() > MAX_SHOWN) {
            recent.removeLast();
        }
    }

    private static Notice about(ApplicationStatus status, Topic topic, long now, String what, String cause) {
        Submission submission = status.stored().submission();
        return new Notice(
                topic.code(),
                now,
                "%s (%s) of %s %s"
                        .formatted(
                                StringUtils.abbreviate(submission.name(), MAX_NAME_CHARS),
                                status.id(),
                                submission.user(),
                                what),
                Limits.abridged(cause.strip(), MAX_CAUSE_CHARS),
                submission.user(),
                status.stored().queue(),
                "/applications/" + status.id());
    }

    private static Notice about(NodeStatus node) {
        NodeKey id = node.address().id();
        boolean ill = ILL.contains(node.state());
        return new Notice(
                Topic.UNHEALTHY_NODE.code(),
                node.changedMillis(),
                "Node %s is %s".formatted(id, ill ? node.state().name().toLowerCase(Locale.ROOT) : "silent"),
                node.state() == NodeState.LOST
                        ? "Its agent has stopped reporting."
                        : Limits.abridged(node.note(), MAX_CAUSE_CHARS),
                null,
                null,
                "/nodes/" + URLEncoder.encode(id.toString(), UTF_8));
    }

    private static Optional<Notice> about(Effect.Alert alert, long now) {
        String cause = Limits.abridged(alert.message(), MAX_CAUSE_CHARS);
        if (alert.code().equals(Topic.STALLED_QUEUE.code())) {
            return Optional.of(new Notice(
                    alert.code(),
                    now,
                    "Queue %s has stalled".formatted(alert.subject()),
                    cause,
                    null,
                    alert.subject(),
                    "/applications?queue=" + URLEncoder.encode(alert.subject(), UTF_8)));
        }
        return Optional.of(new Notice(
                        alert.code(),
                        now,
                        StringUtils.capitalize(alert.code().replace('-', ' ')),
                        cause,
                        null,
                        null,
                        "/nodes"))
                .filter(notice -> Topic.codes().contains(notice.kind()));
    }
}
