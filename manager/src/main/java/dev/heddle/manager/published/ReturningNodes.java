package dev.heddle.manager.published;

import dev.heddle.cluster.ClusterConfig;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Says when the list of nodes can be believed after a start: by safe mode's rule, but whether or not work was running. Flink gives
 * up at once on a cluster that lists no node.
 */
public final class ReturningNodes {
    private final CompletableFuture<Boolean> back = new CompletableFuture<>();
    private int awaited;

    /** {@code known} is how many nodes the last manager had. */
    public ReturningNodes(int known, ClusterConfig.SafeMode rules) {
        awaited = (int) Math.ceil(rules.nodeFraction() * known);
        back.completeOnTimeout(false, rules.limit().value().toMillis(), TimeUnit.MILLISECONDS);
        if (awaited == 0) {
            back.complete(true);
        }
    }

    /** Called by the writer, which must not run what waits. */
    public void countOne() {
        if (awaited > 0 && --awaited == 0) {
            back.completeAsync(() -> true);
        }
    }

    /** Reads once enough are back, or the time is over. */
    public <T> CompletableFuture<T> whenBack(Supplier<T> read) {
        return back.thenApply(inTime -> read.get());
    }
}
