package dev.heddle.manager;

import static dev.heddle.manager.Site.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.api.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real manager, and a receiver of webhooks on loopback. */
class NoticesTest {
    private static final String TRAP = "<!channel> <at user_id=\"all\">x</at> <http://evil|y>";

    private record Message(String hook, JsonNode body, long atNanos) {}

    /** How the receiver answers one request. */
    private record Reply(int status, String body) {}

    @TempDir
    Path folder;

    private final List<Message> received = new CopyOnWriteArrayList<>();
    private final Deque<Reply> replies = new ConcurrentLinkedDeque<>();
    private HttpServer receiver;
    private Site site;
    private FakeNode node;

    @BeforeEach
    void listen() throws IOException {
        receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        receiver.createContext("/", exchange -> {
            received.add(new Message(
                    exchange.getRequestURI().getPath().substring("/secret/".length()),
                    Json.MAPPER.readTree(exchange.getRequestBody()),
                    System.nanoTime()));
            Reply reply = Objects.requireNonNullElse(replies.poll(), new Reply(200, "{\"code\": 0}"));
            exchange.getResponseHeaders().add("Retry-After", "2");
            exchange.sendResponseHeaders(reply.status(), reply.body().length());
            exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
            exchange.close();
        });
        receiver.start();
        site = new Site(folder)
                .queues("<queue name='etl'/><queue name='tiny'><maxResources>0mb,0vcores</maxResources></queue>");
    }

    @AfterEach
    void stop() {
        site.close();
        receiver.stop(0);
    }

    private void hook(String name, String... settings) throws IOException {
        String prefix = "heddle.notify.hook." + name + ".";
        site.set(
                "heddle.notify.hooks=" + site.keys.getOrDefault("heddle.notify.hooks", "") + "," + name,
                prefix + "url=http://127.0.0.1:" + receiver.getAddress().getPort() + "/secret/" + name,
                prefix + "group-seconds=0",
                prefix + "messages-per-minute=60");
        site.set(Stream.of(settings).map(setting -> prefix + setting).toArray(String[]::new));
    }

    private void start() throws Exception {
        site.start();
        node = new FakeNode("worker");
        node.register(site);
    }

    private FakeMaster job(String name, String queue) throws Exception {
        ApplicationSubmissionContext submission = site.submission(queue);
        submission.setApplicationName(name);
        return new FakeMaster(site, site.submit(submission)).register();
    }

    private List<JsonNode> bodies(String hook) {
        return received.stream()
                .filter(message -> message.hook().equals(hook))
                .map(Message::body)
                .toList();
    }

    private List<String> events(String hook) {
        return bodies(hook).stream()
                .flatMap(body -> body.findValuesAsText("event").stream())
                .toList();
    }

    private JsonNode event(String kind) {
        return bodies("all").stream()
                .flatMap(body -> body.findParents("event").stream())
                .filter(event -> event.path("event").asText().equals(kind))
                .findAny()
                .orElseThrow();
    }

    @Test
    void eachKindSaysItsCauseLinksToItsPageAndGoesOnlyWhereItIsWanted() throws Exception {
        hook("all");
        hook("etl", "queues=etl");
        hook("bo", "users=bo");
        hook("ana", "users=ana", "events=long-wait");
        site.set(
                "heddle.notify.long-wait-seconds=1",
                "heddle.notify.heavy-preemption-containers=2",
                "heddle.scheduler.stall-alert-seconds=1");
        start();

        job("fine", "etl").finish(FinalApplicationStatus.SUCCEEDED, "");
        FakeMaster doomed = job("doomed", "etl");
        doomed.runAndEnd(node, "It used 3 GB.", -104, -104, -102, -102, -102);
        doomed.finish(FinalApplicationStatus.FAILED, "The input is gone.");
        job("stuck", "tiny").ask(1, 1024);
        eventually().until(() -> events("all").containsAll(List.of("long-wait", "stalled-queue")));
        node.illness = "The disk is on fire.";
        node.heartbeat();

        eventually().untilAsserted(() -> {
            assertThat(events("all"))
                    .containsExactlyInAnyOrder(
                            "memory-kill",
                            "heavy-preemption",
                            "application-failed",
                            "long-wait",
                            "stalled-queue",
                            "unhealthy-node");
            assertThat(events("etl"))
                    .containsExactlyInAnyOrder("memory-kill", "heavy-preemption", "application-failed");
            assertThat(events("ana")).containsExactly("long-wait");
        });
        assertThat(events("bo")).isEmpty();
        Map.of(
                        "memory-kill",
                        "It used 3 GB.",
                        "application-failed",
                        "The input is gone.",
                        "long-wait",
                        "root.tiny",
                        "stalled-queue",
                        "no progress",
                        "unhealthy-node",
                        "on fire")
                .forEach((kind, cause) ->
                        assertThat(event(kind).path("cause").asText()).contains(cause));
        assertThat(event("application-failed").path("cause").asText()).contains("It used 3 GB.");
        for (String kind : events("all")) {
            URI link = URI.create(event(kind).path("link").asText());
            assertThat(site.get(link.toString()
                                    .substring(link.resolve("/").toString().length() - 1))
                            .statusCode())
                    .as(kind)
                    .isEqualTo(200);
        }
        assertThat(site.get("/").body()).contains("The disk is on fire.", "The input is gone.", "has stalled");

        site.restart();
        job("after", "etl").finish(FinalApplicationStatus.FAILED, "");
        eventually().until(() -> bodies("etl").toString().contains("after"));
        assertThat(events("etl")).as("a restart tells of nothing again").hasSize(4);
    }

    @Test
    void chatMessagesAreGroupedAndUsersTextMentionsNobody() throws Exception {
        hook("slack", "format=Slack", "group-seconds=12");
        hook("lark", "format=lark", "group-seconds=12");
        start();
        List<FakeMaster> jobs = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            jobs.add(job(TRAP, "etl"));
        }
        for (FakeMaster job : jobs) {
            job.finish(FinalApplicationStatus.FAILED, "語".repeat(9_000));
        }

        eventually().until(() -> received.size() == 2);
        JsonNode slack = bodies("slack").get(0);
        JsonNode lark = bodies("lark").get(0);
        assertThat(slack.path("text").asText()).isEqualTo("Heddle: 12 application-failed");
        assertThat(slack.at("/blocks/0/text/type").asText()).isEqualTo("plain_text");
        assertThat(slack.at("/blocks/1/elements/0/text").asText())
                .matches("<http://127.0.0.1:\\d+/applications/application_\\w+\\|Open in Heddle>");
        assertThat(slack.at("/blocks/20/text/text").asText()).endsWith("2 application-failed");
        assertThat(lark.at("/content/post/en_us/content/0/1/href").asText()).contains("/applications/");
        assertThat(Json.MAPPER.writeValueAsBytes(lark).length).isLessThan(20_000);
        assertThat(List.of(slack.toString(), lark.toString()))
                .allSatisfy(text -> assertThat(text).contains("!channel").doesNotContain("<!", "<at", "<http://evil"));
    }

    @Test
    void aMessageIsSentAgainWhenThatMayHelpAndTheNextKeepsItsDistance() throws Exception {
        hook("all", "messages-per-minute=20");
        replies.addAll(List.of(new Reply(429, "slow down"), new Reply(200, "ok"), new Reply(404, "no such hook")));
        start();
        job("first", "etl").finish(FinalApplicationStatus.FAILED, "");
        eventually().until(() -> received.size() == 2);
        job("second", "etl").finish(FinalApplicationStatus.FAILED, "");

        eventually()
                .untilAsserted(() -> assertThat(site.get("/metrics").body())
                        .contains(
                                "heddle_notices_total{outcome=\"lost\"} 1.0",
                                "heddle_notices_total{outcome=\"sent\"} 1.0"));
        assertThat(received).hasSize(3);
        assertThat(received.get(1).body()).isEqualTo(received.get(0).body());
        assertThat(Duration.ofNanos(received.get(1).atNanos() - received.get(0).atNanos()))
                .as("Retry-After")
                .isGreaterThanOrEqualTo(ofSeconds(2));
        assertThat(Duration.ofNanos(received.get(2).atNanos() - received.get(1).atNanos()))
                .as("the rate")
                .isGreaterThan(ofMillis(2_900));
        assertThat(site.get("/").body())
                .contains("A webhook is failing", "status 404")
                .doesNotContain("/secret/");
    }

    @Test
    void larksRefusalIsReadFromItsBody() throws Exception {
        hook("lark", "format=lark");
        replies.add(new Reply(200, "{\"code\": 11232}"));
        start();
        job("job", "etl").finish(FinalApplicationStatus.FAILED, "");

        eventually()
                .untilAsserted(() ->
                        assertThat(site.get("/metrics").body()).contains("heddle_notices_total{outcome=\"sent\"} 1.0"));
        assertThat(received).hasSize(2);

        replies.add(new Reply(200, "ok"));
        job("job", "etl").finish(FinalApplicationStatus.FAILED, "");
        eventually()
                .untilAsserted(() ->
                        assertThat(site.get("/metrics").body()).contains("heddle_notices_total{outcome=\"lost\"} 1.0"));
        assertThat(received).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({
        "url=file:///secret/x,https://HOST",
        "url=,https://HOST",
        "format=teams,slack",
        "queues=a; b,commas",
        "events=failure,application-failed",
        "messages-per-minute=0,1 or more"
    })
    void aWrongSettingIsRefusedAtTheStart(String setting, String remedy) throws Exception {
        hook("ops", setting);

        assertThatThrownBy(site::start)
                .hasMessageContainingAll("heddle.notify.hook.ops.", remedy)
                .hasMessageNotContaining("/secret/");
    }
}
