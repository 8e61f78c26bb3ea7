package dev.heddle.store;

import dev.heddle.scheduler.resource.ResourceTypes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * A store in one SQLite file. The file is only ever read until it is known to be sound, so a damaged or newer one
 * stays as it was found.
 */
public final class SqliteStore implements Store {
    /** "Hddl": tells this file from any other SQLite database. */
    private static final int APPLICATION_ID = 0x4864646C;

    private final Path file;
    private final Format format;
    private @Nullable Handle writable;

    /** The caller keeps other processes out of the folder. */
    public SqliteStore(Path folder, ResourceTypes types) {
        this.file = folder.resolve("state.db");
        this.format = new Format(types);
    }

    @Override
    public Snapshot load() {
        if (Files.notExists(file)) {
            if (Files.exists(sibling("-wal"))) {
                throw damaged("it is missing, but its write-ahead log is there", null);
            }
            create();
        }
        if (file.toFile().length() == 0) {
            // SQLite would take it for a new database, and delete the write-ahead log beside it.
            throw damaged("it is empty", null);
        }
        SQLiteConfig readOnly = new SQLiteConfig();
        readOnly.setReadOnly(true);
        try (Handle database = connect(file, readOnly)) {
            verify(database);
            return new Snapshot(database.createQuery("SELECT body FROM records")
                    .map((row, context) -> format.decode(row.getBytes(1)))
                    .list());
        } catch (JdbiException | IllegalArgumentException e) {
            throw damaged(StoreException.causeOf(e), e);
        }
    }

    private void verify(Handle database) {
        if (Integer.parseInt(pragma(database, "application_id")) != APPLICATION_ID) {
            throw damaged("it is not Heddle's", null);
        }
        int version = Integer.parseInt(pragma(database, "user_version"));
        if (version > Format.VERSION) {
            throw StoreException.newer(file.toString(), version, "move its folder away");
        }
        String finding = pragma(database, "integrity_check(1)");
        if (!finding.equals("ok")) {
            throw damaged(finding.replace('\n', ' '), null);
        }
    }

    /** Under another name until it is whole, so that an empty file always means damage. */
    private void create() {
        Path draft = sibling(".new");
        try {
            Files.deleteIfExists(draft);
            Files.createFile(draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            try (Handle database = connect(draft, new SQLiteConfig())) {
                database.useTransaction(schema -> {
                    schema.execute("PRAGMA application_id = " + APPLICATION_ID);
                    schema.execute("PRAGMA user_version = " + Format.VERSION);
                    schema.execute(
                            "CREATE TABLE records (application TEXT NOT NULL, name TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (application, name))");
                });
                pragma(database, "journal_mode = WAL");
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException | JdbiException e) {
            throw unwritable(e);
        }
    }

    @Override
    public void commit(List<? extends Change> changes) {
        try {
            if (writable == null) {
                SQLiteConfig durable = new SQLiteConfig();
                durable.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
                durable.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
                writable = connect(file, durable);
                // SQLite drops a damaged log in silence, so nothing that is acknowledged may be in the log alone.
                pragma(writable, "wal_autocheckpoint = 1");
                // Each format has only added kinds of record and last fields, so an older file needs only the number.
                writable.execute("PRAGMA user_version = " + Format.VERSION);
            }
            writable.useTransaction(database -> changes.forEach(change -> write(database, change)));
        } catch (JdbiException e) {
            // SQLite may or may not have rolled back by itself. A fresh connection is in a known state.
            try {
                disconnect();
            } catch (JdbiException closing) {
                e.addSuppressed(closing);
            }
            throw unwritable(e);
        }
    }

    private void write(Handle database, Change change) {
        if (change instanceof Change.Put put) {
            Format.Row row = format.encode(put);
            database.createUpdate("INSERT OR REPLACE INTO records VALUES (?, ?, ?)")
                    .bind(0, row.group())
                    .bind(1, row.name())
                    .bind(2, row.body().array())
                    .execute();
        } else {
            database.createUpdate("DELETE FROM records WHERE application = ?")
                    .bind(0, Format.groupOf(change))
                    .execute();
        }
    }

    @Override
    public void close() {
        try {
            disconnect();
        } catch (JdbiException e) {
            throw unwritable(e);
        }
    }

    private void disconnect() {
        Handle open = writable;
        writable = null;
        if (open != null) {
            open.close();
        }
    }

    private static Handle connect(Path file, SQLiteConfig config) {
        return Jdbi.create(() -> {
                    SqliteLibrary.load();
                    return config.createConnection("jdbc:sqlite:" + file.toUri());
                })
                .open();
    }

    private static String pragma(Handle database, String pragma) {
        return database.createQuery("PRAGMA " + pragma)
                .map((row, context) -> row.getString(1))
                .first();
    }

    private Path sibling(String suffix) {
        return file.resolveSibling(file.getFileName() + suffix);
    }

    private StoreException damaged(String finding, @Nullable Throwable cause) {
        return StoreException.damaged(file.toString(), finding, "move its folder away", cause);
    }

    private StoreException unwritable(Exception cause) {
        return new StoreException(
                "The store %s cannot be written: %s. Free some space on its disk, or mend the disk."
                        .formatted(file, StoreException.causeOf(cause)),
                cause);
    }
}
