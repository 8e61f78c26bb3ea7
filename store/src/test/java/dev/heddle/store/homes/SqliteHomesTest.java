package dev.heddle.store.homes;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteHomesTest extends HomeStoreContract {
    @TempDir
    Path folder;

    @Override
    HomeStore open() {
        return new SqliteHomes(folder);
    }

    @Override
    void writeVersion(int version) {
        execute("PRAGMA user_version = " + version);
    }

    @Override
    void writeFormatOne() {
        execute("PRAGMA application_id = 1214540914");
        writeVersion(1);
        execute("CREATE TABLE series (id INTEGER PRIMARY KEY)");
        execute("""
                CREATE TABLE homes (series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE, number INTEGER NOT NULL,
                  cluster TEXT NOT NULL, owner TEXT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (series, number)) WITHOUT ROWID""");
        execute("INSERT INTO series VALUES (100)");
        execute("INSERT INTO homes VALUES (100, 1, 'east', 'ana', 'a reason')");
    }

    @Test
    void anotherProgramsDatabaseIsRefused() {
        execute("CREATE TABLE other (id INTEGER)");
        assertThatThrownBy(this::open).hasMessageContaining("is not a router's");
    }

    private void execute(String sql) {
        Jdbi.create("jdbc:sqlite:" + folder.resolve("homes.db")).useHandle(database -> database.execute(sql));
    }
}
