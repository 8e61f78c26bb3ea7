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
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds applications and their containers: in memory, and then in history. Any thread may call it, and what memory has is answered
 * at once. Where history cannot be read, the answer is memory's alone, and says so.
 */
public record Lookup(Published published, Writer writer, Archive archive, Chronicle chronicle) {
    /** How many of history's applications a list that cannot be paged may hold. */
    private static final int MAX_FROM_HISTORY = 10_000;

    private static final Duration SUBMISSION_PATIENCE = Duration.ofSeconds(1);

    /**
     * An application's containers that have ended. One may be in both maps.
     *
     * @param missing why some may be lacking
     */
    public record Ended(
            NavigableMap<ContainerKey, EndedContainer> remembered,
            NavigableMap<ContainerKey, EndedContainer> past,
            @Nullable String missing) {
        /** The first after a container, in the order of their ids. */
        public Collection<EndedContainer> after(@Nullable ContainerKey id, int limit) {
            return byId(Stream.of(past, remembered)
                            .flatMap(all -> (id == null ? all : all.tailMap(id, false))
                                    .values().stream().limit(limit))
                            .toList())
                    .values()
                    .stream()
                    .limit(limit)
                    .toList();
        }

        /** In no order. */
        public Stream<EndedContainer> all() {
            return Stream.concat(
                    remembered.values().stream(),
                    past.values().stream()
                            .filter(each -> !remembered.containsKey(each.info().id())));
        }

        public Optional<EndedContainer> find(ContainerKey id) {
            return Optional.ofNullable(remembered.getOrDefault(id, past.get(id)));
        }
    }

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

    /** Its first live containers after one. Ask for these before those that have ended, and none can slip between. */
    public CompletableFuture<List<ContainerStatus>> live(ApplicationKey id, @Nullable ContainerKey after, int limit) {
        return writer.submit(
                Lane.USERS,
                core -> published.application(id).isEmpty()
                        ? List.of()
                        : core.cluster().containers(id, after, limit));
    }

    public CompletableFuture<Optional<ContainerStatus>> live(ContainerKey id) {
        return writer.submit(Lane.USERS, core -> core.cluster().container(id));
    }

    /** History is asked only if memory may lack some: it keeps the latest, and none from before this manager. */
    public CompletableFuture<Ended> ended(ApplicationStatus application) {
        ApplicationKey id = application.id();
        record Remembered(List<EndedContainer> ended, boolean all) {}
        return writer.submit(
                        Lane.USERS,
                        core -> new Remembered(
                                published.past().of(id),
                                published.application(id).isPresent()
                                        && published.past().hasAll(id)))
                .thenCompose(memory -> memory.all() && application.stored().submittedMillis() >= chronicle.sinceMillis()
                        ? completedFuture(new Ended(byId(memory.ended()), new TreeMap<>(), null))
                        : archive.containers(id)
                                .handle((past, failure) -> new Ended(
                                        byId(memory.ended()),
                                        failure == null ? past : new TreeMap<>(),
                                        failure == null ? null : cause(failure))));
    }

    static NavigableMap<ContainerKey, EndedContainer> byId(List<EndedContainer> containers) {
        NavigableMap<ContainerKey, EndedContainer> byId = new TreeMap<>();
        containers.forEach(container -> byId.put(container.info().id(), container));
        return byId;
    }

    /** For a submission, which must not wait long for history: empty too if that is slow or away. */
    public CompletableFuture<Optional<ApplicationStatus>> promptly(ApplicationKey id) {
        CompletableFuture<Optional<ApplicationStatus>> found = application(id)
                .handle((entry, failure) -> Optional.ofNullable(entry).map(Entry.Application::status));
        return found.completeOnTimeout(Optional.empty(), SUBMISSION_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Whether the id belongs to an application that only history remembers. As above, no if that is slow or away. */
    public CompletableFuture<Boolean> isSpent(ApplicationKey id) {
        if (!published.mayHaveForgotten(id)) {
            return completedFuture(false);
        }
        return archive.highestNumber(id.clusterTimestamp())
                .thenCompose(highest -> id.number() > highest
                        ? completedFuture(false)
                        : archive.ask(history -> history.application(id).isPresent()))
                .exceptionally(failure -> false)
                .completeOnTimeout(false, SUBMISSION_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** None while history cannot be read. */
    public CompletableFuture<List<Entry.Shell>> shells(ApplicationKey id) {
        return archive.ask(history -> history.shells(id)).exceptionally(failure -> List.of());
    }

    private static String cause(Throwable failure) {
        return String.valueOf(Refusals.unwrap(failure).getMessage());
    }
}
