package dev.heddle.agent.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder that names chosen by a user cannot lead out of, by {@code ..} or through a symbolic link. */
record Enclosure(Path folder) {
    Enclosure {
        folder = folder.normalize();
    }

    /** Where {@code name} goes, with the folders above it created. A leading slash is dropped, as tar drops it. */
    Path place(String name) throws IOException {
        Path path = folder.resolve("./" + name).normalize();
        if (!path.startsWith(folder)) {
            throw new IOException("'" + name + "' leads out of its folder");
        }
        Path above = folder;
        for (int i = folder.getNameCount(); i < path.getNameCount() - 1; i++) {
            above = above.resolve(path.getName(i));
            if (Files.isSymbolicLink(above)) {
                throw new IOException("'%s' leads out of its folder, through the link '%s'"
                        .formatted(name, folder.relativize(above)));
            }
            if (!Files.isDirectory(above, NOFOLLOW_LINKS)) {
                Files.createDirectory(above);
            }
        }
        return path;
    }
}
