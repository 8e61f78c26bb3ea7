package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * One try at an application.
 *
 * @param number counts from 1
 * @param master null until the master is placed, and always for an unmanaged one
 */
public record AttemptView(
        String id,
        int number,
        State state,
        long startedAtMillis,
        @Nullable Long endedAtMillis,
        @Nullable Master master,
        String diagnostics) {

    /** Where an attempt is in its life. The names are YARN's. */
    public enum State {
        /** Its master waits for room. */
        SCHEDULED,
        /** Its master is placed. */
        ALLOCATED,
        /** Its master has started, but not registered. */
        LAUNCHED,
        RUNNING,
        /** Its master has unregistered, but not exited. */
        FINISHING,
        FINISHED,
        FAILED,
        KILLED
    }

    /** Where an attempt's master runs. Both addresses are {@code host:port}. */
    public record Master(String container, String node, String nodeHttpAddress, Size size) {}
}
