package dev.heddle.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that a subject leads to. Each one's {@code origin} is the chain up to its user.
 *
 * @param matched the part of the subject that was recognised
 * @param container the container that the subject names, if it does
 * @param more whether descendants were left out, for their number or because history cannot be read
 */
public record Trace(String matched, @Nullable String container, List<Branch> jobs, boolean more) {
    /** An application, and those that it submitted, oldest first. */
    public record Branch(ApplicationView application, List<Branch> children) {}
}
