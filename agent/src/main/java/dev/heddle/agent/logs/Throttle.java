package dev.heddle.agent.logs;

import java.io.InterruptedIOException;
import java.util.concurrent.TimeUnit;

/** Holds the threads that share it to a rate of bytes. Idle time earns no burst. */
public final class Throttle {
    private final double nanosPerByte;
    private long freeAtNanos = System.nanoTime();

    public Throttle(long bytesPerSecond) {
        nanosPerByte = 1e9 / bytesPerSecond;
    }

    /** Waits until the bytes that came before have had their time. */
    public void pass(long bytes) throws InterruptedIOException {
        try {
            TimeUnit.NANOSECONDS.sleep(book(bytes, System.nanoTime()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the agent is stopping");
        }
    }

    /** Returns the nanoseconds to wait. */
    synchronized long book(long bytes, long nowNanos) {
        long wait = Math.max(0, freeAtNanos - nowNanos);
        freeAtNanos = nowNanos + wait + Math.round(bytes * nanosPerByte);
        return wait;
    }
}
