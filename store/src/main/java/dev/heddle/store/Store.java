package dev.heddle.store;

import java.util.List;

/** The manager's durable state. One manager holds it at a time, and one thread at a time calls it. */
public interface Store extends AutoCloseable {
    /**
     * Reads everything. It makes an empty store where there is none, and otherwise writes nothing.
     *
     * @throws StoreException if the store is damaged, or newer than this code
     */
    Snapshot load();

    /**
     * Makes all of the changes durable, in order, or none of them.
     *
     * @throws StoreException if it could not. The same changes may be tried again.
     */
    void commit(List<? extends Change> changes);

    @Override
    void close();
}
