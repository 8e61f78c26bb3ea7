package dev.heddle.manager.history;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.api.Page;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.Facet;
import dev.heddle.store.history.Position;
import dev.heddle.store.history.Search;
import dev.heddle.yarn.rpc.Refusals;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds applications and their containers: in memory, and then in history. Any thread may call it, and what memory has is answered
 * at once. Where history cannot be read, the answer is memory's alone, and says so.
 */
public record Lookup(Published published, Writer writer, Archive archive, Chronicle chronicle) {
    /** How many of history's applications a list that cannot be paged may hold. */
    public static final int MAX_FROM_HISTORY = 10_000;

    /**
     * An application's containers.
     *
     * @param missing why some that have ended may be lacking
     */
    public record Containers(
            List<ContainerStatus> live,
            NavigableMap<ContainerKey, EndedContainer> ended,
            @Nullable String missing) {}

    /** Refuses an id that is unknown. YARN's clients act on that refusal, so it is the answer too while history cannot be read. */
    public CompletableFuture<Entry.Application> application(ApplicationKey id) {
        return published
                .application(id)
                .map(status -> completedFuture(published.entry(status)))
                .orElseGet(() -> archive.ask(history -> history.application(id)).handle((found, failure) -> {
                    if (failure != null || found.isEmpty()) {
                        throw new RefusedException(
                                RefusedException.Code.UNKNOWN_APPLICATION,
                                "No such application: " + id + (failure == null ? "" : ". " + cause(failure)));
                    }
                    return found.get();
                }));
    }

    /** The first matches below a position, newest first. */
    public CompletableFuture<Page<Entry.Application>> applications(Search search, Position below, long limit) {
        NavigableMap<Position, Entry.Application> found = new TreeMap<>(Comparator.reverseOrder());
        published
                .applicationsBelow(below)
                .filter(search::matches)
                .limit(limit)
                .forEach(status -> found.put(Position.of(status), published.entry(status)));
        if (limit == 0 || !search.allowsEnded()) {
            return completedFuture(new Page<>(List.copyOf(found.values()), null, null));
        }
        // Nothing older than a full page can get onto it.
        long since = Math.max(
                search.submitted().fromMillis(),
                found.size() < limit ? 0 : found.lastKey().submittedMillis());
        Search rest = new Search(
                search.facets(),
                search.text(),
                new Search.Span(since, search.submitted().toMillis()),
                search.ended());
        return archive.ask(history -> history.page(rest, below, (int) Math.min(limit, MAX_FROM_HISTORY)))
                .handle((past, failure) -> {
                    if (failure == null) {
                        past.forEach(application -> found.putIfAbsent(Position.of(application.status()), application));
                    }
                    return new Page<>(
                            found.values().stream().limit(limit).toList(),
                            null,
                            failure == null ? null : cause(failure));
                });
    }

    /** The search, for these queues as users name them, and for those beneath. */
    public Search within(Search search, Collection<String> queues) {
        return queues.contains("root")
                ? search
                : search.with(
                        Facet.QUEUE,
                        queues.stream()
                                .flatMap(name -> published
                                        .queues()
                                        .named(name)
                                        .map(queue -> Stream.of(queue.path()))
                                        .orElseGet(() -> Stream.of(name, "root." + name)))
                                .toList());
    }

    /** Its first live ones after a container, and all that have ended. While it runs, those are the latest that memory keeps. */
    public CompletableFuture<Containers> containers(
            ApplicationStatus application, @Nullable ContainerKey after, int maxLive) {
        ApplicationKey id = application.id();
        record Remembered(List<ContainerStatus> live, List<EndedContainer> ended, boolean all) {}
        return writer.submit(
                        Lane.USERS,
                        core -> published.application(id).isEmpty()
                                ? new Remembered(List.of(), List.of(), false)
                                : new Remembered(
                                        core.cluster().containers(id, after, maxLive),
                                        published.past().of(id),
                                        published.past().hasAll(id)))
                .thenCompose(memory -> {
                    boolean whole = !application.state().ended()
                            || (memory.all() && application.stored().submittedMillis() >= chronicle.sinceMillis());
                    return (whole
                                    ? completedFuture(List.<EndedContainer>of())
                                    : archive.ask(history -> history.containers(id)))
                            .handle((past, failure) -> {
                                NavigableMap<ContainerKey, EndedContainer> ended = new TreeMap<>();
                                Stream.concat(failure == null ? past.stream() : Stream.of(), memory.ended().stream())
                                        .forEach(container ->
                                                ended.put(container.info().id(), container));
                                return new Containers(memory.live(), ended, failure == null ? null : cause(failure));
                            });
                });
    }

    /** The container among the live or among the ended, or in neither if it is unknown. */
    public CompletableFuture<Containers> container(ApplicationStatus application, ContainerKey id) {
        return writer.submit(Lane.USERS, core -> core.cluster().container(id))
                .thenCompose(live -> live.isPresent()
                        ? completedFuture(new Containers(List.of(live.get()), new TreeMap<>(), null))
                        : containers(application, null, 0)
                                .thenApply(all -> new Containers(
                                        List.of(), all.ended().subMap(id, true, id, true), all.missing())));
    }

    /** None while history cannot be read. */
    public CompletableFuture<List<Entry.Shell>> shells(ApplicationKey id) {
        return archive.ask(history -> history.shells(id)).exceptionally(failure -> List.of());
    }

    private static String cause(Throwable failure) {
        return String.valueOf(Refusals.unwrap(failure).getMessage());
    }
}
