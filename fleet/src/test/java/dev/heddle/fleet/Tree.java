package dev.heddle.fleet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a test's files. */
public final class Tree {
    private Tree() {}

    /** Takes pairs of a path and its text. A path that ends in a slash is a folder. */
    public static Path write(Path root, String... pathsAndTexts) {
        try {
            for (int i = 0; i < pathsAndTexts.length; i += 2) {
                Path file = root.resolve(pathsAndTexts[i]);
                Files.createDirectories(pathsAndTexts[i].endsWith("/") ? file : file.getParent());
                if (!pathsAndTexts[i].endsWith("/")) {
                    Files.writeString(file, pathsAndTexts[i + 1]);
                }
            }
            return root;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
