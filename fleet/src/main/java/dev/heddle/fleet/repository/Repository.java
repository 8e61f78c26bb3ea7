package dev.heddle.fleet.repository;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A store of whole files that operators and hosts both reach. A key is names joined by slashes. A reader sees all of a write or
 * none of it. Any thread may call, and a store that fails throws {@code FleetException}.
 */
public interface Repository {
    /** The most that {@link #read} returns. Packages go by {@link #upload} and {@link #download}. */
    int MAX_RECORD_BYTES = 8 << 20;

    /** The tag stands for this content in {@link #replace}. */
    record Stored(String content, String tag) {}

    Optional<Stored> read(String key);

    void write(String key, String content);

    /**
     * Writes only if nobody else has written since the caller read.
     *
     * @param tag what the caller read; null if the key must not exist yet
     * @return false if nothing was written
     */
    boolean replace(String key, @Nullable String tag, String content);

    /** Does nothing for a key that does not exist. */
    void delete(String key);

    void upload(String key, Path file);

    /** Replaces the file. */
    void download(String key, Path file);
}
