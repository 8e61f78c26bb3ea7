package dev.heddle.manager;

import static dev.heddle.manager.Site.eventually;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Json;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.store.HistoryFormat;
import dev.heddle.store.history.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteHistoryTest extends HistoryContract {
    @TempDir
    Path disk;

    @Override
    String newDatabase() throws IOException {
        return "jdbc:sqlite:" + Files.createDirectory(disk.resolve("mounted")).resolve("history.db");
    }

    @Override
    void takeAway() throws IOException {
        Files.move(disk.resolve("mounted"), disk.resolve("away"));
    }

    @Override
    void bringBack() throws IOException {
        Files.move(disk.resolve("away"), disk.resolve("mounted"));
    }

    /** Never replace the fixtures. A new format adds its own. */
    @Test
    void aDatabaseAndASpoolOfFormatOneOpen() throws Exception {
        try (InputStream database = getClass().getResourceAsStream("history-1/history.db");
                InputStream spooled = getClass().getResourceAsStream("history-1/spooled")) {
            Files.copy(database, disk.resolve("mounted/history.db"));
            Files.copy(
                    spooled,
                    Files.createDirectories(folder.resolve("data/manager/history-spool"))
                            .resolve("1"));
        }
        Files.writeString(folder.resolve("data/manager/history-spool/2"), "what a power cut left");
        site.set("heddle.history.retain-seconds=" + ofDays(36_500).toSeconds()).start();

        eventually()
                .untilAsserted(() -> assertThat(Json.MAPPER
                                .readTree(site.change("GET", "/api/v1/applications?user=ana&tag=nightly&queue=etl", "")
                                        .body())
                                .findValuesAsText("diagnostics"))
                        .containsExactly("spooled", "stored"));
        assertThat(site.change("GET", "/applications/application_1700000000000_0001", "")
                        .body())
                .contains("container_1700000000000_0001_01_000002", "out of memory", "192.0.2.1", "q-17");
        eventually()
                .untilAsserted(() ->
                        assertThat(folder.resolve("data/manager/history-spool")).isEmptyDirectory());
    }

    @Test
    void aFullSpoolRefusesMoreUntilItIsTaken() throws Exception {
        Spool spool = new Spool(disk.resolve("spool"), 1);
        List<HistoryFormat.Row> rows = List.of(
                new HistoryFormat.Row(new ApplicationKey(1, 1), "kind", "part", ByteBuffer.wrap(new byte[] {7})));
        List<HistoryFormat.Row> taken = new ArrayList<>();
        spool.add(rows);

        assertThatThrownBy(() -> spool.add(rows)).hasMessageContaining("limit");
        assertThat(spool.take(taken::addAll, damaged -> {})).isTrue();
        assertThat(taken).isEqualTo(rows);
        spool.add(rows);
    }

    @Test
    void aServerThatNeverAnswersDoesNotKeepAListWaiting() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            site.set("heddle.history.url=jdbc:postgresql://127.0.0.1:%d/history?sslmode=disable"
                            .formatted(silent.getLocalPort()))
                    .start();

            assertThat(site.json("/api/v1/applications").path("missing").asText())
                    .contains("has not answered yet");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://me:sesame@db/history",
                "jdbc:postgresql://me:sesame@db/history",
                "jdbc:postgresql://db?password=sesame"
            })
    void aWrongUrlIsRefusedWithoutItsPassword(String wrong) throws Exception {
        site.set("heddle.history.url=" + wrong);

        assertThatThrownBy(site::start)
                .hasMessageContaining("jdbc:postgresql://")
                .hasMessageNotContaining("sesame");
    }
}
