package dev.heddle.yarn.daemon;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What has been opened so far, to be closed in the reverse order. One thread at a time calls it. */
public final class Parts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Parts.class);

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    public <T extends AutoCloseable> T own(T part) {
        open.push(part);
        return part;
    }

    /** Runs the step, and closes everything if it throws. */
    public <T> T orClose(Supplier<T> step) {
        try {
            return step.get();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() {
        while (!open.isEmpty()) {
            try {
                open.pop().close();
            } catch (Exception e) {
                LOG.warn("A part did not stop cleanly: {}", e.toString());
            }
        }
    }
}
