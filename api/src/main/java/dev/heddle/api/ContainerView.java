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

    /** Where a container is in its life. */
    public enum State {
        /** No agent has reported it yet. */
        GRANTED,
        RUNNING,
        ENDED
    }
}
