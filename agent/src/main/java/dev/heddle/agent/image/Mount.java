package dev.heddle.agent.image;

import java.io.IOException;
import java.nio.file.Path;

/** A path of the machine's, and where it appears inside an image. */
public record Mount(Path source, Path target, boolean writable) {
    /** At the same path inside. */
    public static Mount of(Path path, boolean writable) {
        return new Mount(path, path, writable);
    }

    /** Reads {@code SOURCE:TARGET}, with {@code :ro} or {@code :rw} unless the default will do. */
    static Mount parse(String text, boolean writable) throws IOException {
        String[] parts = text.strip().split(":", -1);
        if (text.indexOf('\0') >= 0
                || parts.length < 2
                || parts.length > 3
                || !parts[0].startsWith("/")
                || !parts[1].startsWith("/")
                || (parts.length == 3 && !parts[2].matches("r[ow]"))) {
            throw new IOException(
                    "'%s' is not a mount. Write /SOURCE:/TARGET:ro or /SOURCE:/TARGET:rw".formatted(text));
        }
        return new Mount(Path.of(parts[0]), Path.of(parts[1]), parts.length == 3 ? parts[2].equals("rw") : writable);
    }

    String option() throws IOException {
        if ((source + "" + target).contains(":")) {
            throw new IOException("%s cannot be mounted, because its path has a colon".formatted(source));
        }
        return "--volume=%s:%s:%s".formatted(source, target, writable ? "rw" : "ro");
    }
}
