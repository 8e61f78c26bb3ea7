package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteStoreTest extends StoreContract {
    @TempDir
    Path path;

    @Override
    Store open() {
        return new SqliteStore(path, Samples.TYPES);
    }

    private Path file() {
        return path.resolve("state.db");
    }

    private void execute(String sql) {
        Jdbi.create("jdbc:sqlite:" + file()).useHandle(database -> database.execute(sql));
    }

    private void assertRefusedAndUntouched(String... words) throws IOException {
        byte[] before = Files.readAllBytes(file());
        assertThatThrownBy(this::reload)
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll(file().toString(), "move its folder away")
                .hasMessageContainingAll(words);
        assertThat(file()).hasBinaryContent(before);
    }

    /** Never replace the fixture. A new format adds one of its own. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aStoreOfAnEarlierFormatOpens(int format) throws Exception {
        try (InputStream fixture = getClass().getResourceAsStream("format-" + format + "/state.db")) {
            Files.copy(fixture, file());
        }
        assertThat(reload())
                .containsExactlyInAnyOrderElementsOf(
                        List.of(Samples.ofFormatOne(), Samples.ofFormatTwo(), Samples.ofFormatThree())
                                .get(format - 1));
        commit(Samples.all());
        assertThat(reload()).containsExactlyInAnyOrderElementsOf(Samples.all());
        assertThat(ByteBuffer.wrap(Files.readAllBytes(file())).getInt(60))
                .as("user_version")
                .isEqualTo(Format.VERSION);
    }

    @Test
    void aNewerFormatIsRefused() throws Exception {
        commit(Samples.all());
        execute("PRAGMA user_version = " + (Format.VERSION + 1));
        assertRefusedAndUntouched("format " + (Format.VERSION + 1), "newer Heddle");
    }

    @Test
    void aChangedRecordIsRefused() throws Exception {
        commit(Samples.all());
        execute("UPDATE records SET body = x'0102030405060708' WHERE name = 'run'");
        assertRefusedAndUntouched("checksum");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 50, 5000})
    void aFileThatIsCutShortIsRefused(int length) throws Exception {
        commit(Samples.all());
        Files.write(file(), Arrays.copyOf(Files.readAllBytes(file()), length));
        assertRefusedAndUntouched("damaged");
    }

    @Test
    void aCommitThatFailsHalfWayLeavesNothingAndCanBeRepeated() throws Exception {
        commit(List.of());
        execute(
                "CREATE TRIGGER fails BEFORE INSERT ON records WHEN NEW.name = 'run' BEGIN SELECT RAISE(FAIL, 'disk is full'); END");
        try (Store store = open()) {
            assertThatThrownBy(() -> store.commit(Samples.all()))
                    .hasMessageContainingAll("disk is full", "Free some space");
            assertThat(reload()).isEmpty();
            execute("DROP TRIGGER fails");
            store.commit(Samples.all());
        }
        assertThat(reload()).hasSameSizeAs(Samples.all());
    }

    @Test
    void onlyItsOwnerCanReadIt() throws Exception {
        commit(Samples.all());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
                .isEqualTo("rw-------");
    }

    @Test
    void nothingThatWasCommittedIsInTheWriteAheadLogAlone(@TempDir Path other) throws Exception {
        try (Store store = open()) {
            store.load();
            store.commit(Samples.all());
            Files.copy(file(), other.resolve("state.db"));
            assertThat(new SqliteStore(other, Samples.TYPES).load().records()).hasSameSizeAs(Samples.all());
        }
    }

    @Test
    void refusingAnEmptyFileKeepsTheLogBesideIt() throws Exception {
        Files.createFile(file());
        Path log = Files.writeString(path.resolve("state.db-wal"), "frames");
        assertRefusedAndUntouched("empty");
        assertThat(log).hasContent("frames");
    }
}
