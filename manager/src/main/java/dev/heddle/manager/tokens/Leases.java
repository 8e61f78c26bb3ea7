package dev.heddle.manager.tokens;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.manager.writer.Threads;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.rpc.Refusals;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each token alive for as long as any application holds it, and cancels it after the last. Workflows pass one token
 * from job to job. Any thread may call it.
 */
final class Leases implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Leases.class);
    private static final long SHORTEST_PAUSE_MILLIS = 200;

    /** One token, however many hold it. */
    static final class Lease {
        final KeptToken kept;

        /** As in stock, the first application to bring the token decides. */
        final boolean cancelsAtEnd;

        private volatile boolean lapsed;
        private int holders;
        private boolean wasUsed;
        private int failures;
        private @Nullable Future<?> next;

        private Lease(KeptToken kept, boolean cancelsAtEnd) {
            this.kept = kept;
            this.cancelsAtEnd = cancelsAtEnd;
        }

        /** When another token should take its place. One with a short life is kept for three quarters of it. */
        long replaceMillis(Duration margin) {
            return lapsed
                    ? 0
                    : kept.lastMillis() - Math.min(margin.toMillis(), (kept.lastMillis() - kept.issuedMillis()) / 4);
        }
    }

    private final TokenConfig config;
    private final Issuers issuers;
    private final Map<Object, Lease> leases = new HashMap<>();
    private final Set<String> unknownKinds = ConcurrentHashMap.newKeySet();
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Threads.named("leases"), new ThreadPoolExecutor.DiscardPolicy());

    Leases(TokenConfig config, Issuers issuers) {
        this.config = config;
        this.issuers = issuers;
        timer.setRemoveOnCancelPolicy(true);
    }

    /** From now on nobody else's end cancels it. Renewals begin with {@link #verify} or {@link #resume}. */
    synchronized Lease hold(KeptToken kept, boolean cancelsAtEnd) {
        Lease lease = leases.computeIfAbsent(kept.identity(), identity -> new Lease(kept, cancelsAtEnd));
        lease.holders++;
        return lease;
    }

    /** Renews it at once, for a submission, which is refused if that fails. */
    CompletableFuture<Void> verify(Lease lease, long deadline) {
        return issuers.renew(lease.kept, OptionalLong.of(deadline)).handle((expiry, failure) -> {
            if (failure == null) {
                renewed(lease, expiry);
            } else if (Refusals.unwrap(failure) instanceof RejectedExecutionException later) {
                throw later;
            } else if (!lacksLibrary(lease, failure)) {
                throw new RefusedException(
                        RefusedException.Code.CONFLICT,
                        "Failed to renew %s: %s. Check that its issuer is up, and that it names the manager as its renewer."
                                .formatted(lease.kept, explain(lease, failure)));
            }
            return null;
        });
    }

    /** Renews it in its turn, and goes on trying if that fails. */
    synchronized void resume(Lease lease) {
        if (lease.next == null) {
            renewAfter(lease, 0);
        }
    }

    /**
     * Completes when the token needs nothing more from this holder: another has it, or it has been cancelled.
     *
     * @param used false for a holder that has no say in the token's end, such as a submission that was refused
     */
    CompletableFuture<Void> release(Lease lease, boolean used) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        synchronized (this) {
            lease.wasUsed |= used;
            if (--lease.holders > 0) {
                return completedFuture(null);
            }
            leases.remove(lease.kept.identity());
            if (lease.next != null) {
                lease.next.cancel(false);
            }
            if (!lease.wasUsed
                    || !lease.cancelsAtEnd
                    || lease.lapsed
                    || lease.kept.lastMillis() < System.currentTimeMillis()) {
                return completedFuture(null);
            }
        }
        cancel(lease, 0, done);
        return done;
    }

    private void renew(Lease lease) {
        var unused = issuers.renew(lease.kept, OptionalLong.empty()).whenComplete((expiry, failure) -> {
            if (failure == null) {
                renewed(lease, expiry);
            } else if (!lacksLibrary(lease, failure)) {
                failed(lease, failure);
            }
        });
    }

    /** Stock waits for nine tenths of the time that is left. Three quarters leave room for an issuer's outage. */
    private synchronized void renewed(Lease lease, long expiryMillis) {
        lease.failures = 0;
        if (expiryMillis < lease.kept.lastMillis()) {
            long left = expiryMillis - System.currentTimeMillis();
            renewAfter(
                    lease,
                    left > 0
                            ? Math.max(SHORTEST_PAUSE_MILLIS, left - left / 4)
                            : config.retry().toMillis());
        }
    }

    private synchronized void failed(Lease lease, Throwable failure) {
        if (lease.holders == 0 || timer.isShutdown()) {
            return;
        }
        if (Issuers.isFinal(failure) || lease.kept.lastMillis() < System.currentTimeMillis()) {
            lease.lapsed = true;
            LOG.warn("No longer renewing {}: {}", lease.kept, explain(lease, failure));
            return;
        }
        if (++lease.failures == 1) {
            LOG.warn("Cannot renew {}, and will go on trying: {}", lease.kept, explain(lease, failure));
        }
        renewAfter(lease, config.pauseAfter(lease.failures).toMillis());
    }

    private void renewAfter(Lease lease, long millis) {
        if (lease.next != null) {
            lease.next.cancel(false);
        }
        if (lease.holders > 0) {
            lease.next = timer.schedule(() -> renew(lease), millis, TimeUnit.MILLISECONDS);
        }
    }

    private void cancel(Lease lease, int failures, CompletableFuture<Void> done) {
        synchronized (this) {
            if (leases.containsKey(lease.kept.identity())) {
                // Another application has brought it since.
                done.complete(null);
                return;
            }
        }
        var unused = issuers.cancel(lease.kept).whenComplete((cancelled, failure) -> {
            if (failure == null || Issuers.isFinal(failure) || lacksLibrary(lease, failure)) {
                done.complete(null);
            } else if (failures < config.cancelAttempts()) {
                var unusedRetry = timer.schedule(
                        () -> cancel(lease, failures + 1, done),
                        config.pauseAfter(failures + 1).toMillis(),
                        TimeUnit.MILLISECONDS);
            } else {
                LOG.warn("Cannot cancel {}, which is left to expire: {}", lease.kept, explain(lease, failure));
                done.complete(null);
            }
        });
    }

    /** Clients add the timeline server's token by themselves, so a refusal would stop every job of a site that has one. */
    private boolean lacksLibrary(Lease lease, Throwable failure) {
        boolean lacks = ExceptionUtils.getThrowableList(failure).stream()
                .anyMatch(cause -> cause instanceof LinkageError || cause instanceof ClassNotFoundException);
        if (lacks && unknownKinds.add(lease.kept.token().getKind().toString())) {
            LOG.warn(
                    "Tokens such as {} are not renewed, because a library is missing ({}). Add it to HEDDLE_CLASSPATH.",
                    lease.kept,
                    explain(lease, failure));
        }
        return lacks;
    }

    private String explain(Lease lease, Throwable failure) {
        return issuers.explain(failure, List.of(lease.kept));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
