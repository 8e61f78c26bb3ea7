package dev.heddle.store.homes;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.routing.Home;
import dev.heddle.cluster.routing.Homes;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.StoreException;

/**
 * Homes, in series. A series is the number that ids carry after {@code application_}. One router gives out its ids, and its homes are
 * forgotten together. Any thread may call it, and every method throws {@link StoreException} if the store fails.
 */
public interface HomeStore extends Homes, AutoCloseable {
    int VERSION = 1;

    /** Returns false if the series is taken. */
    boolean open(long series);

    /** Forgets the series below this one, with their homes. */
    void forgetBefore(long series);

    /** Throws {@link RefusedException} if the id is of no open series. */
    @Override
    Home claim(ApplicationKey id, Home home);

    @Override
    void close();

    static RefusedException notOurs(ApplicationKey id) {
        return new RefusedException(
                RefusedException.Code.CONFLICT,
                "%s was not given out by this router, or was given out days ago. Ask the router for a new id."
                        .formatted(id));
    }

    static StoreException newer(String place, int version) {
        return new StoreException(
                "The homes in %s have format %d, and this Heddle reads up to format %d. They have not been changed. Run the newer Heddle that wrote them."
                        .formatted(place, version, VERSION),
                null);
    }
}
