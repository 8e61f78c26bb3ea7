package dev.heddle.fleet;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Makes a call for each host, several at a time. One after another, a thousand round trips would take a minute. */
public final class AtOnce {
    private static final int THREADS = 32;

    private AtOnce() {}

    /** The answers in order, or the first failure. */
    public static <T, R> List<R> map(List<T> items, Function<T, R> call) {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            return items.stream()
                    .map(item -> CompletableFuture.supplyAsync(() -> call.apply(item), threads))
                    .toList()
                    .stream()
                    .map(CompletableFuture::join)
                    .toList();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            threads.shutdownNow();
        }
    }
}
