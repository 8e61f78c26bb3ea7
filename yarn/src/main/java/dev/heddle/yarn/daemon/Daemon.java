package dev.heddle.yarn.daemon;

/** A manager, an agent or a router that is running. */
public interface Daemon extends AutoCloseable {
    /** Blocks until it has been closed, or has stopped by itself. If a fault stopped it, that is thrown. */
    void awaitEnd() throws InterruptedException;

    @Override
    void close();
}
