package dev.heddle.fleet.orders;

import org.jspecify.annotations.Nullable;

/**
 * The order that a host drain and go.
 *
 * @param deadlineMillis when it goes whatever it holds; null for never
 * @param serial of the orders that first held this
 */
public record Departure(
        String reason, String address, @Nullable Long deadlineMillis, Stage stage, long serial) {
    public enum Stage {
        /** It may still be recalled. */
        RETIRING,
        /** The cloud is taking it. */
        TAKEN,
        /** The drain is over, and the machine is being removed. */
        ENDING
    }
}
