package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * Which part of a list to return. A cursor, unlike an offset, stays right while the list changes.
 *
 * @param after the {@link Page#next} of the page before, or null for the first page
 */
public record PageRequest(@Nullable String after, int limit) {
    public static final int MAX_LIMIT = 1_000;

    public PageRequest {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new ApiException(
                    ApiException.Code.BAD_REQUEST, "limit is %d, but must be from 1 to %d".formatted(limit, MAX_LIMIT));
        }
    }
}
