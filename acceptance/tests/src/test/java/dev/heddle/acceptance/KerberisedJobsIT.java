package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.REDUCER;
import static dev.heddle.acceptance.PuppetJob.SECOND_MAP;
import static dev.heddle.acceptance.TestCluster.IMPATIENT_CLIENTS;
import static dev.heddle.acceptance.TestCluster.eventually;
import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.web.Route;
import dev.heddle.api.ContainerView;
import dev.heddle.yarn.security.Spnego;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A pair of managers, an agent and HDFS, all under Kerberos with privacy, and with no libhadoop. */
@Tag("slow")
class KerberisedJobsIT {
    /** The format of logs whose writer asks for libhadoop. */
    static final Map<String, String> IFILE = Map.of(
            "yarn.log-aggregation.file-formats",
            "IFile",
            "yarn.log-aggregation.file-controller.IFile.class",
            "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController");

    private static final Duration TOKEN_LIFE = Duration.ofSeconds(45);
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static Program zooKeeper;
    static TestCluster cluster;
    static Program firstManager;
    static Program secondManager;
    static TestCluster.Node node;

    @BeforeAll
    static void start() throws Exception {
        int port = TestCluster.freePort();
        zooKeeper = ZooKeeper.start(folder, port);
        Map<String, String> keys = TestCluster.pair("127.0.0.1:" + port);
        keys.putAll(IMPATIENT_CLIENTS);
        keys.remove("ipc.client.rpc-timeout.ms");
        keys.put("hadoop.zk.timeout-ms", "10000");
        keys.put("yarn.client.failover-sleep-max-ms", "1000");
        keys.put("yarn.nodemanager.resource.memory-mb", "16384");
        // By default everybody administers every queue, and so may view every application.
        keys.put("yarn.scheduler.capacity.root.acl_administer_queue", "admin");
        keys.putAll(IFILE);
        cluster = TestCluster.kerberisedWithHdfs(folder, TOKEN_LIFE, keys);
        firstManager = cluster.startManager("rm1");
        node = cluster.startNode(Map.of());
        secondManager = cluster.startManager("rm2");
    }

    @AfterEach
    void backToAlice() throws IOException {
        cluster.actAs("alice");
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(cluster).ifPresent(TestCluster::close);
        zooKeeper.close();
    }

    @Test
    void mapReduceAndSparkOutliveTheirManagerAndTheirTokensFirstLife() throws Exception {
        PuppetJob mapReduce = new PuppetJob(cluster, 2).hold(SECOND_MAP).start();
        WordCountJob words = new WordCountJob(cluster, 2);
        Path gate = folder.resolve("gate");
        Program spark = words.startSpark("spark.test.gate=" + gate, "spark.executor.instances=1");
        WordCountJob.applicationOf(spark);
        Instant allIssued = Instant.now();
        mapReduce.awaitEnd(FIRST_MAP);
        List<String> secrets = secretsOf(mapReduce.awaitStart(SECOND_MAP).container());
        eventually().until(() -> Files.exists(Path.of(gate + ".waiting")));

        firstManager.kill();
        node.agent().awaitOutput("Registered with the manager again");
        eventually()
                .until(() -> Instant.now().isAfter(allIssued.plus(TOKEN_LIFE).plusSeconds(1)));
        mapReduce.release(SECOND_MAP);
        Files.createFile(gate);

        mapReduce.assertSucceeds();
        mapReduce.assertRanOnce(FIRST_MAP, SECOND_MAP, REDUCER);
        spark.succeeds();
        words.assertCountsAreRight();
        node.agent().awaitOutput("Uploaded logs of " + mapReduce.id());
        assertThat(cluster.yarn("logs", "-applicationId", mapReduce.id())
                        .succeeds()
                        .out())
                .contains("LogAggregationType: AGGREGATED", "MRAppMaster");
        assertThat(hdfsAudit("cmd=create\tsrc=/logs/alice/"))
                .isNotEmpty()
                .allMatch(line -> line.matches(".*ugi=alice\\S* \\(auth:TOKEN\\).*"));
        assertThat(hdfsAudit("cmd=open\tsrc=/user/alice/")).isNotEmpty().allMatch(line -> line.contains("ugi=alice"));
        String said = Stream.of(node.agent(), firstManager, secondManager)
                        .map(daemon -> daemon.out() + daemon.err())
                        .toList()
                + Files.readString(node.folder().resolve("data/agent/audit/audit.log"));
        assertThat(secrets).isNotEmpty().noneMatch(said::contains);
    }

    /** The passwords of a running container's tokens, as a log would write them, once their files are seen to be private. */
    private static List<String> secretsOf(String container) throws IOException {
        Path file;
        try (Stream<Path> applications = Files.list(node.folder().resolve("local/usercache/alice/appcache"))) {
            file = applications
                    .map(each -> each.resolve(container + "/container_tokens"))
                    .filter(Files::exists)
                    .findAny()
                    .orElseThrow();
        }
        assertThat(Files.getPosixFilePermissions(file)).doesNotContain(OTHERS_READ);
        assertThat(Files.getPosixFilePermissions(node.folder().resolve("data/agent")))
                .doesNotContain(GROUP_EXECUTE, OTHERS_EXECUTE);
        return Credentials.readTokenStorageFile(file.toFile(), new Configuration(false)).getAllTokens().stream()
                .map(Token::getPassword)
                .flatMap(password -> Stream.of(
                        HexFormat.of().formatHex(password),
                        Base64.getEncoder().withoutPadding().encodeToString(password)))
                .toList();
    }

    private static List<String> hdfsAudit(String text) {
        return (cluster.hdfs().out() + cluster.hdfs().err())
                .lines()
                .filter(line -> line.contains(text))
                .toList();
    }

    @Test
    void aRunningJobsLogsAndShellsAreItsOwnersAndTheAdministrators() throws Exception {
        Path gate = folder.resolve("run-gate");
        Program run = cluster.heddle(
                "run", "--", "sh", "-c", "echo awake in $CONTAINER_ID; until [ -e $0 ]; do sleep 0.2; done", gate);
        String container = run.awaitOutput("awake in (\\S+)\n");
        String id = WordCountJob.applicationOf(run);

        assertThat(cluster.yarn("logs", "-containerId", container).succeeds().out())
                .contains("LOCAL", "awake in");
        assertThat(cluster.heddle("logs", id).succeeds().out()).contains("awake in");
        assertThat(node.folder().resolve("data/agent/audit/audit.log"))
                .content()
                .contains("\"alice\",\"proof\":\"cookie\"", "\"alice\",\"proof\":\"pass\"");
        cluster.heddle("shell", container).succeeds();
        assertEveryRouteAsksForKerberos(cluster.container(id, container), id);
        cluster.actAs("carol");
        assertThat(cluster.heddle("logs", id).refuses(1)).contains("carol");
        assertThat(cluster.heddle("shell", container).refuses(1)).contains("carol");
        assertThat(cluster.actAsNobody().heddle("run", "--", "true").refuses(1)).contains("Run kinit");

        cluster.actAs("alice");
        Files.createFile(gate);
        run.succeeds();
        node.agent().awaitOutput("Uploaded logs of " + id);
        assertThat(cluster.heddle("logs", id).succeeds().out()).contains("awake in");
    }

    /** The agent's own table has each route's row. This is the same with real tickets. */
    private static void assertEveryRouteAsksForKerberos(ContainerView container, String application) throws Exception {
        List<UserGroupInformation> callers = List.of(
                cluster.kdc().logIn("carol"),
                cluster.kdc().logIn("alice"),
                cluster.kdc().logIn("admin"));
        for (Route route : Route.values()) {
            String path = route.paths().get(0);
            URI address = URI.create("http://" + container.nodeHttpAddress()
                    + path.replace("{application}", application)
                            .replace("{container}", container.id())
                            .replace("{user}", "alice")
                            .replace("{file}", "stdout")
                    + "?user.name=alice");
            HttpRequest.Builder request = HttpRequest.newBuilder(address)
                    .method(route == Route.OPTIONS ? "OPTIONS" : "GET", HttpRequest.BodyPublishers.noBody());
            List<Integer> statuses = new ArrayList<>(List.of(statusOf(request)));
            for (UserGroupInformation caller : callers) {
                String ticket =
                        caller.doAs((PrivilegedExceptionAction<String>) () -> Spnego.authorization("localhost"));
                statuses.add(statusOf(request.setHeader("Authorization", ticket)));
            }

            assertThat(statuses)
                    .as(path)
                    .isEqualTo(
                            switch (route) {
                                case HEALTH, READY, METRICS -> List.of(200, 200, 200, 200);
                                case SHELL -> List.of(404, 404, 404, 404);
                                case SERVICES -> List.of(401, 400, 400, 400);
                                default -> List.of(401, path.contains("{") ? 403 : 200, 200, 200);
                            });
        }
    }

    private static int statusOf(HttpRequest.Builder request) throws Exception {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }
}
