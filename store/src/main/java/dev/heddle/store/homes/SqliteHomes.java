package dev.heddle.store.homes;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.routing.Home;
import dev.heddle.store.SqliteLibrary;
import dev.heddle.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.sqlite.SQLiteConfig;

/** Homes in a file, which routers on one machine may share. Reads have a connection of their own, so they never wait for the disk's flush. */
public final class SqliteHomes implements HomeStore {
    /** "Hdlr": tells this file from any other SQLite database. */
    private static final int APPLICATION_ID = 0x48646C72;

    private static final int BUSY_MILLIS = 10_000;

    private record Claim(ApplicationKey id, Home home, CompletableFuture<Boolean> added) {}

    private final Path file;
    private final Handle writes;
    private final Handle reads;

    /** One for each thread that is in {@link #claim}. */
    private final Queue<Claim> waiting = new ConcurrentLinkedQueue<>();

    /** Makes the folder and the file if need be. */
    public SqliteHomes(Path folder) {
        this.file = folder.resolve("homes.db");
        try {
            Files.createDirectories(requireNonNull(folder.toAbsolutePath().getParent()));
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            SqliteLibrary.load();
            try (Handle database = connect()) {
                database.useTransaction(this::prepare);
                database.createQuery("PRAGMA journal_mode = WAL")
                        .mapTo(String.class)
                        .one();
            }
            this.writes = connect();
            this.reads = connect();
        } catch (IOException | SQLException | JdbiException e) {
            throw failure(e);
        }
    }

    private Handle connect() {
        SQLiteConfig config = new SQLiteConfig();
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setBusyTimeout(BUSY_MILLIS);
        config.enforceForeignKeys(true);
        return Jdbi.create(() -> config.createConnection("jdbc:sqlite:" + file.toUri()))
                .open();
    }

    private void prepare(Handle database) {
        int version = number(database, "PRAGMA user_version");
        if (number(database, "SELECT count(*) FROM sqlite_schema") == 0) {
            database.execute("PRAGMA application_id = " + APPLICATION_ID);
            database.execute("PRAGMA user_version = " + VERSION);
            database.execute("CREATE TABLE series (id INTEGER PRIMARY KEY)");
            database.execute("""
                    CREATE TABLE homes (series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE, number INTEGER NOT NULL,
                      cluster TEXT NOT NULL, owner TEXT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (series, number)) WITHOUT ROWID""");
        } else if (number(database, "PRAGMA application_id") != APPLICATION_ID) {
            throw new StoreException(
                    "%s is not a router's. It has not been changed. Move it away, or set another heddle.data.dir."
                            .formatted(file),
                    null);
        } else if (version > VERSION) {
            throw HomeStore.newer(file.toString(), version);
        }
    }

    private static int number(Handle database, String query) {
        return database.createQuery(query).mapTo(int.class).one();
    }

    @Override
    public boolean open(long series) {
        return with(writes, database -> database.execute("INSERT OR IGNORE INTO series VALUES (?)", series)) == 1;
    }

    @Override
    public Optional<Home> find(ApplicationKey id) {
        return with(
                reads,
                database -> database.select(
                                "SELECT cluster, owner, reason FROM homes WHERE series = ? AND number = ?",
                                id.clusterTimestamp(),
                                id.number())
                        .map((row, context) -> new Home(row.getString(1), row.getString(2), row.getString(3)))
                        .findOne());
    }

    @Override
    public Home claim(ApplicationKey id, Home home) {
        Claim claim = new Claim(id, home, new CompletableFuture<>());
        waiting.add(claim);
        boolean added = with(writes, database -> {
            try {
                if (!claim.added().isDone()) {
                    commitWaiting(database);
                }
                return claim.added().join();
            } finally {
                waiting.remove(claim);
            }
        });
        return added ? home : find(id).orElseThrow(() -> HomeStore.notOurs(id));
    }

    /** One flush serves all who wait: with one each, the disk would set the router's pace. If it fails, each of the others tries again. */
    private void commitWaiting(Handle database) {
        List<Claim> batch =
                waiting.stream().filter(claim -> !claim.added().isDone()).toList();
        List<Boolean> added = database.inTransaction(transaction ->
                batch.stream().map(claim -> insert(transaction, claim)).toList());
        for (int i = 0; i < batch.size(); i++) {
            batch.get(i).added().complete(added.get(i));
        }
    }

    private static boolean insert(Handle database, Claim claim) {
        Home home = claim.home();
        int rows = database.execute(
                "INSERT OR IGNORE INTO homes SELECT id, ?, ?, ?, ? FROM series WHERE id = ?",
                claim.id().number(),
                home.cluster(),
                home.user(),
                home.reason(),
                claim.id().clusterTimestamp());
        return rows == 1;
    }

    @Override
    public void forgetBefore(long series) {
        with(writes, database -> database.execute("DELETE FROM series WHERE id < ?", series));
    }

    @Override
    public void close() {
        for (Handle database : List.of(reads, writes)) {
            with(database, open -> {
                open.close();
                return open;
            });
        }
    }

    private <T> T with(Handle database, Function<Handle, T> work) {
        synchronized (database) {
            try {
                return work.apply(database);
            } catch (JdbiException e) {
                throw failure(e);
            }
        }
    }

    private StoreException failure(Exception cause) {
        return new StoreException(
                "The homes in %s cannot be used: %s. Check the folder's permissions and the space on its disk, or restore the file."
                        .formatted(file, StoreException.causeOf(cause)),
                cause);
    }
}
