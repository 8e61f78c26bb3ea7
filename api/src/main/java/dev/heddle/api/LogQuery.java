package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * Which lines of an application's logs to read. A null allows everything.
 *
 * @param text what a line must contain, in any case. It is plain text, not a pattern.
 * @param tailBytes how far before its present end to start each file; null for its beginning
 * @param follow whether to go on until the application ends
 */
public record LogQuery(
        @Nullable String container,
        @Nullable String file,
        @Nullable String text,
        @Nullable Long tailBytes,
        boolean follow) {}
