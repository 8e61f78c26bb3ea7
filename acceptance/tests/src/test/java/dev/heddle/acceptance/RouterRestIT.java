package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.Maker.STOCK;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Gap;
import dev.heddle.api.Json;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A router's web port and the commands, over two clusters of Heddle's and one of stock's. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RouterRestIT {
    private static final String REST = "/ws/v1/cluster";
    private static final String SLEEPER = """
            'resource': {'memory': 256, 'vCores': 1}, 'am-container-spec': {'commands': {'command': 'echo begun > <LOG_DIR>/stdout; exec sleep 900'}}""";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static final Map<String, TestCluster> MEMBERS = new LinkedHashMap<>();
    static final Map<String, String> JOBS = new LinkedHashMap<>();
    static TestCluster router;
    static Program westManager;
    static WebCaller operator;
    static WebCaller visitor;
    static Path list;

    @BeforeAll
    static void start() throws Exception {
        for (String name : List.of("east", "west", "old")) {
            TestCluster member = new TestCluster(folder.resolve(name), Map.of());
            MEMBERS.put(name, member);
            Program manager = member.startManager(name.equals("old") ? STOCK : HEDDLE);
            westManager = name.equals("west") ? manager : westManager;
            member.startAgent(HEDDLE);
        }
        router = new TestCluster(folder.resolve("router"), TestCluster.routerKeys(MEMBERS));
        router.startRouter();
        operator = WebCaller.operatorOfRouter(router);
        visitor = WebCaller.anonymous(router);
        eventually()
                .until(() -> visitor.get("/api/v1/cluster").json().path("nodes").asInt() == 3);
        for (String name : MEMBERS.keySet()) {
            JOBS.put(
                    name,
                    operator.submit(
                            "?user.name=ana",
                            "'application-name': 'job of %s', 'application-tags': {'tag': 'heddle.cluster=%1$s'}, %s"
                                    .formatted(name, SLEEPER)));
        }
        eventually()
                .until(() -> clustersIn(visitor.get(REST + "/apps?user=ana&states=ACCEPTED")
                                        .json())
                                .size()
                        == 3);
        for (String name : List.of("east", "west")) {
            eventually()
                    .until(() -> visitor.get("/api/v1/applications/" + JOBS.get(name) + "/logs")
                            .body()
                            .contains("begun"));
        }

        list = Files.createDirectory(folder.resolve("list"));
        Files.createSymbolicLink(list.resolve("it's $west"), MEMBERS.get("west").conf());
        Files.writeString(list.resolve("yarn-site.xml"), """
                <configuration>
                  <property><name>heddle.clusters</name><value>east,west</value></property>
                  <property><name>heddle.cluster.east.conf</name><value>../east/conf</value></property>
                  <property><name>heddle.cluster.west.conf</name><value>it's $west</value></property>
                </configuration>
                """);
    }

    @AfterAll
    static void stop() {
        if (router != null) {
            router.close();
        }
        MEMBERS.values().forEach(TestCluster::close);
        Program.killIn(work -> work.startsWith(folder));
    }

    private static List<String> clustersIn(JsonNode items) {
        return items.findValuesAsText("cluster");
    }

    /** With the folder that only lists the clusters. */
    private static Program heddle(Object... arguments) throws IOException {
        return Program.heddle(folder, Map.of("HADOOP_CONF_DIR", list), arguments);
    }

    @Test
    void listsAndTotalsAreOverAllClusters() throws Exception {
        WebCaller.Reply jobs = visitor.get(REST + "/apps?user=ana&states=ACCEPTED");
        assertThat(clustersIn(jobs.json())).containsExactly("old", "west", "east");
        assertThat(jobs.headers().firstValue(Gap.HEADER)).isEmpty();
        assertThat(clustersIn(visitor.get(REST + "/nodes").json())).containsExactlyInAnyOrder("east", "west", "old");
        assertThat(visitor.get(REST + "/metrics")
                        .json()
                        .at("/clusterMetrics/totalMB")
                        .asInt())
                .isEqualTo(3 * 8192);
        assertThat(visitor.get(REST + "/scheduler")
                        .json()
                        .at("/scheduler/schedulerInfo/queues/queue/0/maxEffectiveCapacity/memory")
                        .asInt())
                .isEqualTo(3 * 8192);
        assertThat(visitor.get(REST + "/appstatistics?states=ACCEPTED")
                        .json()
                        .at("/appStatInfo/statItem/0/count")
                        .asInt())
                .isEqualTo(3);
        assertThat(visitor.get(REST + "/info").json().at("/clusterInfo/haState").asText())
                .isEqualTo("ACTIVE");

        Operations all = router.operations();
        assertThat(Page.<ApplicationView>collect(
                        page -> all.applications(ApplicationFilter.LIVE, new PageRequest(page.after(), 1))))
                .extracting(ApplicationView::id)
                .containsExactly(JOBS.get("old"), JOBS.get("west"), JOBS.get("east"));
        assertThat(clustersIn(visitor.get("/api/v1/applications?text=OF%20OLD").json()))
                .containsExactly("old");
        assertThat(clustersIn(visitor.get("/api/v1/nodes?cluster=west").json())).containsExactly("west");
        assertThat(visitor.get("/applications.csv?text=of%20west").body().lines())
                .satisfiesExactly(
                        head -> assertThat(head).endsWith(",cluster"),
                        row -> assertThat(row).startsWith(JOBS.get("west")).endsWith(",west"));
        assertThat(visitor.get("/api/v1/nodes?cluster=north").refusal(400)).contains("north", "Known: east, west, old");
    }

    @Test
    void anApplicationSaysWhereItIsAndWhy() throws Exception {
        for (String name : MEMBERS.keySet()) {
            String id = JOBS.get(name);
            JsonNode job = visitor.get(REST + "/apps/" + id).json().path("app");
            assertThat(job.path("cluster").asText()).isEqualTo(name);
            assertThat(job.path("user").asText()).isEqualTo("ana");
            assertThat(job.path("placement").asText()).contains("tag");
            assertThat(visitor.get("/applications/" + id).refusal(200)).contains("job of " + name, "id=\"cluster\"");
            assertThat(visitor.get("/proxy/" + id + "/x?y=1").headers().firstValue("Location"))
                    .contains(MEMBERS.get(name).console() + "proxy/" + id + "/x?y=1");
            eventually()
                    .untilAsserted(() -> assertThat(visitor.get(REST + "/apps/" + id + "/appattempts")
                                    .json()
                                    .at("/appAttempts/appAttempt/0/containerId")
                                    .asText())
                            .startsWith("container_"));
        }
        eventually()
                .untilAsserted(() -> assertThat(visitor.get("/api/v1/applications/" + JOBS.get("west") + "/logs")
                                .body())
                        .contains("begun"));
        visitor.get(REST + "/apps/application_1_0001").refusal(404);
    }

    @Test
    void changesReachTheRightClusterOfEitherMaker() throws Exception {
        for (String name : List.of("west", "old")) {
            String job = REST + "/apps/" + operator.submit("?cluster=" + name, SLEEPER);
            assertThat(visitor.get(job).json().at("/app/cluster").asText()).isEqualTo(name);
            eventually()
                    .untilAsserted(() -> assertThat(operator.send(
                                            "PUT",
                                            job + "/timeout",
                                            "{'type': 'LIFETIME', 'expiryTime': '2099-01-01T00:00:00.000+0000'}")
                                    .json()
                                    .at("/timeout/expiryTime")
                                    .asText())
                            .startsWith("2099-01-01"));
            visitor.send("PUT", job + "/state", "{'state': 'KILLED'}").refusal(401);
            assertThat(operator.send("PUT", job + "/state", "{'state': 'KILLED'}")
                            .json()
                            .path("state")
                            .asText())
                    .isEqualTo("KILLED");
        }

        String label = "{'nodeLabelInfo': {'name': 'ssd'}}";
        assertThat(operator.send("POST", REST + "/add-node-labels", label).refusal(400))
                .contains("one cluster at a time", "east, west, old");
        operator.send("POST", REST + "/add-node-labels?cluster=west", label).refusal(200);
        assertThat(WebCaller.anonymous(MEMBERS.get("west"))
                        .get(REST + "/get-node-labels")
                        .body())
                .contains("ssd");
        assertThat(WebCaller.anonymous(MEMBERS.get("east"))
                        .get(REST + "/get-node-labels")
                        .body())
                .doesNotContain("ssd");
        assertThat(visitor.get(REST + "/get-node-labels").body()).contains("ssd");
    }

    @Test
    void whatStockCannotDoIsRefusedInWordsAndItsPagesStillOpen() throws Exception {
        String node = visitor.get("/api/v1/nodes?cluster=old")
                .json()
                .at("/items/0/id")
                .asText();
        assertThat(operator.send("POST", "/api/v1/nodes/" + node + "/drain", "").refusal(501))
                .contains("stock YARN", "yarn rmadmin");
        assertThat(visitor.get("/api/v1/applications/" + JOBS.get("old") + "/logs")
                        .refusal(501))
                .contains("yarn logs");
        assertThat(clustersIn(visitor.get("/api/v1/usage").json().path("gaps"))).containsExactly("old");
        for (String page : List.of("/", "/queues", "/applications", "/nodes", "/labels", "/nodes/" + node)) {
            visitor.get(page).refusal(200);
            visitor.get(page + "?cluster=old").refusal(200);
        }
    }

    @Test
    void commandsTakeAClustersNameOrFindIt() throws Exception {
        String west = JOBS.get("west");
        assertThat(heddle("apps", "--cluster", "west").succeeds().out())
                .contains(west)
                .doesNotContain(JOBS.get("east"), "CLUSTER");
        assertThat(heddle("apps", "--all").succeeds().out())
                .startsWith("CLUSTER")
                .containsPattern("west +" + west)
                .containsPattern("east +" + JOBS.get("east"));
        assertThat(heddle("queues", "--all").succeeds().out()).containsPattern("west +root.default");
        assertThat(heddle("top", "--all").succeeds().out()).containsPattern("west +" + west);
        assertThat(heddle("app", west).succeeds().out()).containsPattern("Cluster +west");
        assertThat(heddle("logs", west).succeeds().out()).contains("begun");
        assertThat(heddle("nodes", "--cluster", "north").refuses(1)).contains("north", "Known: east, west.");
        assertThat(heddle("nodes").refuses(1)).contains("--cluster", "east, west");
        assertThat(heddle("nodes", "--all", "--cluster", "east").refuses(2)).contains("not both");

        List<?> script = List.of(
                "sh", "-c", "eval \"$(\"$0\" env west)\"; echo \"$HADOOP_CONF_DIR,$YARN_CONF_DIR\"", Checkout.LAUNCHER);
        assertThat(Program.start(folder, "env", Map.of("HADOOP_CONF_DIR", list, "YARN_CONF_DIR", "other"), script)
                        .succeeds()
                        .out())
                .isEqualTo(list.resolve("it's $west") + ",\n");
    }

    @Test
    void commandsWorkThroughTheRouter() throws Exception {
        assertThat(router.heddle("apps").succeeds().out()).containsPattern("old +" + JOBS.get("old"));
        assertThat(router.heddle("app", JOBS.get("east")).succeeds().out()).containsPattern("Cluster +east: .*tag");
        assertThat(router.heddle("logs", JOBS.get("east")).succeeds().out()).contains("begun");
        String spare = operator.submit("?cluster=east", "'unmanaged-AM': true");
        assertThat(router.heddle("kill", spare).succeeds().out()).contains("Killed");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aMemberThatHangsOrIsDeadIsLeftOutAndNamed() throws Exception {
        westManager.signal("STOP");
        assertPartial();
        westManager.kill();
        assertPartial();

        assertThat(visitor.get(REST + "/metrics")
                        .json()
                        .at("/clusterMetrics/totalMB")
                        .asInt())
                .isEqualTo(2 * 8192);
        assertThat(visitor.get("/applications").refusal(200)).contains("Cluster west is left out", "job of east");
        assertThat(visitor.get("/metrics").body()).contains("heddle_member_missing{cluster=\"west\"} 1");
        visitor.get("/ready").refusal(200);
        visitor.get("/applications.csv").refusal(503);
        assertThat(visitor.get(REST + "/apps/" + JOBS.get("west")).refusal(503)).contains("does not answer");
        assertThat(visitor.get(REST + "/apps/" + JOBS.get("east")).headers().firstValue(Gap.HEADER))
                .isEmpty();
        String placed = operator.submit("", "'unmanaged-AM': true");
        assertThat(visitor.get(REST + "/apps/" + placed)
                        .json()
                        .at("/app/cluster")
                        .asText())
                .isIn("east", "old");

        for (Program nodes : List.of(heddle("nodes", "--all", "--json"), router.heddle("nodes", "--json"))) {
            JsonNode answer = Json.MAPPER.readTree(nodes.succeeds().out());
            assertThat(clustersIn(answer.path("nodes"))).contains("east").doesNotContain("west");
            assertThat(clustersIn(answer.path("gaps"))).containsExactly("west");
            assertThat(nodes.err()).contains("Cluster west is left out");
        }
        assertThat(heddle("app", JOBS.get("west")).refuses(1)).contains("west: ", "does not answer");
    }

    private static void assertPartial() throws Exception {
        WebCaller.Reply jobs = visitor.get(REST + "/apps?user=ana&states=ACCEPTED");
        assertThat(clustersIn(jobs.json().at("/apps/app"))).containsExactly("old", "east");
        assertThat(clustersIn(jobs.json().at("/apps/gaps"))).containsExactly("west");
        assertThat(jobs.headers().firstValue(Gap.HEADER)).contains("west");
    }
}
