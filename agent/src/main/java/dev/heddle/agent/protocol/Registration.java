package dev.heddle.agent.protocol;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * Which run of the manager this agent is registered with. The link writes it and RPC threads read it. Holding its monitor
 * keeps it from changing.
 */
public final class Registration {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private OptionalLong manager = OptionalLong.empty();
    private boolean inFlight;

    public synchronized boolean isRegistered() {
        return manager.isPresent();
    }

    synchronized void lose() {
        manager = OptionalLong.empty();
    }

    synchronized void begin() {
        lose();
        inFlight = true;
    }

    synchronized void end(OptionalLong registeredWith) {
        manager = registeredWith;
        inFlight = false;
        notifyAll();
    }

    /** A manager can launch a master here before its reply to the registration has been read, so this waits for one. */
    synchronized OptionalLong awaitManager() {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            while (inFlight && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return manager;
    }
}
