package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URLConnection;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;

class HttpTest extends NodeTest {
    private JsonNode json(String route) throws Exception {
        return new ObjectMapper().readTree(node.get(route).body());
    }

    @Test
    void theNodeDescribesItselfAndItsWork() throws Exception {
        Master master = node.start().application();
        ContainerId id = master.start("exit 3");
        node.end(id);

        assertThat(json("/ws/v1/node/info").at("/nodeInfo/id").asText())
                .isEqualTo(node.id().toString());
        assertThat(json("/ws/v1/node/apps").at("/apps/app/0/containerids/0").asText())
                .isEqualTo(id.toString());
        assertThat(json("/ws/v1/node/apps/" + master.id).at("/app/user").asText())
                .isEqualTo("alice");
        assertThat(json("/ws/v1/node/containers")
                        .at("/containers/container/0/state")
                        .asText())
                .isEqualTo("DONE");
        assertThat(json("/ws/v1/node/containers/" + id)
                        .at("/container/exitCode")
                        .asInt())
                .isEqualTo(3);
        assertThat(node.get("/ws/v1/node/containers/nonsense").statusCode()).isEqualTo(400);
        assertThat(node.get("/ws/v1/node/containers/container_1_0009_01_000001").statusCode())
                .isEqualTo(404);
    }

    @Test
    void applicationsAreFilteredAndAWrongFilterIsNamed() throws Exception {
        node.start().application("alice").start(LINGER);
        node.application("bob").start(LINGER);

        assertThat(json("/ws/v1/node/apps?user=bob&state=RUNNING").findValuesAsText("user"))
                .containsExactly("bob");
        assertThat(json("/ws/v1/node/apps?state=FINISHED").at("/apps/app")).isEmpty();
        for (String filter : List.of("state=asleep", "user=")) {
            assertThat(node.get("/ws/v1/node/apps?" + filter).statusCode()).isEqualTo(400);
            assertThat(json("/ws/v1/node/apps?" + filter)
                            .at("/RemoteException/message")
                            .asText())
                    .startsWith("The " + filter.substring(0, filter.indexOf('=')));
        }
    }

    @Test
    void usersTextStaysTextInXmlAndInPages() throws Exception {
        Master master = node.start().application("<i>eve&");
        ContainerId id = master.start("printf 'Error: <b>\\001\\033bold' >&2; touch $LOG_DIRS/$'\\002'; exit 1");
        node.end(id);

        URLConnection xml = node.uri("/ws/v1/node/containers/" + id).toURL().openConnection();
        xml.setRequestProperty("Accept", "application/json;q=0.5, application/xml");
        var reply = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(xml.getInputStream());
        assertThat(reply.getElementsByTagName("user").item(0).getTextContent()).isEqualTo("<i>eve&");
        assertThat(reply.getElementsByTagName("diagnostics").item(0).getTextContent())
                .contains("<b>", "bold");
        for (String page : List.of(
                "/",
                "/node",
                "/node/node",
                "/node/allApplications",
                "/node/allContainers",
                "/node/application/" + master.id,
                "/node/container/" + id)) {
            assertThat(node.get(page).body())
                    .contains("&lt;i&gt;eve&amp;", "&lt;b&gt;", "/node/containerlogs/" + id)
                    .doesNotContain("<i>", "<b>");
        }
    }

    @Test
    void itIsReadyOnlyWhileItIsHealthyAndMetricsSayWhatItHolds() throws Exception {
        Path script = Files.writeString(
                node.path("check"), "#!/bin/sh\n[ ! -e %s ] || echo ERROR on fire\n".formatted(node.path("fire")));
        assertThat(script.toFile().setExecutable(true)).isTrue();
        node.set("yarn.nodemanager.health-checker.script.path", script)
                .set("yarn.nodemanager.health-checker.interval-ms", 50);
        node.start().application().start(LINGER);

        assertThat(node.get("/ready").statusCode()).isEqualTo(200);
        TestNode.eventually()
                .until(() -> node.get("/metrics").body().contains("heddle_agent_containers{state=\"running\"} 1.0"));
        assertThat(node.get("/metrics").body().lines().filter(line -> !line.startsWith("#")))
                .allMatch(line -> line.startsWith("heddle_"))
                .contains(
                        "heddle_agent_containers_launched_total 1.0",
                        "heddle_agent_memory_granted_bytes " + (double) (1 << 30),
                        "heddle_agent_healthy 1.0");
        Files.createFile(node.path("fire"));
        TestNode.eventually().until(() -> node.get("/ready").statusCode() == 503);
        assertThat(node.get("/ready").body()).contains("on fire");
        assertThat(node.get("/health").statusCode()).isEqualTo(200);
    }

    @Test
    void aBrowserIsSentToTheManagerForLogsThatHaveLeftTheNode() throws Exception {
        node.set("yarn.resourcemanager.webapp.address", "0.0.0.0:18088").start();
        String id = "container_1_0009_01_000001";

        for (String route : List.of(id, id + "/alice", id + "/alice/stderr?start=-4096")) {
            HttpURLConnection browser = (HttpURLConnection)
                    node.uri("/node/containerlogs/" + route).toURL().openConnection();
            browser.setInstanceFollowRedirects(false);
            browser.setRequestProperty("Accept", "text/html,*/*;q=0.8");

            assertThat(browser.getHeaderField("Location")).isEqualTo("http://127.0.0.1:18088/cluster/container/" + id);
            assertThat(node.get("/node/containerlogs/" + route).statusCode()).isEqualTo(404);
        }
    }

    @Test
    void itIsNotReadyBeforeAManagerHasAcceptedIt() throws Exception {
        node.set(
                "yarn.nodemanager.webapp.address",
                "127.0.0.1:" + node.start().registration().getHttpPort());
        node.stop();
        node.manager.close();
        node.launch();

        assertThat(node.get("/ready").statusCode()).isEqualTo(503);
        assertThat(node.get("/ready").body()).contains("not registered");
        node.manager.restart();
        TestNode.eventually().until(() -> node.get("/ready").statusCode() == 200);
    }

    @Test
    void aLogIsListedAndServedWholeOrInPart() throws Exception {
        ContainerId id = node.start().application().start("echo 0123456789; sleep 60");
        node.output(id);
        String logs = "/ws/v1/node/containers/" + id + "/logs";

        assertThat(json(logs).at("/containerLogsInfo/0/containerLogInfo"))
                .anySatisfy(log -> assertThat(log.get("fileName").asText() + " "
                                + log.get("fileSize").asText())
                        .isEqualTo("stdout 11"));
        assertThat(node.get(logs + "/stdout?size=" + Long.MAX_VALUE).body())
                .contains("LogLength:11\nLogContents:\n0123456789\nEnd of LogType:stdout.");
        assertThat(node.get(logs + "/stdout?size=" + Long.MIN_VALUE).body()).contains(":\n0123456789\nEnd");
        assertThat(node.get(logs + "/stdout?size=2").body()).contains(":\n01End");
        assertThat(node.get(logs + "/stdout?size=-3").body()).contains(":\n89\nEnd");
        assertThat(node.get(logs + "/stderr").body()).contains("LogLength:0\nLogContents:\nEnd");
        assertThat(node.get("/node/containerlogs/" + id + "/alice/stdout?start=-4")
                        .body())
                .isEqualTo("789\n");
        assertThat(node.get(logs + "/stdout?size=many").statusCode()).isEqualTo(400);
    }

    @Test
    void theClientOfYarnLogsIsAnswered() throws Exception {
        ContainerId id = node.start().application().start("echo live; sleep 60");
        node.output(id);

        HttpURLConnection connection = new AuthenticatedURL()
                .openConnection(
                        node.uri("/ws/v1/node/containers/" + id + "/logs/stdout")
                                .toURL(),
                        new AuthenticatedURL.Token());

        assertThat(connection.getInputStream()).asString(StandardCharsets.UTF_8).contains("live");
    }

    @Test
    void nothingOutsideTheLogFolderIsServedAndNamesStayText() throws Exception {
        Path secret = Files.writeString(node.path("secret"), "classified");
        Master master = node.start().application();
        ContainerId id = master.start(
                "ln -s %s $LOG_DIRS/link; ln %<s $LOG_DIRS/hard && echo hi > \"$LOG_DIRS/<b>a b\"".formatted(secret));
        ContainerId swapped = master.start("rm -r $LOG_DIRS; ln -s %s $LOG_DIRS".formatted(node.dir));
        Master other = node.application();
        ContainerId moved = other.start("cd $LOG_DIRS; cp %s .; mv ${PWD%%/*} %s; ln -s %<s ${LOG_DIRS%%/*}"
                .formatted(secret, node.path("elsewhere")));
        for (ContainerId each : List.of(id, swapped, moved)) {
            assertThat(node.end(each).getExitStatus()).isZero();
        }

        for (String route : List.of(
                id + "/logs/link",
                id + "/logs/hard",
                moved + "/logs/secret",
                id + "/logs/..%2F..%2F..%2Fsecret",
                swapped + "/logs/secret")) {
            HttpResponse<String> reply = node.get("/ws/v1/node/containers/" + route);
            assertThat(reply.statusCode()).as(route).isIn(400, 404);
            assertThat(reply.body()).doesNotContain("classified");
        }
        String link = "/node/containerlogs/" + id + "/alice/%3Cb%3Ea%20b";
        assertThat(node.get("/node/containerlogs/" + id + "/alice").body())
                .contains(link, "&lt;b&gt;a b")
                .doesNotContain("<b>", "hard");
        assertThat(node.get(link).body()).isEqualTo("hi\n");
        assertThat(node.get(link).headers().firstValue("X-Content-Type-Options"))
                .hasValue("nosniff");
    }

    @Test
    void aLogLargerThanTheAgentsHeapIsStreamed() throws Exception {
        node.startProcess();
        ContainerId id = node.application().start("truncate -s 300M $LOG_DIRS/huge");
        node.end(id);

        try (InputStream log =
                node.uri("/node/containerlogs/" + id + "/alice/huge").toURL().openStream()) {
            assertThat(log.transferTo(OutputStream.nullOutputStream())).isEqualTo(300L << 20);
        }
    }
}
