package dev.heddle.router.homes;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.router.members.Crew;
import dev.heddle.store.StoreException;
import dev.heddle.store.homes.HomeStore;
import dev.heddle.yarn.config.Stamps;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives out ids that no member and no other router gives, and forgets the homes of those that are days old. Any thread may call it. */
final class Series {
    /** Far longer than any client tries a submission again. After it an application is found by asking the members. */
    private static final Duration KEPT = Duration.ofDays(3);

    /** A series is begun this often, so that no home is kept for much less than the others. */
    private static final Duration OPEN = Duration.ofHours(12);

    /** The names of this many fit easily in one of ZooKeeper's replies. */
    private static final int LENGTH = 9_999;

    private static final Logger LOG = LoggerFactory.getLogger(Series.class);

    private final HomeStore store;
    private final Supplier<Stamps> stamps;
    private final LongSupplier millis;
    private final Crew sweeper = new Crew("sweeper", 1);
    private long current;
    private int last = LENGTH;

    Series(HomeStore store, Supplier<Stamps> stamps, LongSupplier millis) {
        this.store = store;
        this.stamps = stamps;
        this.millis = millis;
    }

    synchronized ApplicationKey next() {
        long now = millis.getAsLong();
        if (last == LENGTH || now - current > OPEN.toMillis()) {
            Stamps own = stamps.get();
            long fresh = own.from(Math.max(now, current + 1));
            while (!store.open(fresh)) {
                fresh = own.from(fresh + 1);
            }
            current = fresh;
            last = 0;
            var unused = sweeper.run(() -> sweep(now));
        }
        return new ApplicationKey(current, ++last);
    }

    /** Well before its home may be forgotten, an id is no longer taken: a retry would then look like a first submission. */
    void requireRecent(ApplicationKey id) {
        if (millis.getAsLong() - id.clusterTimestamp() > KEPT.minus(OPEN).toMillis()) {
            throw HomeStore.notOurs(id);
        }
    }

    private long sweep(long now) {
        try {
            store.forgetBefore(now - KEPT.toMillis());
        } catch (StoreException e) {
            LOG.warn("Old homes are kept until the next series of ids begins. {}", e.getMessage());
        }
        return now;
    }
}
