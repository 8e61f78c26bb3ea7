package dev.heddle.api;

import java.util.Map;

/**
 * A queue file that an operator is thinking of.
 *
 * @param file the name that messages give it, and against which it refers to other files
 * @param includes the text of each of those, by name
 */
public record QueueDraft(Kind kind, String file, String text, Map<String, String> includes) {
    public enum Kind {
        FAIR,
        CAPACITY
    }
}
