package dev.heddle.manager.tokens;

import static java.util.Objects.requireNonNull;

import dev.heddle.manager.writer.Threads;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.commons.collections4.Bag;
import org.apache.commons.collections4.bag.HashBag;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The only threads that wait for other services. One service gets a tenth of them at most, and one user half, so one that
 * hangs holds up only those who need it. Any thread may call it.
 */
final class CallQueue implements AutoCloseable {
    /** Calls that wait in order. Those for which a submission waits are urgent, and go before all others. */
    private record Line(String service, String user, boolean urgent) {}

    private record Call(Line line, FutureTask<?> task, CompletableFuture<?> result) {}

    private final TokenConfig config;
    private final ExecutorService threads;
    private final Map<Line, Deque<Call>> waiting = new LinkedHashMap<>();
    private final Set<Call> running = new HashSet<>();
    private final Bag<String> busyServices = new HashBag<>();
    private final Bag<String> busyUsers = new HashBag<>();
    private boolean closed;

    CallQueue(TokenConfig config) {
        this.config = config;
        this.threads = Threads.pool("renewer", config.threads());
    }

    /**
     * Makes a call as the manager's own principal. It fails with a {@link TimeoutException} if it is not answered in time.
     *
     * @param deadline on the steady clock, for an urgent call. Any other waits its turn, and is timed from its start.
     */
    <T> CompletableFuture<T> call(
            String service, String user, OptionalLong deadline, PrivilegedExceptionAction<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Call call = new Call(
                new Line(service, user, deadline.isPresent()),
                new FutureTask<>(() -> run(work, result), result),
                result);
        CompletableFuture<T> outcome = result.whenComplete((answer, failure) -> {
            if (failure instanceof TimeoutException) {
                giveUp(call);
            }
        });
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(stopping());
            }
            waiting.computeIfAbsent(call.line(), line -> new ArrayDeque<>()).add(call);
            dispatch();
        }
        deadline.ifPresent(millis -> {
            var unused = result.orTimeout(millis - Threads.steadyMillis(), TimeUnit.MILLISECONDS);
        });
        return outcome;
    }

    /** A thread acts as whoever made it, which may be an RPC's caller, unless it is told otherwise. */
    private <T> void run(PrivilegedExceptionAction<T> work, CompletableFuture<T> result) {
        var unused = result.orTimeout(config.patience().toMillis(), TimeUnit.MILLISECONDS);
        try {
            result.complete(UserGroupInformation.getLoginUser().doAs(work));
        } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
            result.completeExceptionally(e);
        }
    }

    private synchronized void giveUp(Call call) {
        call.task().cancel(true);
        waiting.computeIfPresent(call.line(), (line, calls) -> calls.remove(call) && calls.isEmpty() ? null : calls);
    }

    /** A line that is served goes to the back. */
    private void dispatch() {
        while (running.size() < config.threads()) {
            Line line = next(true).or(() -> next(false)).orElse(null);
            if (line == null) {
                return;
            }
            Deque<Call> calls = requireNonNull(waiting.remove(line));
            Call call = calls.remove();
            if (!calls.isEmpty()) {
                waiting.put(line, calls);
            }
            running.add(call);
            busyServices.add(line.service());
            busyUsers.add(line.user());
            threads.execute(() -> {
                call.task().run();
                finished(call);
            });
        }
    }

    private Optional<Line> next(boolean urgent) {
        return waiting.keySet().stream()
                .filter(line -> line.urgent() == urgent
                        && busyServices.getCount(line.service()) < Math.max(1, config.threads() / 10)
                        && busyUsers.getCount(line.user()) < Math.max(1, config.threads() / 2))
                .findFirst();
    }

    /** Not at the deadline, since a thread may outstay its interruption. */
    private synchronized void finished(Call call) {
        running.remove(call);
        busyServices.remove(call.line().service(), 1);
        busyUsers.remove(call.line().user(), 1);
        dispatch();
    }

    private static RejectedExecutionException stopping() {
        return new RejectedExecutionException("The manager is stopping.");
    }

    @Override
    public void close() {
        List<Call> open;
        synchronized (this) {
            closed = true;
            open = Stream.concat(running.stream(), waiting.values().stream().flatMap(Deque::stream))
                    .toList();
            waiting.clear();
        }
        open.forEach(call -> call.result().completeExceptionally(stopping()));
        threads.shutdownNow();
    }
}
