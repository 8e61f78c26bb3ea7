package dev.heddle.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.ApiClient;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ApplicationView.State;
import dev.heddle.api.Json;
import dev.heddle.api.Operations;
import dev.heddle.api.OperatorToken;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.QueueDraft;
import io.javalin.Javalin;
import java.net.BindException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConsoleTest extends ServedCluster {
    private Operations client() {
        return new ApiClient(List.of(new ApiClient.Manager(URI.create(onConsole("/")), dataDir)));
    }

    private JsonNode json(String path) throws Exception {
        return Json.MAPPER.readTree(get(onConsole(path)).body());
    }

    @Test
    void everyViewReachesTheClientUnchanged() {
        String id = cluster.add("na\u00efve \"job\"", State.RUNNING, null).id();
        PageRequest first = new PageRequest(null, 10);

        assertThat(client().cluster()).isEqualTo(cluster.cluster());
        assertThat(client().application(id)).isEqualTo(cluster.application(id));
        assertThat(client().containers(id, first)).isEqualTo(cluster.containers(id, first));
        assertThat(client().nodes(first)).isEqualTo(cluster.nodes(first));
        assertThat(client().node("worker:45454")).isEqualTo(FakeCluster.NODE);
        assertThat(client().queues()).isEqualTo(cluster.queues());
        assertThat(client().why(id)).isEqualTo(FakeCluster.WHY);
    }

    @Test
    void aLongListArrivesWhole() {
        IntStream.range(0, 2_500).forEach(i -> cluster.add("job", i % 2 == 0 ? State.RUNNING : State.FAILED, null));

        assertThat(Page.<ApplicationView>collect(page -> client().applications(ApplicationFilter.LIVE, page)))
                .hasSize(1_250)
                .doesNotHaveDuplicates();
    }

    @Test
    void everyFilterReachesTheClusterUnchanged() {
        cluster.add("job", State.RUNNING, null);
        ApplicationFilter filter = new ApplicationFilter(
                Set.of(State.RUNNING, State.FAILED),
                Set.of(ApplicationView.Verdict.KILLED),
                "ann&limit=0",
                "etl",
                Set.of("SPARK", "TEZ"),
                Set.of("a=b"),
                "the name",
                "50% + é",
                "q#1",
                new ApplicationFilter.Span(1, 2),
                new ApplicationFilter.Span(3, 4));

        client().applications(filter, new PageRequest(null, 1));

        assertThat(cluster.filters).containsExactly(filter);
    }

    @Test
    void usageAndAdviceGetTheirParameters() {
        assertThatThrownBy(() -> client().usage("application_1_0001", 7)).hasMessage("application_1_0001 7");
        assertThatThrownBy(() -> client().advice("a & b", "ann")).hasMessage("a & b ann");
    }

    @Test
    void theDescriptionHasEveryFieldOfAReply() throws Exception {
        String id = cluster.add("job", State.RUNNING, null).id();
        JsonNode reply = json("/api/v1/applications/" + id).path("application");
        JsonNode description = json("/api/v1/openapi.json");

        assertThat(description.at("/paths/~1applications~1{id}~1kill/post/security"))
                .isNotEmpty();
        assertThat(description.findValuesAsText("$ref"))
                .isNotEmpty()
                .allSatisfy(reference -> assertThat(
                                description.at(reference.substring(1)).has("properties"))
                        .as(reference)
                        .isTrue());
        assertThat(description.at("/components/schemas/Application/properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(reply::fieldNames);
        assertThat(description
                        .at("/components/schemas/Application/properties/outcome/oneOf/1/type")
                        .asText())
                .isEqualTo("null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"application_1_9999", "aplication", "..", "../nodes", "a b?c#d", ""})
    void aMistypedIdIsNoSuchApplication(String id) {
        assertThatThrownBy(() -> client().application(id)).hasMessage("No such application: " + id);
    }

    @ParameterizedTest
    @CsvSource({
        "limit=0,limit",
        "limit=1001,limit",
        "limit=many,limit",
        "state=sleepy,sleepy",
        "usr=ann,usr",
        "endedFrom=5&endedTo=4,endedTo",
        "submittedTo=99999999999999999999,submittedTo"
    })
    void aWrongParameterIsNamed(String query, String named) throws Exception {
        HttpResponse<String> response = get(onConsole("/api/v1/applications?" + query));

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(Json.MAPPER.readTree(response.body()).path("message").asText())
                .contains(named);
    }

    @Test
    void anUnknownRouteIsNotFound() throws Exception {
        assertThat(json("/api/v1/nothing").path("code").asText()).isEqualTo("NOT_FOUND");
        assertThat(json("/ws/v1/cluster/nothing")
                        .at("/RemoteException/exception")
                        .asText())
                .isEqualTo("NotFoundException");
    }

    @Test
    void aChangeNeedsTheTokenAndNoForeignOrigin() throws Exception {
        String id = cluster.add("job", State.RUNNING, null).id();
        String kill = onConsole("/api/v1/applications/" + id + "/kill");

        assertThat(send("POST", kill).statusCode()).isEqualTo(401);
        assertThat(send("POST", kill, "Authorization", "Bearer wrong").statusCode())
                .isEqualTo(401);
        assertThat(send("POST", kill, "Authorization", token.authorization(), "Origin", onProxy(""))
                        .statusCode())
                .isEqualTo(403);
        assertThat(send("PUT", onConsole("/ws/v1/cluster/apps/" + id + "/state"))
                        .statusCode())
                .isEqualTo(401);
        assertThat(get(kill).statusCode()).isEqualTo(404);
        assertThat(cluster.application(id).application().state()).isEqualTo(State.RUNNING);

        assertThat(send("POST", kill, "Authorization", token.authorization(), "Origin", onConsole(""))
                        .statusCode())
                .isEqualTo(200);
        assertThat(client().kill(id).state()).isEqualTo(State.KILLED);
    }

    @Test
    void aDrainAndItsCancellationReachTheCluster() throws Exception {
        client().drain("worker:45454", Duration.ofMinutes(2));
        client().drain("worker:45454", null);
        client().cancelDrain("worker:45454");
        String drain = onConsole("/api/v1/nodes/worker:45454/drain");
        assertThat(send("DELETE", drain).statusCode()).isEqualTo(401);
        assertThat(send("POST", drain + "?timeoutSeconds=-1", "Authorization", token.authorization())
                        .statusCode())
                .isEqualTo(400);
        assertThatThrownBy(() -> client().drain("..", null)).hasMessage("No such node: ..");
        assertThat(cluster.drains).containsExactly("worker:45454 PT2M", "worker:45454 null", "worker:45454 cancelled");
    }

    @Test
    void aPlanNeedsTheTokenAndAWellFormedBody() throws Exception {
        assertThat(client().plan(new QueueDraft(QueueDraft.Kind.FAIR, "a.xml", "<é/>", Map.of()))
                        .warnings())
                .containsExactly("<é/>");
        assertThat(send("POST", onConsole("/api/v1/plan")).statusCode()).isEqualTo(401);
        assertThat(send("POST", onConsole("/api/v1/plan"), "Authorization", token.authorization())
                        .statusCode())
                .isEqualTo(400);
    }

    @Test
    void theTokenIsPrivateAndAnOldOneIsRefusedInWords() throws Exception {
        String id = cluster.add("job", State.RUNNING, null).id();
        OperatorToken.issue(dataDir);

        assertThat(Files.getPosixFilePermissions(dataDir.resolve("operator.token")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThatThrownBy(() -> client().kill(id)).hasMessageContaining("operator.token");
    }

    @Test
    void aUsersShellsAreCounted() throws Exception {
        for (int shell = 1; shell <= 17; shell++) {
            assertThat(send("POST", onConsole("/containers/any/shell"), "Authorization", token.authorization())
                            .statusCode())
                    .isEqualTo(shell <= 16 ? 200 : 429);
        }
    }

    @Test
    void aShellWhoseAgentGoesAtOnceIsNotCounted() throws Exception {
        Javalin agent = Javalin.create()
                .ws("/shell", socket -> socket.onConnect(shell -> shell.closeSession(4_000, "Gone.")))
                .start("127.0.0.1", 0);
        try {
            cluster.shellAgent = "127.0.0.1:" + agent.port();
            HttpClient browser = HttpClient.newHttpClient();
            for (int shell = 0; shell < 40; shell++) {
                HttpResponse<String> offer =
                        send("POST", onConsole("/containers/any/shell"), "Authorization", token.authorization());
                assertThat(offer.statusCode()).as("shell %d", shell).isEqualTo(200);
                awaitEnd(browser, URI.create(onConsole(offer.body()).replace("http:", "ws:")));
            }
        } finally {
            agent.stop();
        }
    }

    private static void awaitEnd(HttpClient browser, URI shell) throws Exception {
        CountDownLatch ended = new CountDownLatch(1);
        browser.newWebSocketBuilder()
                .buildAsync(shell, new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
                        ended.countDown();
                        return null;
                    }

                    @Override
                    public void onError(WebSocket socket, Throwable failure) {
                        ended.countDown();
                    }
                })
                .get();
        assertThat(ended.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void aTicketWithManyGroupsFitsInTheHeaders() throws Exception {
        assertThat(get(onConsole("/api/v1/cluster"), "Authorization", "Negotiate " + "A".repeat(48_000))
                        .statusCode())
                .isEqualTo(200);
    }

    @Test
    void aTakenPortIsRefusedAndAClosedOneIsReported() {
        assertThatThrownBy(() -> Console.start(
                        console.address(), Optional.empty(), new FakeGate(cluster, token), proxy, List.of()))
                .isInstanceOf(BindException.class);

        console.close();

        assertThatThrownBy(() -> client().cluster())
                .isInstanceOf(ApiException.class)
                .hasMessageContaining("does not answer");
    }

    @Test
    void aFilterWithAMalformedEscapeIsRefusedAndNotDropped() throws Exception {
        HttpURLConnection call =
                (HttpURLConnection) new URL(onConsole("/api/v1/applications?user=a&text=50%")).openConnection();

        assertThat(call.getResponseCode()).isEqualTo(400);
        assertThat(call.getErrorStream()).asString(UTF_8).contains("text has a %");
    }
}
