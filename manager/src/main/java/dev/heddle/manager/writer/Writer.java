package dev.heddle.manager.writer;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.scheduler.reason.RefusedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that owns the core. It works in batches: each piece of work, one scheduling pass for all of them, and then
 * whatever each wants to read after that pass. It never waits for a socket or a disk.
 *
 * <p>Any thread may hand in work. Its future completes on a reply thread, after the batch has been published and given
 * to the {@link Journal}. A refusal fails that one future; any other exception is a fault, and stops the writer.
 */
public final class Writer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Writer.class);
    private static final int BATCH_PER_LANE = 512;
    private static final int REPLIES_PER_TASK = 64;
    private static final Command SETTLE = new Command.Settle();

    private final Cluster cluster;
    private final Journal journal;
    private final Map<Lane, Deque<Work<?>>> lanes = new EnumMap<>(Lane.class);
    private final ExecutorService replies =
            Threads.pool("reply", Math.max(1, Runtime.getRuntime().availableProcessors() / 2));
    private @Nullable Thread thread;
    private List<Work<?>> batchUnderWay = List.of();
    private boolean closed;
    private final AtomicLong busyNanos = new AtomicLong();

    public Writer(Cluster cluster, Journal journal) {
        this.cluster = cluster;
        this.journal = journal;
        for (Lane lane : Lane.values()) {
            lanes.put(lane, new ArrayDeque<>());
        }
    }

    /**
     * Starts the thread.
     *
     * @param effects carries out each effect on that thread, and must not block
     */
    public void start(Consumer<Effect> effects, Consumer<Throwable> onFault) {
        thread = Threads.named("writer").newThread(() -> {
            try {
                run(new Core(cluster, journal, effects));
            } catch (InterruptedException stopping) {
                // Nothing is half done: the thread waits only between batches.
            } catch (RuntimeException | Error fault) {
                onFault.accept(fault);
                RejectedExecutionException failed =
                        new RejectedExecutionException("The manager has failed: " + fault, fault);
                batchUnderWay.forEach(work -> work.future.completeExceptionally(failed));
            }
        });
        thread.start();
    }

    /**
     * Hands in work.
     *
     * @throws RejectedExecutionException if the lane is full
     */
    public <T> CompletableFuture<T> submit(Lane lane, Function<Core, T> work) {
        return submit(lane, work, (core, result) -> result);
    }

    /** Hands in work with a second half, which runs after the batch's scheduling pass. */
    public <T, R> CompletableFuture<R> submit(Lane lane, Function<Core, T> before, BiFunction<Core, T, R> after) {
        Work<R> work = new Work<>(
                core -> {
                    T between = before.apply(core);
                    return () -> after.apply(core, between);
                },
                true);
        enqueue(lane, work);
        return work.future;
    }

    /** Hands in a command that has no reply. A refusal means that the core has moved on, and is dropped. */
    public void tell(Lane lane, Command command) {
        enqueue(
                lane,
                new Work<>(
                        core -> {
                            core.apply(command);
                            return () -> command;
                        },
                        false));
    }

    /**
     * Hands in a change that is acknowledged only once it is stored. While the store is failing, it is refused and not
     * made.
     */
    public <T> CompletableFuture<T> submitDurably(Lane lane, Function<Core, T> work) {
        journal.requireSound();
        return submitUrgently(lane, work);
    }

    /** The same for a change that is worth making even while the store is failing, such as a kill. */
    public <T> CompletableFuture<T> submitUrgently(Lane lane, Function<Core, T> work) {
        return submit(lane, work)
                .thenCompose(result -> journal.stored().handle((stored, failure) -> {
                    if (failure != null) {
                        throw new RefusedException(
                                RefusedException.Code.NOT_STORED,
                                "The change is in force, but a restart would lose it until the store can be written again. "
                                        + journal.trouble());
                    }
                    return result;
                }));
    }

    /** Waits for work that was handed in, and throws its refusal as it is. */
    public static <T> T await(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException refusal ? refusal : e;
        }
    }

    /** Why the store is failing, if it is. */
    public Optional<String> storeTrouble() {
        return journal.failure();
    }

    /** How long the thread has worked in all. */
    public long busyNanos() {
        return busyNanos.get();
    }

    private synchronized void enqueue(Lane lane, Work<?> work) {
        Deque<Work<?>> queue = requireNonNull(lanes.get(lane));
        if (closed || queue.size() >= lane.capacity) {
            throw new RejectedExecutionException(
                    closed
                            ? "The manager is stopping."
                            : "The manager is overloaded: %d calls of this kind wait already. Try again soon."
                                    .formatted(queue.size()));
        }
        queue.add(work);
        notifyAll();
    }

    private synchronized List<Work<?>> nextBatch() throws InterruptedException {
        List<Work<?>> batch = new ArrayList<>();
        while (!closed) {
            for (Deque<Work<?>> queue : lanes.values()) {
                for (int left = Math.min(BATCH_PER_LANE, queue.size()); left > 0; left--) {
                    batch.add(queue.remove());
                }
            }
            if (!batch.isEmpty()) {
                break;
            }
            wait();
        }
        return batch;
    }

    private void run(Core core) throws InterruptedException {
        for (List<Work<?>> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
            batchUnderWay = batch;
            long start = System.nanoTime();
            core.advance();
            batch.forEach(work -> work.begin(core));
            core.apply(SETTLE);
            batch.forEach(Work::finish);
            journal.seal();
            batch.removeIf(work -> !work.awaited);
            for (int first = 0; first < batch.size(); first += REPLIES_PER_TASK) {
                List<Work<?>> some = batch.subList(first, Math.min(batch.size(), first + REPLIES_PER_TASK));
                replies.execute(() -> some.forEach(Work::reply));
            }
            busyNanos.addAndGet(System.nanoTime() - start);
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
            RejectedExecutionException stopping = new RejectedExecutionException("The manager is stopping.");
            lanes.values()
                    .forEach(queue ->
                            queue.forEach(work -> replies.execute(() -> work.future.completeExceptionally(stopping))));
        }
        if (thread != null) {
            Threads.awaitEnd(thread);
        }
        replies.shutdown();
    }

    private static final class Work<R> {
        final CompletableFuture<R> future = new CompletableFuture<>();
        final boolean awaited;
        private final Function<Core, Supplier<R>> firstHalf;
        private @Nullable Supplier<R> secondHalf;
        private @Nullable R result;
        private @Nullable RefusedException refusal;

        Work(Function<Core, Supplier<R>> firstHalf, boolean awaited) {
            this.firstHalf = firstHalf;
            this.awaited = awaited;
        }

        void begin(Core core) {
            try {
                secondHalf = firstHalf.apply(core);
            } catch (RefusedException e) {
                refuse(e);
            }
        }

        void finish() {
            try {
                result = secondHalf == null ? null : secondHalf.get();
            } catch (RefusedException e) {
                refuse(e);
            }
        }

        private void refuse(RefusedException e) {
            LOG.debug("Refused: {}", e.getMessage());
            refusal = e;
        }

        void reply() {
            if (refusal == null) {
                future.complete(result);
            } else {
                future.completeExceptionally(refusal);
            }
        }
    }
}
