package dev.heddle.manager.vitals;

import dev.heddle.api.Vitals;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.manager.history.Chronicle;
import dev.heddle.manager.notices.Post;
import java.util.EnumMap;
import java.util.Map;

/** Counts the news. A chore feeds it, and any thread reads it. */
public final class Counters {
    private final Post post;
    private final Map<ApplicationState, Long> ended = new EnumMap<>(ApplicationState.class);
    private long submitted;
    private long unsuccessful;
    private long containers;
    private long preempted;
    private long memoryKills;

    public Counters(Post post) {
        this.post = post;
    }

    public synchronized void count(Chronicle.News news) {
        submitted += news.submitted().size();
        news.ended().forEach(status -> ended.merge(status.state(), 1L, Long::sum));
        unsuccessful += news.ended().stream()
                .filter(status -> status.stored().verdict() == Verdict.FAILED)
                .count();
        containers += news.containers().size();
        for (EndedContainer container : news.containers()) {
            preempted += container.exit().status() == Exit.PREEMPTED ? 1 : 0;
            memoryKills += container.exit().status() == Exit.OVER_MEMORY ? 1 : 0;
        }
    }

    public synchronized Vitals.Counts counts() {
        return new Vitals.Counts(
                submitted,
                ended.getOrDefault(ApplicationState.FINISHED, 0L),
                ended.getOrDefault(ApplicationState.FAILED, 0L),
                ended.getOrDefault(ApplicationState.KILLED, 0L),
                unsuccessful,
                containers,
                preempted,
                memoryKills,
                post.sent(),
                post.lost());
    }
}
