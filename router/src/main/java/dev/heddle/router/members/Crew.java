package dev.heddle.router.members;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.hadoop.ipc.CallerContext;

/** Threads for calls that wait on a socket or a disk, with a bounded queue. It has none while it has no work, and so needs no closing. */
public final class Crew {
    private static final int MAX_WAITING = 10_000;

    private final ThreadPoolExecutor threads;

    public Crew(String name, int size) {
        threads = new ThreadPoolExecutor(
                size,
                size,
                30,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_WAITING),
                BasicThreadFactory.builder()
                        .namingPattern("router-" + name + "-%d")
                        .daemon(true)
                        .build(),
                (work, pool) -> {
                    throw new RejectedExecutionException(
                            "%d calls wait for the router's %s, which is the limit. Try again."
                                    .formatted(MAX_WAITING, name));
                });
        threads.allowCoreThreadTimeOut(true);
    }

    /** The work keeps this thread's caller context, which tracing reads at the far side. It is skipped if its deadline passes first. */
    public <R> CompletableFuture<R> run(Callable<R> work) {
        CompletableFuture<R> result = new CompletableFuture<>();
        CallerContext context = CallerContext.getCurrent();
        try {
            threads.execute(() -> {
                CallerContext.setCurrent(context);
                try {
                    if (!result.isDone()) {
                        result.complete(work.call());
                    }
                } catch (Exception | LinkageError e) {
                    result.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(e);
        }
        return result;
    }
}
