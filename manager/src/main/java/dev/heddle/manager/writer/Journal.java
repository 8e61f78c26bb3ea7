package dev.heddle.manager.writer;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.Change;
import dev.heddle.store.Store;
import dev.heddle.store.StoreException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit. The writer adds changes and never waits; a thread of its own commits all the batches that have gathered
 * since its last commit. When the store fails, the changes stay here in order and are tried again, so running work goes
 * on. They cannot pile up without end, because submissions and operators' changes are refused meanwhile.
 */
public final class Journal implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** Waits until this many changes are durable. */
    private record Waiter(long changes, CompletableFuture<Void> future, boolean outlastsFailures) {}

    private final Store store;
    private final Consumer<Throwable> onFault;
    private final Thread thread = Threads.named("journal").newThread(this::run);
    private final List<Change> pending = new ArrayList<>();
    private final Deque<Waiter> waiters = new ArrayDeque<>();
    private long durable;

    /** How many of the pending changes belong to whole batches. */
    private int sealed;

    private boolean closed;
    private volatile @Nullable String trouble;

    public Journal(Store store, Consumer<Throwable> onFault) {
        this.store = store;
        this.onFault = onFault;
        thread.start();
    }

    /** For the writer. */
    public synchronized void add(Change change) {
        pending.add(change);
    }

    /** Ends a batch. A commit holds only whole ones. */
    synchronized void seal() {
        if (sealed < pending.size()) {
            sealed = pending.size();
            notifyAll();
        }
    }

    /** Completes when all that has been added is durable. It fails if the store does first, or hangs. */
    public CompletableFuture<Void> stored() {
        return await(false).orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** The same, but it waits for as long as that takes. */
    public CompletableFuture<Void> storedAtLast() {
        return await(true);
    }

    private synchronized CompletableFuture<Void> await(boolean outlastsFailures) {
        if (pending.isEmpty()) {
            return completedFuture(null);
        }
        CompletableFuture<Void> future = new CompletableFuture<>();
        waiters.add(new Waiter(durable + pending.size(), future, outlastsFailures));
        return future;
    }

    /** Refuses the caller while the store is failing. */
    public void requireSound() {
        if (trouble != null) {
            throw refusal();
        }
    }

    Optional<String> failure() {
        return Optional.ofNullable(trouble);
    }

    /** For a change that was not made, or has been taken back. */
    public RefusedException refusal() {
        return new RefusedException(
                RefusedException.Code.NOT_STORED, "Refused, because it could not be stored. " + trouble());
    }

    /** For the caller of a {@link #stored} that failed: the cause and the way out. */
    String trouble() {
        return Objects.requireNonNullElse(trouble, "The store did not answer in time. Try again.");
    }

    private void run() {
        try {
            for (List<Change> changes = next(); !changes.isEmpty(); changes = next()) {
                if (!commit(changes) && !pause()) {
                    return;
                }
            }
        } catch (InterruptedException stopping) {
            // What was not stored was not acknowledged.
        } catch (RuntimeException | Error fault) {
            onFault.accept(fault);
        }
    }

    private synchronized List<Change> next() throws InterruptedException {
        while (sealed == 0 && !closed) {
            wait();
        }
        return List.copyOf(pending.subList(0, sealed));
    }

    private boolean commit(List<Change> changes) {
        try {
            store.commit(changes);
        } catch (RuntimeException e) {
            if (trouble == null) {
                LOG.error(
                        "Submissions are refused until the store works again; running work goes on. {}",
                        e.getMessage(),
                        e instanceof StoreException ? null : e);
            }
            trouble = String.valueOf(e.getMessage());
            takeImpatient().forEach(waiter -> waiter.future().completeExceptionally(e));
            return false;
        }
        if (trouble != null) {
            LOG.info("The store works again");
            trouble = null;
        }
        takeSatisfied(changes.size()).forEach(waiter -> waiter.future().complete(null));
        return true;
    }

    private synchronized List<Waiter> takeImpatient() {
        List<Waiter> impatient =
                waiters.stream().filter(waiter -> !waiter.outlastsFailures()).toList();
        waiters.removeIf(waiter -> !waiter.outlastsFailures());
        return impatient;
    }

    private synchronized List<Waiter> takeSatisfied(int committed) {
        pending.subList(0, committed).clear();
        sealed -= committed;
        durable += committed;
        List<Waiter> satisfied = new ArrayList<>();
        while (!waiters.isEmpty() && waiters.getFirst().changes() <= durable) {
            satisfied.add(waiters.remove());
        }
        return satisfied;
    }

    /** Returns whether to go on. */
    private synchronized boolean pause() throws InterruptedException {
        long until = Threads.steadyMillis() + RETRY.toMillis();
        for (long left = RETRY.toMillis(); left > 0 && !closed; left = until - Threads.steadyMillis()) {
            wait(left);
        }
        return !closed;
    }

    /** Commits what is left, if the store takes it promptly. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        Threads.awaitEnd(thread);
        thread.interrupt();
    }
}
