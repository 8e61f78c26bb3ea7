package dev.heddle.yarn.logs;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of an application's logs to read.
 *
 * @param container null for all
 * @param tailBytes how far before its end to start each file
 */
public record LogChoice(@Nullable String container, Predicate<String> files, long tailBytes) {
    /** These files of every container, from their beginnings. */
    public static LogChoice whole(Predicate<String> files) {
        return new LogChoice(null, files, Long.MAX_VALUE);
    }
}
