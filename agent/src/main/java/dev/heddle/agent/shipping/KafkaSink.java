package dev.heddle.agent.shipping;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A connection to Kafka. After one failure it fails for good, and another takes its place. */
final class KafkaSink implements Sink, AutoCloseable {
    /** Short waits, because what fails is read from its log again. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "acks", "all",
            "client.id", "heddle-agent",
            "compression.type", "lz4",
            "batch.size", "131072",
            "linger.ms", "50",
            "buffer.memory", "8388608",
            "max.block.ms", "10000",
            "request.timeout.ms", "15000",
            "delivery.timeout.ms", "60000");

    private final String topic;
    private final Producer<byte[], byte[]> producer;
    private volatile @Nullable Exception failure;

    KafkaSink(Topic topic) {
        this.topic = topic.name();
        producer = new KafkaProducer<>(
                topic.clientProperties(DEFAULTS), new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public void send(Line line) throws IOException {
        var unused = producer.send(
                new ProducerRecord<>(topic, line.container().getBytes(UTF_8), line.encode()), (where, refusal) -> {
                    if (refusal != null) {
                        failure = refusal;
                    }
                });
        requireSound();
    }

    @Override
    public void flush() throws IOException {
        producer.flush();
        requireSound();
    }

    private void requireSound() throws IOException {
        if (failure != null) {
            throw new IOException(failure);
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
