package dev.heddle.scheduler;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How long a condition has held without a break. */
final class Spell {
    private boolean holds;
    private long since;

    void observe(boolean condition, long now) {
        if (condition && !holds) {
            since = now;
        }
        holds = condition;
    }

    /** Milliseconds, or -1 while the condition does not hold. */
    long length(long now) {
        return holds ? now - since : -1;
    }

    boolean hasLasted(@Nullable Duration duration, long now) {
        return duration != null && length(now) >= duration.toMillis();
    }
}
