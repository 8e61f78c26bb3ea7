package dev.heddle.cli.indexer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.heddle.agent.shipping.Line;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a scripted search server, for the failures that a real one is slow to give. */
class IndexerTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TopicPartition PARTITION = new TopicPartition("heddle-logs", 0);
    private static final InetSocketAddress LOOPBACK = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final Instant LONG_AGO = Instant.parse("2024-02-29T23:59:59.999Z");

    @TempDir
    Path dir;

    private final MockConsumer<byte[], byte[]> kafka = new MockConsumer<>("earliest");
    private final List<byte[]> topic = new ArrayList<>();
    private final Map<String, String> site = new ConcurrentHashMap<>();

    /** Messages by {@code index/id}. */
    private final Map<String, String> documents = new ConcurrentHashMap<>();

    /** A status and an error's type, by id. */
    private final Map<String, String> errors = new ConcurrentHashMap<>();

    private final List<String> authorizations = new CopyOnWriteArrayList<>();
    private volatile String template;
    private volatile int outage;
    private volatile int maxBodyBytes = Integer.MAX_VALUE;
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        kafka.assign(List.of(PARTITION));
        kafka.updateBeginningOffsets(Map.of(PARTITION, 0L));
        site.put("heddle.logs.kafka.bootstrap.servers", "127.0.0.1:1");
        serve(HttpServer.create(LOOPBACK, 0), "http");
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private void serve(HttpServer next, String scheme) {
        server = next;
        server.createContext("/search/", this::answer);
        server.start();
        site.put(
                IndexerConfig.URL,
                scheme + "://127.0.0.1:" + server.getAddress().getPort() + "/search");
    }

    private void answer(HttpExchange call) throws IOException {
        authorizations.add(String.valueOf(call.getRequestHeaders().getFirst("Authorization")));
        String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
        int status = outage > 0 ? outage : body.length() > maxBodyBytes ? 413 : 200;
        String reply = "{}";
        if (status == 200 && call.getRequestURI().getPath().endsWith("/_bulk")) {
            reply = bulk(body.lines().toList());
        } else if (status == 200 && call.getRequestMethod().equals("PUT")) {
            template = body;
        } else if (status == 200 && template == null) {
            status = 404;
        }
        call.sendResponseHeaders(status, reply.length());
        call.getResponseBody().write(reply.getBytes(UTF_8));
        call.close();
    }

    private String bulk(List<String> lines) throws IOException {
        List<String> items = new ArrayList<>();
        for (int i = 0; i < lines.size(); i += 2) {
            JsonNode action = JSON.readTree(lines.get(i)).get("create");
            String id = action.get("_id").asText();
            String message = JSON.readTree(lines.get(i + 1)).get("message").asText();
            String outcome = errors.containsKey(id)
                    ? errors.get(id)
                    : documents.putIfAbsent(action.get("_index").asText() + "/" + id, message) == null
                            ? "201 none"
                            : "409 version_conflict_engine_exception";
            items.add("{\"create\":{\"status\":%s,\"error\":{\"type\":\"%s\"}}}"
                    .formatted((Object[]) outcome.split(" ")));
        }
        return "{\"items\":[" + String.join(",", items) + "]}";
    }

    private IndexerConfig config() throws IOException {
        Files.writeString(
                dir.resolve("yarn-site.xml"),
                site.entrySet().stream()
                        .map(entry -> "<property><name>%s</name><value>%s</value></property>"
                                .formatted(entry.getKey(), entry.getValue()))
                        .collect(Collectors.joining("", "<configuration>", "</configuration>")));
        return IndexerConfig.read(Settings.load(dir)).orElseThrow();
    }

    private Indexer indexer() throws IOException {
        IndexerConfig config = config();
        return new Indexer(kafka, new LogIndex(new SearchServer(config), config.prefix()));
    }

    private static byte[] line(String id, Instant time, String message) {
        return new Line(
                        id,
                        time,
                        "application_1_0001",
                        "container_1_0001_01_000001",
                        "ana",
                        "n:1",
                        "stdout",
                        0,
                        message)
                .encode();
    }

    /** Kafka's mock hands out each record once, so it is given the rest of the topic before each poll. */
    private void step(Indexer indexer) throws IOException, InterruptedException {
        for (int offset = (int) kafka.position(PARTITION); offset < topic.size(); offset++) {
            kafka.addRecord(new ConsumerRecord<>(PARTITION.topic(), 0, offset, null, topic.get(offset)));
        }
        indexer.step();
    }

    private long committed() {
        return kafka.committed(Set.of(PARTITION)).values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    @Test
    void aLineThatComesTwiceIsIndexedOnceOnItsOwnDayAndStaysText() throws Exception {
        String awkward = "\"}\n{\"delete\":{\"_index\":\"x\",\"_id\":\"a\"}}\n\\";
        topic.addAll(List.of(
                line("a", LONG_AGO, awkward), line("b", LONG_AGO.plusMillis(1), "next"), line("a", LONG_AGO, awkward)));

        step(indexer());

        assertThat(documents)
                .isEqualTo(Map.of("heddle-logs-2024.02.29/a", awkward, "heddle-logs-2024.03.01/b", "next"));
        assertThat(committed()).isEqualTo(3);
        assertThat(JSON.readTree(template).at("/index_patterns/0").asText()).isEqualTo("heddle-logs-*");
    }

    @Test
    void poisonIsPassedOver() throws Exception {
        String good = new String(line("good", LONG_AGO, "kept"), UTF_8);
        topic.add(null);
        for (String poison : List.of(
                "not JSON",
                "[".repeat(5000),
                "{}",
                good.replace("\"version\":1", "\"version\":2").replace("good", "newer"),
                good.replace("good", "x\\\"}}"),
                good.replace("2024", "+99999").replace("good", "late"),
                good.replace("good", "unmappable"),
                good.replace("good", "retired"),
                good.replace("good", "large").replace("kept", "x".repeat(5000)),
                good)) {
            topic.add(poison.getBytes(UTF_8));
        }
        errors.putAll(Map.of("unmappable", "400 mapper_parsing_exception", "retired", "400 index_closed_exception"));
        maxBodyBytes = 2000;

        step(indexer());

        assertThat(documents).containsOnlyKeys("heddle-logs-2024.02.29/good");
        assertThat(committed()).isEqualTo(topic.size());
    }

    @ParameterizedTest
    @CsvSource({
        "429 es_rejected_execution_exception",
        "429 cluster_block_exception",
        "403 cluster_block_exception",
        "403 security_exception",
        "400 validation_exception",
        "503 unavailable_shards_exception"
    })
    void aLineThatTheServerMayYetTakeIsNeverPassedOver(String error) throws Exception {
        topic.addAll(List.of(line("a", Instant.now(), "first"), line("b", Instant.now(), "second")));
        errors.put("b", error);
        Indexer indexer = indexer();

        assertThatThrownBy(() -> step(indexer)).isInstanceOf(IOException.class).hasMessageContaining(error);
        assertThat(committed()).isZero();
        errors.clear();
        step(indexer);

        assertThat(documents.values()).containsExactlyInAnyOrder("first", "second");
        assertThat(committed()).isEqualTo(2);
    }

    @Test
    void aServerThatComesBackEmptyGetsTheTemplateAgainAndAnOperatorsIsLeft() throws Exception {
        template = "the operator's";
        Indexer indexer = indexer();
        step(indexer);
        assertThat(template).isEqualTo("the operator's");
        topic.add(line("a", LONG_AGO, "first"));
        outage = 503;
        assertThatThrownBy(() -> step(indexer)).hasMessageContaining("503");

        template = null;
        outage = 0;
        step(indexer);

        assertThat(template).contains("@timestamp");
        assertThat(documents).hasSize(1);
    }

    @Test
    void credentialsComeFromTheirFileAsItIsNowAndAreNeverQuoted() throws Exception {
        Path file = Files.writeString(dir.resolve("secret"), "indexer:open sesame\n");
        site.put(IndexerConfig.CREDENTIALS, "secret");
        Indexer indexer = indexer();
        step(indexer);
        Files.writeString(file, "ApiKey c2VzYW1l");
        topic.add(line("a", LONG_AGO, "first"));
        step(indexer);

        assertThat(authorizations.stream().distinct())
                .containsExactly(
                        "Basic " + Base64.getEncoder().encodeToString("indexer:open sesame".getBytes(UTF_8)),
                        "ApiKey c2VzYW1l");
        Files.writeString(file, "sesame");
        assertThatThrownBy(this::indexer).hasMessageContaining("USER:PASSWORD").hasMessageNotContaining("sesame");
        site.put(IndexerConfig.URL, "https://indexer:sesame@127.0.0.1:1");
        assertThatThrownBy(this::config)
                .hasMessageContaining(IndexerConfig.CREDENTIALS)
                .hasMessageNotContaining("sesame");
    }

    @Test
    void aServerIsTrustedOnlyIfItsAuthorityIsNamed() throws Exception {
        Path keys = dir.resolve("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", keys.toString()));
        command.addAll(
                List.of("-genkeypair -keyalg EC -alias server -dname CN=test -ext san=ip:127.0.0.1 -storepass changeit"
                        .split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(keys.toFile(), "changeit".toCharArray());
        KeyManagerFactory identity = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        identity.init(store, "changeit".toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(identity.getKeyManagers(), null, null);
        HttpsServer secure = HttpsServer.create(LOOPBACK, 0);
        secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.stop(0);
        serve(secure, "https");
        topic.add(line("a", LONG_AGO, "first"));
        assertThatThrownBy(() -> step(indexer())).hasMessageContaining("SSLHandshakeException");

        String encoded = Base64.getMimeEncoder()
                .encodeToString(store.getCertificate("server").getEncoded());
        Files.writeString(
                dir.resolve("ca.pem"), "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n");
        site.put(IndexerConfig.AUTHORITIES, "ca.pem");
        step(indexer());

        assertThat(documents).hasSize(1);
    }

    @Test
    void kafkasPropertiesPassThroughButForThoseThatDeliveryNeeds() throws Exception {
        Files.writeString(dir.resolve("kafka.properties"), "ssl.key.password=sesame\ngroup.id=from-the-file");
        site.putAll(Map.of(
                "heddle.logs.kafka.security.protocol", "SSL",
                "heddle.logs.kafka.group.id", "from-the-site",
                "heddle.logs.kafka-secrets-file", "kafka.properties"));

        assertThat(config().topic().clientProperties(Map.of("security.protocol", "PLAINTEXT")))
                .containsAllEntriesOf(
                        Map.of("security.protocol", "SSL", "group.id", "from-the-file", "ssl.key.password", "sesame"));
        site.put("heddle.logs.kafka.acks", "0");
        assertThatThrownBy(this::config).hasMessageContainingAll("heddle.logs.kafka.acks", "no line is lost");
    }
}
