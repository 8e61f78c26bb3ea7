package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * One container.
 *
 * @param nodeHttpAddress the {@code host:port} where its agent serves its logs
 * @param exitStatus null until it ends
 */
public record ContainerView(
        String id,
        String node,
        String nodeHttpAddress,
        State state,
        Size size,
        long grantedAtMillis,
        @Nullable Integer exitStatus,
        String diagnostics,
        int priority,
        @Nullable Long endedAtMillis) {

    /** Its state, or once it has ended, what its exit status means. */
    public String outcome() {
        if (exitStatus == null) {
            return state.name();
        }
        return switch (exitStatus) {
            case 0 -> "SUCCEEDED";
            case -100, -105, -106, -107 -> "STOPPED";
            case -102 -> "PREEMPTED";
            default -> "FAILED";
        };
    }

    /** Whether it went wrong by itself. */
    public boolean hasFailed() {
        return outcome().equals("FAILED");
    }

    /** Where a container is in its life. */
    public enum State {
        /** No agent has reported it yet. */
        GRANTED,
        RUNNING,
        ENDED
    }
}
