package dev.heddle.agent.files;

import java.net.URI;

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
        if (path == null || !path.startsWith("/") || path.endsWith("/") || path.endsWith("/..")) {
            throw new IllegalArgumentException("the resource " + source + " has no absolute path to a file or folder");
        }
    }

    /** The name of the local copy, be it a file or the folder that an archive became. */
    public String fileName() {
        return source.getPath().substring(source.getPath().lastIndexOf('/') + 1);
    }
}
