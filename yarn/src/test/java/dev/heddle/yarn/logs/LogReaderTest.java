package dev.heddle.yarn.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.logaggregation.ContainerLogAggregationType;
import org.apache.hadoop.yarn.logaggregation.LogToolUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The races of following a log, which real agents produce too rarely. Hadoop's own code frames the replies. */
class LogReaderTest {
    private static final String CONTAINER = "container_1_0001_01_000002";
    private static final String LOOKS_LIKE_A_HEADER = "Container: x on y\nLogType:stdout\nLogLength:3\nLogContents:\n";

    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private final ByteArrayOutputStream read = new ByteArrayOutputStream();
    private final LogReader reader = new LogReader(
            new Configuration(false),
            new AgentClient(new Configuration(false), Optional.empty(), "alice", Optional::empty),
            ApplicationId.newInstance(1, 1),
            "ann",
            LogChoice.whole(name -> true),
            (file, bytes) -> read.writeBytes(bytes));
    private HttpServer agent;
    private ContainerLogs logs;
    private volatile Runnable beforeEachReply = () -> {};

    @BeforeEach
    void startAgent() throws IOException {
        agent = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        agent.createContext("/ws/v1/node/containers/" + CONTAINER + "/logs", this::reply);
        agent.start();
        logs = new ContainerLogs(CONTAINER, "127.0.0.1:" + agent.getAddress().getPort());
    }

    @AfterEach
    void stopAgent() {
        agent.stop(0);
    }

    private void reply(HttpExchange exchange) throws IOException {
        beforeEachReply.run();
        byte[] log = written.toByteArray();
        Matcher size =
                Pattern.compile("size=(-\\d+)").matcher(exchange.getRequestURI().getQuery());
        boolean isListing = !size.find();
        exchange.sendResponseHeaders(200, 0);
        try (OutputStream body = exchange.getResponseBody()) {
            if (isListing) {
                body.write("""
                        {"containerLogsInfo": {"logAggregationType": "LOCAL", "containerLogInfo": {"fileName": "stdout", "fileSize": "%d"}}}
                        """.formatted(log.length).getBytes(UTF_8));
            } else {
                LogToolUtils.outputContainerLog(
                        CONTAINER,
                        "node:1",
                        "stdout",
                        log.length,
                        Long.parseLong(size.group(1)),
                        "today",
                        new ByteArrayInputStream(log),
                        body,
                        new byte[1_000],
                        ContainerLogAggregationType.LOCAL);
                body.write("End of LogType:stdout.\n*****\n\n".getBytes(UTF_8));
            }
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void aGrowingLogArrivesExactlyOnce(long seed) {
        Random random = new Random(seed);
        beforeEachReply = () -> {
            byte[] more = new byte[random.nextInt(4) == 0 ? random.nextInt(50_000) : random.nextInt(20)];
            random.nextBytes(more);
            written.writeBytes(more);
            written.writeBytes(LOOKS_LIKE_A_HEADER.getBytes(UTF_8));
        };
        for (int i = 0; i < 10; i++) {
            reader.poll(logs, false);
        }
        beforeEachReply = () -> {};
        reader.poll(logs, true);

        assertThat(read.toByteArray()).isEqualTo(written.toByteArray());
        assertThat(reader.incomplete(List.of(logs))).isEmpty();
    }

    @Test
    void logsOnAnAgentThatIsDownAreReportedMissing() throws Exception {
        agent.stop(0);

        assertThat(reader.finish(List.of(logs), container -> true)).containsExactly(logs);
        assertThat(reader.silentAgents()).containsExactly(logs.agent());
    }
}
