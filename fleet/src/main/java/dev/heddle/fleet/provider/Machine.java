package dev.heddle.fleet.provider;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One machine of a group, as its cloud sees it.
 *
 * @param id unique and never used again; a name as {@code Target.isName} has them
 * @param address its host name or IP address; empty while it has none
 * @param askedAt when it was asked for; null if the cloud does not say
 * @param deadline when the cloud takes a {@code LEAVING} machine whatever it holds; null if it does not say
 */
public record Machine(
        String id,
        String address,
        State state,
        @Nullable Instant askedAt,
        @Nullable Instant deadline) {
    public enum State {
        /** Asked for, or booting. */
        STARTING,
        RUNNING,
        /** The cloud is taking it away, as after a Spot notice or in a termination hook. It can still drain. */
        LEAVING
    }

    public Machine(String id, String address, State state) {
        this(id, address, state, null, null);
    }
}
