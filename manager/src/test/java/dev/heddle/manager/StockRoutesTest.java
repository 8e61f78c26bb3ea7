package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.Json;
import java.io.StringReader;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xml.sax.InputSource;

/** What is Heddle's own in YARN's REST API. That the shapes are stock's is shown beside stock, in the acceptance tests. */
class StockRoutesTest {
    private static final String ROOT = "/ws/v1/cluster";

    @TempDir
    static Path folder;

    private static Site site;

    @BeforeAll
    static void start() throws Exception {
        site = new Site(
                        folder,
                        "yarn.scheduler.capacity.root.queues=default",
                        "yarn.scheduler.capacity.root.default.capacity=100")
                .start();
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    private static String newId() throws Exception {
        return Json.MAPPER
                .readTree(
                        site.change("POST", ROOT + "/apps/new-application", "").body())
                .path("application-id")
                .asText();
    }

    @ParameterizedTest
    @CsvSource({
        "/apps?states=sleepy,states",
        "/apps?finalStatus=fine,finalStatus",
        "/apps?limit=0,limit",
        "/apps?startedTimeBegin=noon,startedTimeBegin",
        "/apps?finishedTimeBegin=9&finishedTimeEnd=8,finishedTimeEnd",
        "/apps?deSelects=name,deSelects",
        "/nodes?states=up,states",
        "/apps/job_1_1,job_1_1",
        "/appstatistics?applicationTypes=a%2Cb,applicationTypes"
    })
    void aWrongFilterIsNamed(String path, String name) throws Exception {
        assertThat(site.get(ROOT + path).statusCode()).isEqualTo(400);
        assertThat(site.json(ROOT + path).at("/RemoteException/message").asText())
                .contains(name);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'application-id': 'x', 'unmanaged-AM': true}      | application-id",
                "{'application-id': 'ID'}                           | resource",
                "{'application-id': 'ID', 'unmanaged-AM': 'yes'}    | unmanaged-AM",
                "{'application-id': 'ID', 'unmanaged-AM': true, 'am-container-spec': {'environment': {'A': 'b'}}} | environment",
                "{'application-id': 'ID', 'unmanaged-AM': true, 'am-container-spec': {'credentials': {'tokens': {'entry': {'key': 'a', 'value': 'sesame'}}}}} | tokens",
                "{'application-id': 'ID', 'unmanaged-AM': true, 'application-tags': ['a']} | under the name tag",
                "{'secret': sesame}                                 | well-formed JSON",
                "<!DOCTYPE a [<!ENTITY e SYSTEM 'file:///dev/null'>]><a><queue>&e;</queue></a> | well-formed XML"
            })
    void aWrongSubmissionIsRefusedWhole(String body, String named) throws Exception {
        String id = newId();

        HttpResponse<String> reply = site.change("POST", ROOT + "/apps", body.replace("ID", id));

        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(400);
        assertThat(reply.body()).contains(named).doesNotContain("sesame");
        assertThat(site.get(ROOT + "/apps/" + id).statusCode()).isEqualTo(404);
    }

    @Test
    void aSubmissionInXmlRunsAsTheNamedUserWithItsTraceAndComesBackAsWellFormedXml() throws Exception {
        String id = newId();
        String body =
                "<application-submission-context><application-id>%s</application-id><unmanaged-AM>true</unmanaged-AM><application-tags><tag>a</tag><tag>b</tag></application-tags></application-submission-context>"
                        .formatted(id);
        assertThat(site.send("POST", ROOT + "/apps?user.name=bo", body, "Content-Type", "application/xml")
                        .statusCode())
                .isEqualTo(401);

        assertThat(site.change(
                                "POST",
                                ROOT + "/apps?user.name=bo",
                                body,
                                "traceparent",
                                "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
                        .statusCode())
                .isEqualTo(202);
        site.change(
                "PUT", ROOT + "/apps/" + id + "/state", "{'state': 'KILLED', 'diagnostics': '\\u001b[31m<red>]]>'}");

        assertThat(site.operations()
                        .trace("4bf92f3577b34da6a3ce929d0e0e4736")
                        .jobs()
                        .get(0)
                        .application())
                .extracting(ApplicationView::id, ApplicationView::user, ApplicationView::tags)
                .containsExactly(id, "bo", List.of("a", "b"));
        String xml =
                site.get(ROOT + "/apps?user=bo", "Accept", "application/xml").body();
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(new InputSource(new StringReader(xml)))
                        .getElementsByTagName("diagnostics")
                        .item(0)
                        .getTextContent())
                .endsWith("\uFFFD[31m<red>]]>");
    }

    @Test
    void theSchedulersKeysChangeAllOrNotAtAllAndOutlastARestart() throws Exception {
        String change =
                "{'add-queue': {'queue-name': 'root.new', 'params': {'entry': {'key': 'capacity', 'value': '30'}}},"
                        + " 'update-queue': [{'queue-name': 'root.default', 'params': {'entry': [{'key': 'capacity', 'value': '%d'}]}}]}";
        assertThat(site.get(ROOT + "/scheduler-conf").statusCode()).isEqualTo(401);
        assertThat(site.change("PUT", ROOT + "/scheduler-conf", change.formatted(99))
                        .statusCode())
                .isEqualTo(400);
        assertThat(site.change("POST", ROOT + "/scheduler-conf/validate", change.formatted(99))
                        .statusCode())
                .isEqualTo(400);
        assertThat(site.change("POST", ROOT + "/scheduler-conf/validate", change.formatted(70))
                        .body())
                .contains("default,new");
        assertThat(site.leaves()).containsExactly("root.default");

        assertThat(site.change("PUT", ROOT + "/scheduler-conf", change.formatted(70))
                        .statusCode())
                .isEqualTo(200);
        site.restart();
        assertThat(site.leaves()).containsExactly("root.default", "root.new");

        site.change(
                "PUT",
                ROOT + "/scheduler-conf",
                "{'remove-queue': 'root.new', 'global-updates': {'entry': {'key': 'yarn.scheduler.capacity.root.default.capacity', 'value': '100'}}}");
        assertThat(site.leaves()).containsExactly("root.default");
        assertThat(site.change("GET", ROOT + "/scheduler-conf", "").body()).doesNotContain("root.new");
    }
}
