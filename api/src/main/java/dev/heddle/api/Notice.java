package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * Something that deserves a person's attention.
 *
 * @param kind stable, for programs
 * @param user null, like {@code queue}, if it concerns none
 * @param page the path of the console's page about it
 */
public record Notice(
        String kind,
        long atMillis,
        String title,
        String cause,
        @Nullable String user,
        @Nullable String queue,
        String page) {

    /** As one of several clusters' notices. */
    public Notice in(String cluster) {
        return new Notice(
                kind,
                atMillis,
                cluster + ": " + title,
                cause,
                user,
                queue,
                page + (page.contains("?") ? "&" : "?") + "cluster=" + cluster);
    }
}
