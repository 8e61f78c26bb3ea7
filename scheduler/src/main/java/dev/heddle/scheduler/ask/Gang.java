package dev.heddle.scheduler.ask;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An application's wish that its first {@code size} containers, its master apart, be granted together.
 *
 * @param hoard whether room is held for it from the start. Otherwise it holds none until it has waited long enough to
 *     reserve.
 * @param timeout null for the cluster's default
 */
public record Gang(int size, boolean hoard, @Nullable Duration timeout) {
    public static final int MAX_SIZE = 100_000;
}
