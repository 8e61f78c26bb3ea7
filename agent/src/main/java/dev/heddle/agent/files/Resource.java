package dev.heddle.agent.files;

import java.net.URI;
import java.util.List;

/**
 * A file or folder that a container needs. Equal resources share one copy within the scope of their visibility.
 *
 * @param timestamp the modification time that the source had when the job was submitted
 * @param pattern for {@link Kind#PATTERN}, the entries to unpack
 */
public record Resource(URI source, long timestamp, Kind kind, Visibility visibility, String pattern) {
    public enum Kind {
        FILE,
        ARCHIVE,
        /** A jar that is kept whole, beside those of its entries that match. */
        PATTERN
    }

    public enum Visibility {
        PUBLIC,
        PRIVATE,
        APPLICATION
    }

    public Resource {
        String path = source.getPath();
        if (path == null || !path.startsWith("/") || List.of("", ".", "..").contains(lastPart(path))) {
            throw new IllegalArgumentException("the resource " + source + " has no absolute path to a file or folder");
        }
    }

    /** The name of the local copy, be it a file or the folder that an archive became. */
    public String fileName() {
        return lastPart(source.getPath());
    }

    private static String lastPart(String path) {
        String trimmed = path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
        return trimmed.substring(trimmed.lastIndexOf('/') + 1);
    }
}
