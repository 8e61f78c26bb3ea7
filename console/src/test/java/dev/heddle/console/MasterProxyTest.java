package dev.heddle.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ApplicationView.State;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MasterProxyTest extends ServedCluster {
    private WebServer master;
    private String prefix;

    @BeforeEach
    void startMaster() throws IOException {
        master = WebServer.start("master", ANY_PORT, Optional.empty(), routes -> {
            routes.get("/", request -> request.redirect("/jobs"));
            routes.get("/prefixed", request -> request.redirect(prefix + "/jobs"));
            routes.get(
                    "/echo/*",
                    request -> request.status(418)
                            .header("Set-Cookie", "planted=1")
                            .contentType("text/x-echo")
                            .result(String.join(
                                    " ",
                                    request.path(),
                                    request.queryString(),
                                    request.header("Cookie"),
                                    request.header("Authorization"))));
        });
        prefix = "/proxy/"
                + cluster.add(
                                "job",
                                State.RUNNING,
                                "127.0.0.1:" + master.address().getPort())
                        .id();
    }

    @AfterEach
    void stopMaster() {
        master.close();
    }

    @Test
    void theConsoleServesNoPageOfAMastersItself() throws Exception {
        assertThat(location(get(onConsole(prefix + "/echo/a?b=c")))).isEqualTo(onProxy(prefix + "/echo/a?b=c"));
    }

    @Test
    void aPageIsRelayedWithoutCookiesOrCredentials() throws Exception {
        for (String start : List.of(prefix, prefix.replace("/proxy", "/proxy/redirect"))) {
            HttpResponse<String> page =
                    get(onProxy(start + "/echo/a%20b?c=%26"), "Cookie", "proxy-user=root", "Authorization", "Bearer x");

            assertThat(page.statusCode()).isEqualTo(418);
            assertThat(page.body()).isEqualTo("/echo/a%20b c=%26 null null");
            assertThat(page.headers().allValues("Content-Type")).containsExactly("text/x-echo");
            assertThat(page.headers().firstValue("Set-Cookie")).isEmpty();
        }
        assertThat(send("POST", onProxy(prefix + "/echo/a")).statusCode()).isEqualTo(401);
    }

    @Test
    void aMastersRedirectsStayOnTheProxy() throws Exception {
        assertThat(location(get(onProxy(prefix)))).isEqualTo(prefix + "/");
        assertThat(location(get(onProxy(prefix + "/")))).isEqualTo(prefix + "/jobs");
        assertThat(location(get(onProxy(prefix + "/prefixed")))).isEqualTo(prefix + "/jobs");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "N/A", "file:///some/file", "javascript:alert(1)", "not a url", "//master/a://b"})
    void anApplicationWithNoWebPageHasTheConsoles(String trackingUrl) throws Exception {
        String id = cluster.add("job", State.RUNNING, trackingUrl).id();

        assertThat(location(get(onConsole("/proxy/" + id + "/")))).isEqualTo("/applications/" + id);
        assertThat(get(onProxy("/proxy/" + id + "/")).statusCode()).isEqualTo(404);
    }

    @Test
    void anEndedApplicationLeadsToWhatItsMasterLeft() throws Exception {
        String id =
                cluster.add("job", State.FINISHED, "http://127.0.0.1:1/history").id();

        assertThat(location(get(onProxy("/proxy/" + id + "/")))).isEqualTo("http://127.0.0.1:1/history");
    }

    @Test
    void aPageThatLeadsBackToTheProxyIsRefused() throws Exception {
        cluster.add("job", State.RUNNING, onProxy("/proxy/application_1_0002/"));

        assertThat(get(onProxy("/proxy/application_1_0002/")).body()).contains("leads back to the proxy");
    }

    @Test
    void aMasterThatIsDownIsReported() throws Exception {
        master.close();

        assertThat(get(onProxy(prefix + "/")).statusCode()).isEqualTo(503);
    }
}
