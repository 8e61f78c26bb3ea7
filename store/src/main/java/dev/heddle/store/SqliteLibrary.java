package dev.heddle.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;

/**
 * SQLite's driver unpacks its native library into the temporary folder, where each killed daemon would leave a copy for ever.
 * A loaded library needs no file, so it is unpacked into a folder of its own, which is removed at once.
 */
public final class SqliteLibrary {
    private static final String FOLDER = "org.sqlite.tmpdir";

    private static boolean isLoaded;

    private SqliteLibrary() {}

    public static synchronized void load() throws SQLException {
        if (isLoaded) {
            return;
        }
        String parent = System.getProperty(FOLDER, System.getProperty("java.io.tmpdir"));
        try {
            Path folder = Files.createTempDirectory(Path.of(parent), "heddle-sqlite");
            folder.toFile().deleteOnExit();
            System.setProperty(FOLDER, folder.toString());
            try {
                DriverManager.getConnection("jdbc:sqlite::memory:").close();
                isLoaded = true;
            } finally {
                System.setProperty(FOLDER, parent);
                try (Stream<Path> files = Files.list(folder)) {
                    for (Path file : files.toList()) {
                        Files.delete(file);
                    }
                }
                Files.delete(folder);
            }
        } catch (IOException e) {
            throw new SQLException("SQLite's library cannot be unpacked in " + parent, e);
        }
    }
}
