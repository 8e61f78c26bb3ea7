package dev.heddle.router.rpc;

import dev.heddle.router.members.Absent;
import dev.heddle.store.StoreException;
import dev.heddle.yarn.rpc.Refusals;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Chooses the class of a failure on the wire, which decides whether YARN's clients try again. */
final class Retries {
    private Retries() {}

    /** For a call about work that is under way, whose caller should outlast an outage as it would its own manager's. */
    static <R> CompletableFuture<R> always(CompletableFuture<R> call) {
        return when(call, absent -> true);
    }

    /** For any other, whose caller is better told soon. */
    static <R> CompletableFuture<R> briefly(CompletableFuture<R> call) {
        return when(call, Absent::isBrief);
    }

    private static <R> CompletableFuture<R> when(CompletableFuture<R> call, Predicate<Absent> isWorthIt) {
        return call.exceptionallyCompose(wrapped -> {
            Throwable failure = Refusals.unwrap(wrapped);
            if (failure instanceof Absent absent) {
                failure = isWorthIt.test(absent)
                        ? new RetriableException(absent.getMessage())
                        : new YarnException(absent.getMessage());
            } else if (failure instanceof StoreException) {
                failure = failure instanceof StoreException.Unreachable
                        ? new RetriableException(failure.getMessage())
                        : new YarnException(failure.getMessage());
            }
            return CompletableFuture.failedFuture(failure);
        });
    }
}
