package dev.heddle.scheduler;

import org.jspecify.annotations.Nullable;

/** Carries the caller's own record of a thing, so that the path of a grant needs no map to get from the one to the other. */
public abstract sealed class Owned permits Applicant, Grant, Machine {
    private @Nullable Object owner;

    public final void setOwner(@Nullable Object record) {
        owner = record;
    }

    /** Null if it has none. */
    public final <T> @Nullable T owner(Class<T> type) {
        return type.cast(owner);
    }
}
