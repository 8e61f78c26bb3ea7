package dev.heddle.manager.history;

import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.shell.ShellDesk;
import dev.heddle.store.history.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What has happened, for history, counters and notices. The writer only appends to lists here; a chore takes them once a second,
 * and does the rest.
 */
public final class Chronicle {
    /** Half a minute of the fastest churn. Only a chore that is stuck on a disk lets so many gather. */
    private static final int MAX_CONTAINERS = 2_000_000;

    /**
     * The events since the last were taken.
     *
     * @param submitted the applications that are new
     * @param ended those that have just ended
     * @param entries for history: each ended application whenever it is published, and shells
     * @param nodes those whose state has changed
     */
    public record News(
            List<ApplicationKey> submitted,
            List<ApplicationStatus> ended,
            List<Entry> entries,
            List<EndedContainer> containers,
            List<NodeStatus> nodes,
            List<Effect.Alert> alerts) {
        static News none() {
            return new News(
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>());
        }
    }

    private final Published published;
    private final long sinceMillis = System.currentTimeMillis();
    private News news = News.none();

    public Chronicle(Published published) {
        this.published = published;
    }

    /** Recovery publishes every application again. That is no news, but history may have missed it. */
    public void application(@Nullable ApplicationStatus before, ApplicationStatus status) {
        if (before == null || status.state().ended()) {
            synchronized (this) {
                if (before == null && status.stored().submittedMillis() >= sinceMillis) {
                    news.submitted().add(status.id());
                }
                if (status.state().ended()) {
                    news.entries().add(published.entry(status));
                    if ((before == null || !before.state().ended())
                            && status.stored().endedMillis() >= sinceMillis) {
                        news.ended().add(status);
                    }
                }
            }
        }
    }

    public synchronized void container(EndedContainer container) {
        if (news.containers().size() < MAX_CONTAINERS) {
            news.containers().add(container);
        }
    }

    public synchronized void node(NodeStatus status) {
        news.nodes().add(status);
    }

    public synchronized void alert(Effect.Alert alert) {
        news.alerts().add(alert);
    }

    /** A request for an application that is unknown is only logged: nothing would ever expire its entry. */
    public synchronized void shell(ShellDesk.Visit visit) {
        if (published.application(visit.container().application()).isPresent()) {
            news.entries()
                    .add(new Entry.Shell(
                            visit.container(),
                            visit.user(),
                            visit.from(),
                            visit.timeMillis(),
                            Objects.toString(visit.refusal(), "")));
        }
    }

    public synchronized News take() {
        News taken = news;
        news = News.none();
        return taken;
    }

    /** When this manager became the active one. */
    long sinceMillis() {
        return sinceMillis;
    }
}
