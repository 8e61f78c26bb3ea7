package dev.heddle.manager.history;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.manager.writer.Threads;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.store.HistoryFormat;
import dev.heddle.store.StoreException;
import dev.heddle.store.history.Database;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.History;
import dev.heddle.store.history.Spool;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The manager's history, active or not. Entries go to a spool on its own disk, from which a thread of its own feeds the database.
 * Queries run on a small pool. So whatever the database does, no other thread waits for it.
 */
public final class Archive implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Archive.class);
    private static final Duration ROUND = Duration.ofSeconds(1);
    private static final Duration BETWEEN_EXPIRIES = Duration.ofMinutes(1);
    private static final Duration READING_LIFE = Duration.ofSeconds(3);
    private static final int QUERY_THREADS = 8;
    private static final int MAX_QUERIES = 256;

    /** What is held in memory while the spool cannot be written. */
    private static final int MAX_UNSPOOLED_BYTES = 64 << 20;

    /**
     * The site's settings.
     *
     * @param database absent for a file in the manager's data folder
     */
    public record Config(Optional<Database> database, Duration retention) {
        public static Config read(Settings site) {
            Setting<Optional<String>> url = site.optionalText("heddle.history.url");
            Duration retention = site.seconds(
                            "heddle.history.retain-seconds", Duration.ofDays(7).toSeconds())
                    .atLeast(1)
                    .value();
            try {
                return new Config(url.value().map(Database::new), retention);
            } catch (IllegalArgumentException e) {
                // The value is not quoted, since it may hold a password.
                throw new ConfigException(
                        url.location(),
                        url.key()
                                + " is not understood. Write jdbc:postgresql://HOST/DATABASE?user=USER, or jdbc:sqlite:/FILE.");
            }
        }
    }

    private final Duration retention;
    private final HistoryFormat format;
    private final History history;
    private final Spool spool;
    private final Thread feeder = Threads.named("history").newThread(this::feed);
    private final ExecutorService readers = Threads.pool("history-query", QUERY_THREADS);
    private final Semaphore queries = new Semaphore(MAX_QUERIES);
    private final CompletableFuture<Void> firstTry = new CompletableFuture<>();
    private final Map<ApplicationKey, CompletableFuture<NavigableMap<ContainerKey, EndedContainer>>> lastContainers =
            new ConcurrentHashMap<>();
    private final Map<Long, CompletableFuture<Integer>> lastHighest = new ConcurrentHashMap<>();
    private final List<HistoryFormat.Row> unspooled = new ArrayList<>();

    /** While this is set, queries fail at once, where each would otherwise wait out a timeout. */
    private volatile @Nullable StoreException unreadable;

    private volatile @Nullable String unwritable;
    private volatile @Nullable String spoolTrouble;
    private volatile boolean closed;

    public Archive(Config config, Path folder, ResourceTypes types) {
        retention = config.retention();
        format = new HistoryFormat(types);
        Database database = config.database().orElse(Database.inFile(folder.resolve("history.db")));
        history = new History(database, format);
        try {
            spool = new Spool(folder.resolve("history-spool"), Spool.MAX_BYTES);
        } catch (IOException e) {
            throw new StoreException(
                    "The data folder %s cannot be written (%s). Free some space, or mend its permissions."
                            .formatted(folder, e),
                    e);
        }
        unreadable = new StoreException("The history in %s has not answered yet.".formatted(database), null);
        var unused = firstTry.completeOnTimeout(null, History.READ_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        feeder.start();
    }

    /** Waits for the manager's own disk, so it is not for the writer. */
    synchronized void add(List<Entry> entries) {
        entries.forEach(entry -> unspooled.add(format.encode(entry)));
        if (unspooled.isEmpty()) {
            return;
        }
        try {
            spool.add(unspooled);
            unspooled.clear();
            spoolTrouble = null;
            LockSupport.unpark(feeder);
        } catch (IOException e) {
            if (spoolTrouble == null) {
                LOG.error("History cannot be spooled: {}", e.getMessage());
            }
            spoolTrouble = "History cannot be spooled (%s), and is lost past %d MiB."
                    .formatted(e.getMessage(), MAX_UNSPOOLED_BYTES >> 20);
            if (unspooled.stream().mapToLong(row -> row.body().remaining()).sum() > MAX_UNSPOOLED_BYTES) {
                LOG.error("{} entries of history are lost", unspooled.size());
                unspooled.clear();
            }
        }
    }

    /** Fails with a {@link StoreException} if history cannot be read now. */
    <T> CompletableFuture<T> ask(Function<History, T> query) {
        if (!queries.tryAcquire()) {
            return CompletableFuture.failedFuture(new StoreException(
                    "%d queries wait for history already. Try again soon.".formatted(MAX_QUERIES), null));
        }
        return firstTry.thenApplyAsync(
                        tried -> {
                            StoreException known = unreadable;
                            if (known != null) {
                                throw known;
                            }
                            try {
                                return query.apply(history);
                            } catch (StoreException e) {
                                unreadable = e;
                                throw e;
                            }
                        },
                        readers)
                .whenComplete((answer, failure) -> queries.release());
    }

    /** An application's containers are paged through and shown together, so one reading serves for a moment. */
    CompletableFuture<NavigableMap<ContainerKey, EndedContainer>> containers(ApplicationKey id) {
        return askOrRecall(
                lastContainers,
                id,
                history -> Collections.unmodifiableNavigableMap(Lookup.byId(history.containers(id))));
    }

    /** As of a moment ago, so that a stream of submissions with a router's ids does not open a connection for each. */
    CompletableFuture<Integer> highestNumber(long stamp) {
        return askOrRecall(lastHighest, stamp, history -> history.highestNumber(stamp));
    }

    private <K, T> CompletableFuture<T> askOrRecall(
            Map<K, CompletableFuture<T>> recent, K key, Function<History, T> query) {
        CompletableFuture<T> read = recent.get(key);
        if (read == null) {
            read = ask(query);
            if (recent.size() < QUERY_THREADS) {
                recent.put(key, read);
                var unused = read.whenCompleteAsync(
                        (answer, failure) -> recent.remove(key),
                        CompletableFuture.delayedExecutor(READING_LIFE.toMillis(), TimeUnit.MILLISECONDS));
            }
        }
        return read;
    }

    /** An application that ended before this has expired. */
    long horizonMillis() {
        return System.currentTimeMillis() - retention.toMillis();
    }

    public Optional<String> trouble() {
        return Optional.ofNullable(spoolTrouble).or(() -> Optional.ofNullable(unwritable));
    }

    public long backlogBytes() {
        return spool.bytes();
    }

    private void feed() {
        boolean prepared = false;
        long expiryDue = 0;
        while (!closed) {
            try {
                if (!prepared || unreadable != null) {
                    prepare();
                    prepared = true;
                }
                boolean more =
                        spool.take(history::write, file -> LOG.error("{} is damaged, and its entries are lost", file));
                if (Threads.steadyMillis() >= expiryDue && !history.expire(horizonMillis())) {
                    expiryDue = Threads.steadyMillis() + Math.min(BETWEEN_EXPIRIES.toMillis(), retention.toMillis());
                }
                if (unwritable != null) {
                    LOG.info("History works again");
                    unwritable = null;
                }
                if (more || Threads.steadyMillis() >= expiryDue) {
                    continue;
                }
            } catch (RuntimeException | IOException e) {
                if (unwritable == null && !closed) {
                    LOG.error(
                            "History is kept on this manager's disk until it can be written. {}",
                            e.getMessage(),
                            e instanceof StoreException ? null : e);
                }
                unwritable = String.valueOf(e.getMessage());
                prepared = false;
            }
            LockSupport.parkNanos(ROUND.toNanos());
        }
    }

    private void prepare() {
        try {
            history.prepare();
            unreadable = null;
        } catch (StoreException e) {
            unreadable = e;
            throw e;
        } finally {
            firstTry.complete(null);
        }
    }

    /** What is spooled is written after the next start. */
    @Override
    public void close() {
        closed = true;
        readers.shutdown();
        LockSupport.unpark(feeder);
        Threads.awaitEnd(feeder);
    }
}
