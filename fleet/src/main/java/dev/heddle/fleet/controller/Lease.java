package dev.heddle.fleet.controller;

import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.repository.Document;
import dev.heddle.fleet.repository.Repository;
import java.time.Duration;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The right to act on one target. Its holder rewrites a record, and another takes it over when it has seen that record unchanged
 * for the term, so no two machines' clocks need agree. Any thread may call.
 */
final class Lease {
    private final Repository repository;
    private final String key;
    private final Duration term;
    private final LongSupplier steadyMillis;
    private final String holder = UUID.randomUUID().toString();
    private String seenTag = "";
    private long seenAt;

    /** A term of zero says that it has been given up. */
    record Claim(String holder, long serial, long termMillis) {}

    Lease(Repository repository, Target target, Duration term, LongSupplier steadyMillis) {
        this.repository = repository;
        this.term = term;
        this.steadyMillis = steadyMillis;
        key = "targets/" + target + "/controller";
    }

    /** Takes or renews it, if it can. */
    synchronized boolean hold() {
        Repository.Stored stored = repository.read(key).orElse(null);
        if (stored == null) {
            return write(null, 0, term);
        }
        if (!stored.tag().equals(seenTag)) {
            seenTag = stored.tag();
            seenAt = steadyMillis.getAsLong();
        }
        Claim claim = Document.read(stored.content(), Claim.class, key);
        return (holder.equals(claim.holder()) || steadyMillis.getAsLong() - seenAt >= claim.termMillis())
                && write(stored.tag(), claim.serial() + 1, term);
    }

    /** Renews it, but never takes it. */
    void extend() {
        rewrite(term);
    }

    void giveUp() {
        rewrite(Duration.ZERO);
    }

    private synchronized void rewrite(Duration lasts) {
        repository.read(key).ifPresent(stored -> {
            Claim claim = Document.read(stored.content(), Claim.class, key);
            if (holder.equals(claim.holder()) && claim.termMillis() > 0) {
                write(stored.tag(), claim.serial() + 1, lasts);
            }
        });
    }

    private boolean write(@Nullable String tag, long serial, Duration lasts) {
        return repository.replace(key, tag, Document.write(new Claim(holder, serial, lasts.toMillis())));
    }
}
