package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ApiException;
import dev.heddle.api.LogLines;
import dev.heddle.api.LogQuery;
import dev.heddle.api.Operations;
import dev.heddle.manager.logs.LogStreams;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Following and searching, by the command and as the console does. */
class LiveLogsIT {
    private static final String AWAIT = "await() { until [ -e \"$0/$1\" ]; do sleep 0.1; done; }; cd $LOG_DIRS; ";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;

    @BeforeAll
    static void start() throws IOException {
        cluster = TestCluster.start(folder, Map.of(), HEDDLE, HEDDLE);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private static List<String> lines(Program logs) throws InterruptedException {
        return logs.succeeds()
                .out()
                .lines()
                .filter(line -> !line.isEmpty() && !line.startsWith("==> "))
                .toList();
    }

    @Test
    void aSearchFollowsEveryContainerThroughRotationAndUpload() throws Exception {
        Program run = cluster.heddle("run", "-n", "2", "--", "sh", "-c", AWAIT + """
                exec 3>app.log; echo "WARN a$HEDDLE_INDEX" >&3; echo fine >&3; echo $CONTAINER_ID.; await rotate
                echo "warn b$HEDDLE_INDEX" >&3; mv app.log app.log.1; echo "Warn c$HEDDLE_INDEX" >app.log; await end
                echo "warn d$HEDDLE_INDEX" >>app.log""", folder);
        String id = WordCountJob.applicationOf(run);
        Program search = cluster.heddle("logs", "-f", "--grep", "warn ", id);
        search.awaitOutput("(?s)a[01].*WARN a[01]");
        Files.createFile(folder.resolve("rotate"));
        search.awaitOutput("(?s)Warn c.*Warn c");
        Files.createFile(folder.resolve("end"));

        assertThat(lines(search))
                .filteredOn(line -> line.matches("(?i)warn [a-d]\\d"))
                .containsExactlyInAnyOrder(
                        "WARN a0", "WARN a1", "warn b0", "warn b1", "Warn c0", "Warn c1", "warn d0", "warn d1");
        assertThat(search.out()).doesNotContain("fine");

        eventually().until(() -> Files.notExists(folder.resolve("node-1/logs/" + id)));
        String container = run.awaitOutput("(container_\\w+)\\.");
        assertThat(lines(cluster.heddle("logs", "--container", container, "--file", "app.log", "--tail", "12", id)))
                .singleElement()
                .asString()
                .matches("warn d[01]");
        assertThat(cluster.heddle("logs", "--file", "absent", id).refuses(1)).contains("No logs named 'absent'");
        assertThat(cluster.heddle("logs", "--container", "container_1_0001_01_000001", id)
                        .refuses(1))
                .contains("is not one of " + id);
        assertThat(cluster.heddle("logs", "--tail", "many", id).refuses(2)).contains("--tail");
    }

    @Test
    void aLineLargerThanTheReadersHeapIsSearched() throws Exception {
        Program run = cluster.heddle(
                "run",
                "--",
                "sh",
                "-c",
                AWAIT + "truncate -s 150M huge; echo needle >>huge; echo written; await read; rm huge",
                folder);
        run.awaitOutput("written");
        Program search = cluster.start(
                "logs",
                Map.of("HEDDLE_OPTS", "-Xmx48m"),
                List.of(Checkout.LAUNCHER, "logs", "--grep", "NEEDLE", WordCountJob.applicationOf(run)));

        assertThat(lines(search)).singleElement().asString().endsWith("needle");
        Files.createFile(folder.resolve("read"));
        run.succeeds();
    }

    @Test
    void theConsolesStreamsAreLimitedAndEndWhenTheirReadersLeave() throws Exception {
        Program run = cluster.heddle("run", "--", "sh", "-c", AWAIT + "echo hello; await left", folder);
        run.awaitOutput("hello");
        String id = WordCountJob.applicationOf(run);
        LogStreams streams = new LogStreams(Settings.load(cluster.conf()));
        Operations manager = cluster.operations();
        Set<Thread> served = ConcurrentHashMap.newKeySet();
        AtomicBoolean haveLeft = new AtomicBoolean();
        LogLines.Sink sink = new LogLines.Sink() {
            @Override
            public void accept(LogLines lines) {
                assertThat(lines.lines()).containsExactly("hello");
                served.add(Thread.currentThread());
            }

            @Override
            public void flush() throws IOException {
                if (haveLeft.get()) {
                    throw new IOException("gone");
                }
            }
        };
        ExecutorService console = Executors.newCachedThreadPool();
        try {
            List<Future<?>> open = new ArrayList<>();
            for (int i = 0; i < LogStreams.MAX_STREAMS; i++) {
                open.add(console.submit(() -> {
                    streams.read(
                            manager,
                            streams.agentsFor("alice", Optional::empty),
                            id,
                            new LogQuery(null, "stdout", "hello", null, true),
                            sink);
                    return null;
                }));
            }
            eventually().until(() -> served.size() == LogStreams.MAX_STREAMS);
            LogQuery once = new LogQuery(null, "stdout", "hello", null, false);
            assertThatThrownBy(() -> streams.read(manager, streams.agentsFor("alice", Optional::empty), id, once, sink))
                    .isInstanceOf(ApiException.class)
                    .hasMessageContaining("the limit");

            haveLeft.set(true);
            open.forEach(stream -> assertThatThrownBy(stream::get).hasRootCauseMessage("gone"));
            haveLeft.set(false);
            streams.read(manager, streams.agentsFor("alice", Optional::empty), id, once, sink);
            assertThat(served).contains(Thread.currentThread());
        } finally {
            console.shutdownNow();
            Files.createFile(folder.resolve("left"));
        }
        run.succeeds();
    }
}
