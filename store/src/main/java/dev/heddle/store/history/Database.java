package dev.heddle.store.history;

import dev.heddle.store.SqliteLibrary;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** Where history is kept: all that differs between SQLite and PostgreSQL. */
public record Database(String url) {
    private static final String SQLITE = "jdbc:sqlite:";
    private static final String POSTGRESQL = "jdbc:postgresql:";

    /** It would quote the URL, password and all. Java forgets the level of a logger that nobody holds. */
    private static final Logger DRIVERS_LOG = Logger.getLogger("org.postgresql");

    public Database {
        DRIVERS_LOG.setLevel(Level.OFF);
        if (!url.matches(POSTGRESQL + "//[^/@?\\s]+/[^/?\\s]*(\\?\\S*)?") && !url.matches(SQLITE + "(file:)?/.+")) {
            throw new IllegalArgumentException("not the URL of a database for history");
        }
    }

    public static Database inFile(Path file) {
        return new Database(SQLITE + file.toUri());
    }

    private boolean isSqlite() {
        return url.startsWith(SQLITE);
    }

    /**
     * Opens a connection. A query is rare beside what it costs to connect, so there is no pool to go stale.
     *
     * @param patience for a server that has stopped answering, or a file that is locked
     */
    Handle open(Duration patience) {
        Properties options = new Properties();
        options.putAll(
                isSqlite()
                        ? Map.of(
                                "journal_mode",
                                "WAL",
                                "synchronous",
                                "FULL",
                                "busy_timeout",
                                String.valueOf(patience.toMillis()))
                        : Map.of(
                                "connectTimeout",
                                "3",
                                "socketTimeout",
                                String.valueOf(patience.toSeconds()),
                                "reWriteBatchedInserts",
                                "true",
                                // A plan for any mark would be wrong for most, and compiling a query takes longer than
                                // running it.
                                "options",
                                "-c plan_cache_mode=force_custom_plan -c jit=off"));
        return Jdbi.create(() -> {
                    if (isSqlite()) {
                        SqliteLibrary.load();
                    }
                    return DriverManager.getConnection(url, options);
                })
                .open();
    }

    /** Ends the definition of a table that is read in the order of its key. */
    String inKeyOrder() {
        return isSqlite() ? " WITHOUT ROWID" : "";
    }

    /** Without the options, which may hold a password. */
    @Override
    public String toString() {
        return url.replaceFirst("\\?.*", "");
    }
}
