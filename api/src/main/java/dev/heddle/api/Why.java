package dev.heddle.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What holds an application up. With no reasons, it waits for nothing. */
public record Why(List<Reason> reasons) {
    /**
     * One limit that binds.
     *
     * @param code stable, for programs
     * @param message for people, with the numbers
     * @param setting the key that governs the limit; null where none does
     */
    public record Reason(
            String code, String message, @Nullable String setting) {}
}
