package dev.heddle.cli.shell;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.util.ShutdownHookManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a command must undo however it ends. Things are closed once, newest first, by the command's own thread or on
 * SIGINT or SIGTERM by the shutdown hook, whichever comes first.
 */
public final class Cleanup implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Cleanup.class);
    private static final int PATIENCE_SECONDS = 60;

    /** Starts something. */
    public interface Opener<T> {
        T open() throws IOException;
    }

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private volatile boolean closed;

    public Cleanup() {
        // A plain hook would race Hadoop's, which closes the file systems that an agent uploads its last logs to.
        ShutdownHookManager.get()
                .addShutdownHook(
                        this::close, FileSystem.SHUTDOWN_HOOK_PRIORITY + 1, PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    /** Whether a signal is ending the process, so that whatever fails now is of no interest. */
    public static boolean isSignalled() {
        return ShutdownHookManager.get().isShutdownInProgress();
    }

    /** Whether things are being closed, or have been, so that their ends are no news. */
    public boolean isClosing() {
        return closed;
    }

    /** Starts something and takes charge of it. A signal waits meanwhile, so that nothing is started and then missed. */
    public synchronized <T> T open(Opener<T> opener, Function<T, AutoCloseable> closer) throws IOException {
        if (closed) {
            throw new Failure("Interrupted.");
        }
        T thing = opener.open();
        opened.push(closer.apply(thing));
        return thing;
    }

    public <T extends AutoCloseable> T open(Opener<T> opener) throws IOException {
        return open(opener, thing -> thing);
    }

    @Override
    public synchronized void close() {
        closed = true;
        while (!opened.isEmpty()) {
            try {
                opened.pop().close();
            } catch (Exception e) {
                LOG.warn("Failed to clean up", e);
            }
        }
    }
}
