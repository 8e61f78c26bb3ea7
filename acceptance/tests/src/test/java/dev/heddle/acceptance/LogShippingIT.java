package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** From a container, through a real Kafka broker and {@code heddle log-indexer}, to a real OpenSearch. */
@Tag("slow")
class LogShippingIT {
    private static final String TOPIC = "heddle-logs";
    private static final int PARTITIONS = 3;

    /** Keeps a copy of what it logs, and ends with a huge line that has no line break. */
    private static final String JOB = """
            for ((i = 1; i < 4000; i++)); do
              echo "tick $i of $CONTAINER_ID says \\"<é>\\"" | tee -a "$0/written-$CONTAINER_ID"
              [[ ! -e $0/stop ]] || break
              sleep 0.1
            done
            head -c 100000 /dev/zero | tr '\\0' x >&2
            """;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private OpenSearch search;

    @Test
    void linesAreSearchableWhileTheJobRunsAndNoneIsLostOrDoubledByRestarts() throws Exception {
        assumeTrue(OpenSearch.installed().isPresent(), "opensearch is not on the PATH");
        try (OpenSearch started = new OpenSearch(folder);
                KafkaBroker broker = new KafkaBroker(folder);
                TestCluster cluster = TestCluster.start(
                        folder,
                        Map.of(
                                "heddle.logs.kafka.bootstrap.servers", broker.address,
                                "heddle.logs.kafka.session.timeout.ms", "4000",
                                "heddle.logs.kafka.heartbeat.interval.ms", "500",
                                "heddle.logs.index.url", started.url,
                                "yarn.nodemanager.aux-services", "",
                                "yarn.nodemanager.recovery.supervised", "true"),
                        HEDDLE)) {
            search = started;
            try {
                ship(cluster, broker);
            } finally {
                Program.killIn(work -> work.startsWith(folder.resolve("node-1")));
            }
        }
    }

    private void ship(TestCluster cluster, KafkaBroker broker) throws Exception {
        Program agent = cluster.startAgent(HEDDLE);
        cluster.heddle("run", "--", "echo", "untagged").succeeds();
        broker.awaitReady();
        search.awaitReady();
        Program indexer = cluster.heddle("log-indexer");
        Program run = cluster.heddle("run", "-n", "2", "--tag", "HEDDLE.LOGS:ship", "--", "bash", "-c", JOB, folder);
        String application = WordCountJob.applicationOf(run);

        awaitTickAfter(0);
        assertThat(cluster.application(application).state().hasEnded()).isFalse();
        poison(broker);

        // The agent dies while the broker is down, and so with lines that it has sent and has had no answer to.
        broker.kill();
        int tick = ticksWritten();
        eventually().until(() -> ticksWritten() > tick + 30);
        agent.kill();
        broker.restart();
        cluster.restart(agent);
        awaitTickAfter(ticksWritten());
        assertThat(indexer.err()).contains("cannot be indexed", "it is not JSON");

        indexer.kill();
        indexer = cluster.heddle("log-indexer");
        awaitTickAfter(ticksWritten());
        Files.createFile(folder.resolve("stop"));
        cluster.assertSucceeds(application);
        eventually().until(() -> Files.notExists(folder.resolve("node-1/logs/" + application)));

        try (Admin kafka = Admin.create(Map.of("bootstrap.servers", broker.address))) {
            awaitCaughtUp(kafka);
            assertIndexHoldsWhatWasWritten(application);

            indexer.terminate();
            kafka.deleteConsumerGroups(List.of("heddle-log-indexer")).all().get();
            cluster.heddle("log-indexer");
            awaitCaughtUp(kafka);
            assertIndexHoldsWhatWasWritten(application);
        }
    }

    private void assertIndexHoldsWhatWasWritten(String application) throws Exception {
        search.get("/heddle-logs-*/_refresh");
        assertThat(written()).hasSize(2);
        for (Path copy : written()) {
            String container = "container:" + copy.getFileName().toString().replace("written-", "");
            List<JsonNode> lines = find(container + " AND file:stdout");
            assertThat(messages(lines)).containsExactlyElementsOf(Files.readAllLines(copy));
            assertThat(lines).allSatisfy(line -> {
                assertThat(line.get("application").asText()).isEqualTo(application);
                assertThat(line.get("user").asText()).isEqualTo(System.getProperty("user.name"));
            });
            assertThat(String.join("", messages(find(container + " AND file:stderr"))))
                    .hasSize(100_000);
        }
        assertThat(find("NOT application:" + application)).isEmpty();
        assertThat(search.get("/heddle-logs-*/_field_caps?fields=@timestamp,application")
                        .get("fields")
                        .findValuesAsText("type"))
                .containsExactlyInAnyOrder("date", "keyword");
    }

    private static void poison(KafkaBroker broker) throws Exception {
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.address), new StringSerializer(), new StringSerializer())) {
            for (int partition = 0; partition < PARTITIONS; partition++) {
                producer.send(new ProducerRecord<>(TOPIC, partition, "", "poison"))
                        .get();
            }
        }
    }

    private static void awaitCaughtUp(Admin kafka) {
        eventually().ignoreExceptions().untilAsserted(() -> {
            Map<TopicPartition, OffsetAndMetadata> committed = kafka.listConsumerGroupOffsets("heddle-log-indexer")
                    .partitionsToOffsetAndMetadata()
                    .get();
            assertThat(committed).hasSize(PARTITIONS);
            kafka.listOffsets(committed.keySet().stream()
                            .collect(Collectors.toMap(partition -> partition, any -> OffsetSpec.latest())))
                    .all()
                    .get()
                    .forEach((partition, end) ->
                            assertThat(committed.get(partition).offset()).isEqualTo(end.offset()));
        });
    }

    private void awaitTickAfter(int tick) {
        eventually()
                .untilAsserted(() -> assertThat(find("message:\"tick %d of\"".formatted(tick + 1)))
                        .hasSize(2));
    }

    private List<Path> written() throws IOException {
        try (var files = Files.list(folder)) {
            return files.filter(file -> file.getFileName().toString().startsWith("written-"))
                    .toList();
        }
    }

    private int ticksWritten() throws IOException {
        return Files.readAllLines(written().get(0)).size();
    }

    /** In the order that Kibana's link asks for. */
    private List<JsonNode> find(String query) throws IOException, InterruptedException {
        if (search.get("/heddle-logs-*/_mapping").isEmpty()) {
            return List.of();
        }
        return search.get(
                        "/heddle-logs-*/_search?size=10000&sort=@timestamp,offset&q=" + URLEncoder.encode(query, UTF_8))
                .findValues("_source");
    }

    private static List<String> messages(List<JsonNode> lines) {
        return lines.stream().map(line -> line.get("message").asText()).toList();
    }
}
