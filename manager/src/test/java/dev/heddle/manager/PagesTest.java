package dev.heddle.manager;

import static dev.heddle.manager.Site.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.NodeView;
import dev.heddle.api.Size;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The console's pages and forms over a real manager, without a browser. */
class PagesTest {
    private static final String TRAP = "=1+1\"><script>alert(1)</script>";

    @TempDir
    Path folder;

    private Site site;
    private FakeNode node;

    @BeforeEach
    void start() throws Exception {
        site = new Site(folder, "heddle.logs.search-url=https://kibana.example/?q={application}")
                .queues("<queue name='etl'/>")
                .start();
        node = new FakeNode("worker");
        node.register(site);
    }

    @AfterEach
    void stop() {
        site.close();
    }

    private HttpResponse<String> edit(String action, String elements, String version) throws Exception {
        return site.change(
                "POST",
                "/queues/" + action,
                "version=" + version + "&text="
                        + URLEncoder.encode("<allocations>" + elements + "</allocations>", UTF_8),
                "HX-Request",
                "true");
    }

    private String version() throws Exception {
        return site.json("/ws/v1/cluster/scheduler-conf/version")
                .findValue("versionID")
                .asText();
    }

    @Test
    void usersTextStaysTextOnEveryPageAndInASpreadsheet() throws Exception {
        ApplicationSubmissionContext submission = site.submission("etl");
        submission.setApplicationName(TRAP);
        submission.setApplicationTags(Set.of(TRAP, "heddle.query=" + TRAP, "heddle.logs=ship"));
        FakeMaster master = new FakeMaster(site, site.submit(submission)).register();
        master.runAndEnd(node, TRAP, 1);
        master.finish(FinalApplicationStatus.FAILED, TRAP);
        node.illness = TRAP;
        node.heartbeat();
        String page = "/applications/" + master.application;

        for (String path : List.of(
                "/",
                "/applications",
                page,
                page + "/logs",
                "/trace?subject=" + master.application,
                "/nodes",
                "/nodes/worker:1",
                "/applications/%3Cscript%3E",
                "/applications?text=" + URLEncoder.encode(TRAP, UTF_8))) {
            eventually()
                    .untilAsserted(() -> assertThat(site.get(path).body())
                            .as(path)
                            .contains("&lt;script&gt;")
                            .doesNotContain("<script>"));
            assertThat(site.get(path)
                            .headers()
                            .firstValue("Content-Security-Policy")
                            .orElseThrow())
                    .startsWith("default-src 'self'");
        }
        assertThat(site.get(page).body()).contains("https://kibana.example/?q=" + master.application);
        assertThat(site.get("/applications.csv").body())
                .contains(",\"'=1+1\"\"><script>")
                .doesNotContain(",=", ",\"=");
    }

    @ParameterizedTest
    @CsvSource({
        "/cluster,/",
        "/cluster/scheduler,/queues",
        "/cluster/apps/FAILED,/applications?state=FAILED",
        "/cluster/nodes/decommissioning,/nodes?state=draining",
        "/cluster/app/application_1_0002,/applications/application_1_0002",
        "/cluster/appattempt/appattempt_1_0002_000001,/applications/application_1_0002",
        "/node/containerlogs/container_e03_1_0002_01_000004/ana,/applications/application_1_0002/logs?container=container_e03_1_0002_01_000004",
        "/search?q=+worker:1+,/nodes/worker:1",
        "/search?q=worker,/nodes/worker:1",
        "/search?q=etl:2024,/applications?text=etl%3A2024",
        "/search?q=//elsewhere,/applications?text=%2F%2Felsewhere"
    })
    void anAddressLeadsToItsPage(String address, String page) throws Exception {
        assertThat(site.get(address).headers().firstValue("Location")).hasValue(page);
    }

    @ParameterizedTest
    @CsvSource({
        "/applications?usr=ana,usr",
        "/applications?after=x,after",
        "/applications?user=a&user=b,user",
        "/nodes?state=lost&state=running,state",
        "/nodes?state=sleepy,state",
        "/queues?label=none,label",
        "/?span=year,span"
    })
    void aWrongFilterIsNamed(String path, String name) throws Exception {
        HttpResponse<String> reply = site.get(path, "HX-Request", "true");

        assertThat(reply.statusCode()).isEqualTo(400);
        assertThat(reply.body()).contains(name);
    }

    @Test
    void anEditOfTheQueuesStandsUntilTheFileChanges() throws Exception {
        String first = version();
        assertThat(site.get("/queues/draft").statusCode()).isEqualTo(401);
        assertThat(edit("plan", "<queue name='etl'/><queue name='added'/>", first)
                        .body())
                .contains("root.added", "Apply");
        assertThat(edit("apply", "<queue name='etl'><weight>heavy</weight></queue>", first)
                        .body())
                .contains("fair-scheduler.xml:1", "heavy");
        assertThat(site.leaves()).doesNotContain("root.added");

        assertThat(edit("apply", "<queue name='etl'/><queue name='added'/>", first)
                        .statusCode())
                .isEqualTo(200);
        assertThat(edit("apply", "<queue name='etl'/>", first).statusCode())
                .as("from a stale page")
                .isEqualTo(409);
        site.restart();
        assertThat(site.leaves()).contains("root.added");
        assertThat(site.change("GET", "/queues/draft", "").body()).contains("has been edited");

        site.queues("<queue name='etl'/><queue name='filed'/>");
        eventually()
                .untilAsserted(
                        () -> assertThat(site.leaves()).contains("root.filed").doesNotContain("root.added"));
    }

    @Test
    void aNodesLabelSizeAndDrainAreEditedByAnOperatorAlone() throws Exception {
        assertThat(site.send("POST", "/labels", "name=ssd").statusCode()).isEqualTo(401);
        assertThat(site.change("POST", "/nodes/worker:1/label", "label=ssd").statusCode())
                .isEqualTo(400);
        assertThat(site.change("POST", "/nodes/worker:1/size", "memoryMb=-1").statusCode())
                .isEqualTo(400);
        site.change("POST", "/labels", "name=ssd&exclusive=true");
        site.change("POST", "/nodes/worker:1/label", "label=ssd");
        site.change("POST", "/nodes/worker:1/size", "memoryMb=4096&cores=2");

        assertThat(site.operations().node("worker:1"))
                .extracting(NodeView::partition, NodeView::capacity)
                .containsExactly("ssd", new Size(4096, 2, Map.of()));
        assertThat(site.get("/labels").body()).contains("4 GB, 2 cores");
        assertThat(site.get("/queues?label=ssd").statusCode()).isEqualTo(200);

        site.change("POST", "/nodes/worker:1/own-size", "");
        site.change("POST", "/labels/ssd/remove", "");
        site.change("POST", "/nodes/worker:1/drain", "minutes=");
        assertThat(site.operations().node("worker:1"))
                .extracting(NodeView::partition, view -> view.capacity().memoryMb())
                .containsExactly("", 8192L);
        assertThat(site.operations().node("worker:1").state())
                .isIn(NodeView.State.DRAINING, NodeView.State.DECOMMISSIONED);
    }

    @Test
    void aLabelIsRemovedWhileANodeHasOnlyASizeSet() throws Exception {
        site.change("POST", "/labels", "name=ssd");
        site.change("POST", "/nodes/worker:1/size", "memoryMb=4096&cores=2");

        assertThat(site.change("POST", "/labels/ssd/remove", "").statusCode()).isLessThan(400);

        assertThat(site.get("/ws/v1/cluster/get-node-labels").body()).doesNotContain("ssd");
        assertThat(site.operations().node("worker:1").capacity()).isEqualTo(new Size(4096, 2, Map.of()));
    }

    @Test
    void whatAHealthyNodeReportsIsShown() throws Exception {
        node.remark = "Uploads of logs are failing.";
        node.heartbeat();

        eventually()
                .untilAsserted(() -> assertThat(site.get("/nodes").body()).contains("Uploads of logs are failing."));
        assertThat(site.operations().node("worker:1").state()).isEqualTo(NodeView.State.RUNNING);
    }

    @Test
    void metricsAreHeddlesOwnAndNameNoUserNodeOrApplication() throws Exception {
        FakeMaster master = new FakeMaster(site, site.submit("etl")).register();
        master.runAndEnd(node, "", -104);
        site.change("POST", "/nodes/worker:1/size", "memoryMb=2048&cores=8");
        node.run(master.ask(3, 1024).getAllocatedContainers());

        eventually()
                .untilAsserted(() -> assertThat(site.get("/metrics").body())
                        .contains(
                                "heddle_memory_kills_total 1.0",
                                "heddle_applications_submitted_total 1.0",
                                "heddle_queue_containers{queue=\"root.etl\"} 2.0",
                                "heddle_cluster_cores{kind=\"stranded\"} 6.0",
                                "heddle_cluster_cores{kind=\"waiting\"} 1.0",
                                "heddle_nodes{state=\"running\"} 1.0"));
        assertThat(site.get("/metrics").body().lines().filter(line -> !line.startsWith("#")))
                .allSatisfy(line ->
                        assertThat(line).startsWith("heddle_").doesNotContain(Site.OWNER, "worker", "application_"));
        assertThat(Stream.of(site.get("/health"), site.get("/ready")).map(HttpResponse::statusCode))
                .containsOnly(200);
    }

    @Test
    void aSilentNodeNeedsAttentionLongBeforeItIsLost() throws Exception {
        site.set("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=1000").restart();
        node.register(site);
        eventually()
                .untilAsserted(() -> assertThat(site.get("/metrics").body())
                        .contains("heddle_silent_nodes 1.0", "heddle_nodes{state=\"running\"} 1.0"));
        assertThat(site.get("/").body()).contains("Node worker:1 is silent");

        eventually().untilAsserted(() -> {
            node.heartbeat();
            assertThat(site.get("/metrics").body()).contains("heddle_silent_nodes 0.0");
        });
    }

    @Test
    void aRefusedQueueFileNeedsAttentionUntilItIsMended() throws Exception {
        site.queues("<queue name='etl'><weight>heavy</weight></queue>");
        eventually()
                .untilAsserted(() -> assertThat(site.get("/metrics").body()).contains("heddle_queue_file_refused 1.0"));
        assertThat(site.get("/").body()).contains("The queue file was refused", "heavy");
        assertThat(site.leaves()).contains("root.etl");

        site.queues("<queue name='etl'/>");
        eventually()
                .untilAsserted(() -> assertThat(site.get("/metrics").body()).contains("heddle_queue_file_refused 0.0"));
    }

    @Test
    void aFailureThatItsMasterReportsIsCounted() throws Exception {
        new FakeMaster(site, site.submit("etl")).register().finish(FinalApplicationStatus.FAILED, "No such table.");

        eventually()
                .untilAsserted(() -> assertThat(site.get("/metrics").body())
                        .contains(
                                "heddle_applications_unsuccessful_total 1.0",
                                "heddle_applications_ended_total{state=\"finished\"} 1.0"));
    }
}
