package dev.heddle.manager;

import static dev.heddle.manager.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogRetentionTest {
    private static final String BUCKET = "ana/bucket-logs-tfile/0001/";
    private static final FileTime LONG_AGO = FileTime.from(Instant.now().minus(Duration.ofDays(2)));

    @TempDir
    Path folder;

    private Site site(long retainSeconds, Object store) throws IOException {
        return new Site(
                folder,
                "yarn.log-aggregation-enable=true",
                "yarn.nodemanager.remote-app-log-dir=" + store,
                "yarn.log-aggregation.retain-seconds=" + retainSeconds,
                "yarn.log-aggregation.retain-check-interval-seconds=1");
    }

    private Path upload(String application, FileTime written) throws IOException {
        // Made elsewhere, since a sweep could delete it half made.
        Path draft = Files.createDirectory(folder.resolve("draft"));
        Files.setLastModifiedTime(Files.writeString(draft.resolve("node_1"), "logs"), written);
        Path logs = folder.resolve("store").resolve(application);
        Files.createDirectories(logs.getParent());
        return Files.move(Files.setLastModifiedTime(draft, LONG_AGO), logs);
    }

    /** By the time that a second folder has gone, the sweep that deleted the first has seen all that was there. */
    private void awaitWholeSweep() throws IOException {
        for (int i = 0; i < 2; i++) {
            Path forgotten = upload(BUCKET + "application_1_0001", LONG_AGO);
            eventually().until(() -> Files.notExists(forgotten));
        }
    }

    @Test
    void onlyOldLogsOfApplicationsThatEndedLongAgoAreDeleted() throws Exception {
        try (Site site = site(86_400, folder.resolve("store")).start()) {
            Path running = upload(BUCKET + site.submit("default"), LONG_AGO);
            ApplicationId killed = site.submit("default");
            site.operations().kill(killed.toString());
            Path justEnded = upload(BUCKET + killed, LONG_AGO);
            Path recent = upload(BUCKET + "application_2_0001", FileTime.from(Instant.now()));
            Path stray = upload(BUCKET + "notes", LONG_AGO);
            Path anotherSites = upload("ana/bucket-other-tfile/0001/application_3_0001", LONG_AGO);

            site.restart();
            awaitWholeSweep();

            assertThat(new Path[] {running, justEnded, recent, stray, anotherSites})
                    .allSatisfy(logs -> assertThat(logs.resolve("node_1")).exists());
            site.set("yarn.log-aggregation.retain-seconds=0").restart();
            awaitWholeSweep();
            assertThat(justEnded).doesNotExist();
            assertThat(running.resolve("node_1")).exists();
        }
    }

    @Test
    void aStoreThatNeverAnswersHoldsNothingUp() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Site site = site(60, "hdfs://127.0.0.1:" + silent.getLocalPort() + "/logs")
                        .start()) {
            silent.setSoTimeout(60_000);
            try (Socket sweep = silent.accept()) {
                assertThat(sweep.getInputStream().readNBytes(4)).asString().isEqualTo("hrpc");

                assertThat(site.report(site.submit("default")).getYarnApplicationState())
                        .isEqualTo(YarnApplicationState.ACCEPTED);
            }
        }
    }
}
