package dev.heddle.yarn.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat;
import org.apache.hadoop.yarn.logaggregation.ContainerLogAggregationType;
import org.apache.hadoop.yarn.logaggregation.LogToolUtils;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logs that are rotated, emptied and uploaded between two polls. Hadoop's own code writes the uploads. */
class MovingLogsTest {
    private static final ApplicationId APPLICATION = ApplicationId.newInstance(1, 1);
    private static final String CONTAINER = "container_1_0001_01_000002";
    private static final String USER = System.getProperty("user.name");

    private record Local(int inode, String text) {}

    private final Map<String, Local> files = new ConcurrentSkipListMap<>();
    private final StringBuilder read = new StringBuilder();
    private final Configuration hadoop = new YarnConfiguration();
    private volatile boolean isBusy;
    private HttpServer agent;
    private ContainerLogs logs;
    private int uploads;

    @TempDir
    Path folder;

    @BeforeEach
    void startAgent() throws IOException {
        hadoop.setBoolean(YarnConfiguration.LOG_AGGREGATION_ENABLED, true);
        hadoop.set(YarnConfiguration.NM_REMOTE_APP_LOG_DIR, folder + "/uploaded");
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
        Matcher size =
                Pattern.compile("size=(-\\d+)").matcher(exchange.getRequestURI().getQuery());
        boolean isListing = !size.find();
        exchange.sendResponseHeaders(files.isEmpty() ? 404 : isBusy && !isListing ? 503 : 200, 0);
        try (OutputStream body = exchange.getResponseBody()) {
            if (isListing) {
                body.write(files.entrySet().stream()
                        .map(file -> "{'fileName': '%s', 'fileSize': '%d', 'fileId': '%d'}"
                                .formatted(
                                        file.getKey(),
                                        file.getValue().text().length(),
                                        file.getValue().inode()))
                        .collect(joining(
                                ",",
                                "{'containerLogsInfo': [{'containerLogInfo': [",
                                "], 'logAggregationType': 'LOCAL'}]}"))
                        .replace('\'', '"')
                        .getBytes(UTF_8));
                return;
            }
            String name =
                    Path.of(exchange.getRequestURI().getPath()).getFileName().toString();
            byte[] log = files.get(name).text().getBytes(UTF_8);
            LogToolUtils.outputContainerLog(
                    CONTAINER,
                    "node:1",
                    name,
                    log.length,
                    Long.parseLong(size.group(1)),
                    "today",
                    new ByteArrayInputStream(log),
                    body,
                    new byte[100],
                    ContainerLogAggregationType.LOCAL);
        }
    }

    private void write(String name, int inode, String text) {
        files.put(name, new Local(inode, text));
    }

    /** Moves files from the agent to a new aggregated file. */
    private void upload(String... names) throws IOException {
        Path root = folder.resolve("upload-" + ++uploads);
        Path local = Files.createDirectories(root.resolve(APPLICATION + "/" + CONTAINER));
        for (String name : names) {
            Files.writeString(local.resolve(name), files.remove(name).text());
        }

        ContainerId id = ContainerId.fromString(CONTAINER);
        try (AggregatedLogFormat.LogWriter writer = new AggregatedLogFormat.LogWriter()) {
            writer.initialize(
                    hadoop, makeRemoteFolder().suffix("/node_1_" + uploads), UserGroupInformation.getCurrentUser());
            writer.append(
                    new AggregatedLogFormat.LogKey(id),
                    new AggregatedLogFormat.LogValue(List.of(root.toString()), id, USER));
        }
    }

    private org.apache.hadoop.fs.Path makeRemoteFolder() throws IOException {
        var remote = new LogAggregationFileControllerFactory(hadoop)
                .getFileControllerForWrite()
                .getRemoteAppLogDir(APPLICATION, USER);
        remote.getFileSystem(hadoop).mkdirs(remote);
        return remote;
    }

    private LogReader reader(LogChoice choice) {
        return new LogReader(
                hadoop,
                new AgentClient(hadoop, Optional.empty(), USER, Optional::empty),
                APPLICATION,
                USER,
                choice,
                (file, bytes) -> read.append(new String(bytes, UTF_8)));
    }

    @Test
    void aRotatedLogIsReadToItsEndAndThenItsSuccessor() {
        LogReader reader = reader(LogChoice.whole("syslog"::equals));
        write("syslog", 1, "a\n");
        reader.poll(logs, false);
        write("syslog.1", 1, "a\nb\n");
        write("syslog", 2, "the next\n");
        reader.poll(logs, false);
        reader.poll(logs, true);
        assertThat(read).hasToString("a\nb\nthe next\n");
    }

    @Test
    void anEmptiedLogIsReadFromItsBeginning() {
        LogReader reader = reader(LogChoice.whole(name -> true));
        write("stdout", 1, "before\n");
        reader.poll(logs, false);
        write("stdout", 1, "new\n");
        reader.poll(logs, false);
        assertThat(read).hasToString("before\nnew\n");
    }

    @Test
    void aTailStartsAtALineAndSparesFilesThatComeLater() throws Exception {
        LogReader reader = reader(new LogChoice(CONTAINER, name -> true, 6));
        write("a", 1, "first\nsecond\nend\n");
        write("b", 2, "first\nexact\n");
        reader.poll(logs, false);
        reader.caughtUp();
        write("a", 1, "first\nsecond\nend\nmore\n");
        write("c", 3, "all of a new file\n");
        upload("a", "b", "c");
        assertThat(reader.finish(List.of(logs), container -> true)).isEmpty();
        assertThat(read).hasToString("end\nexact\nmore\nall of a new file\n");
    }

    @Test
    void rollingUploadsAndTheAgentTogetherGiveEachLineOnce() throws Exception {
        hadoop.setInt(YarnConfiguration.NM_LOG_AGGREGATION_ROLL_MONITORING_INTERVAL_SECONDS, 60);
        LogReader reader = reader(LogChoice.whole(name -> true));
        write("syslog.1", 1, "one\n");
        upload("syslog.1");
        write("syslog", 2, "two\n");
        reader.readRolled();
        reader.poll(logs, false);
        write("syslog.1", 2, "two\nthree\n");
        write("syslog", 3, "four\n");
        reader.poll(logs, false);
        upload("syslog.1");
        reader.poll(logs, false);
        write("syslog", 3, "four\nfive\n");
        upload("syslog");

        assertThat(reader.finish(List.of(logs), container -> true)).isEmpty();
        assertThat(read).hasToString("one\ntwo\nthree\nfour\nfive\n");
    }

    @Test
    void whatAnEndedApplicationHasNotUploadedYetIsReadOnItsAgent() throws Exception {
        hadoop.setInt(YarnConfiguration.NM_LOG_AGGREGATION_ROLL_MONITORING_INTERVAL_SECONDS, 60);
        write("syslog.1", 1, "one\n");
        upload("syslog.1");
        write("syslog", 2, "two\n");
        assertThat(reader(LogChoice.whole(name -> true)).finish(List.of(logs), container -> true))
                .isEmpty();
        assertThat(read).hasToString("one\ntwo\n");
    }

    @Test
    void aFolderWithNoUploadYetIsNoFailure() throws Exception {
        hadoop.setInt(YarnConfiguration.NM_LOG_AGGREGATION_ROLL_MONITORING_INTERVAL_SECONDS, 60);
        hadoop.set(YarnConfiguration.LOG_AGGREGATION_FILE_FORMATS, "IFile");
        hadoop.set(
                "yarn.log-aggregation.file-controller.IFile.class",
                LogAggregationIndexedFileController.class.getName());
        makeRemoteFolder();
        LogReader reader = reader(LogChoice.whole(name -> true));
        reader.readRolled();
        assertThat(reader.hasFoundLogs()).isFalse();
    }

    @Test
    void anAgentThatIsTooBusyToSendALogIsNamed() {
        LogReader reader = reader(LogChoice.whole(name -> true));
        write("stdout", 1, "one\n");
        isBusy = true;
        reader.poll(logs, true);
        assertThat(reader.silentAgents()).containsExactly(logs.agent());
        assertThat(reader.incomplete(List.of(logs))).containsExactly(logs);
    }
}
