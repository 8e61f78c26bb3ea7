package dev.heddle.cli.indexer;

import dev.heddle.agent.shipping.Line;
import dev.heddle.agent.shipping.Topic;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes lines from Kafka, adds them to the index, and only then commits their offsets. It keeps no state of its own, and waits
 * out any outage. One thread runs it, and any may close it.
 */
public final class Indexer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Indexer.class);
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration KAFKA_LIMIT = Duration.ofSeconds(10);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(5);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration SLOWEST_RETRY = Duration.ofSeconds(30);

    private static final Map<String, String> DEFAULTS = Map.of(
            "enable.auto.commit", "false",
            "group.id", "heddle-log-indexer",
            "client.id", "heddle-log-indexer",
            "auto.offset.reset", "earliest",
            "max.poll.records", "5000",
            "fetch.max.bytes", "8388608");

    private final Consumer<byte[], byte[]> kafka;
    private final LogIndex index;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private boolean prepared;

    Indexer(Consumer<byte[], byte[]> kafka, LogIndex index) {
        this.kafka = kafka;
        this.index = index;
    }

    /**
     * Waits for neither Kafka nor the search server.
     *
     * @throws ConfigException for whatever the operator must mend first
     */
    public static Indexer open(IndexerConfig config) {
        LogIndex index = new LogIndex(new SearchServer(config), config.prefix());
        Topic topic = config.topic();
        try {
            Consumer<byte[], byte[]> kafka = new KafkaConsumer<>(
                    topic.clientProperties(DEFAULTS), new ByteArrayDeserializer(), new ByteArrayDeserializer());
            kafka.subscribe(List.of(topic.name()));
            LOG.info("Indexer ready: from the topic {} to {}{}-*", topic.name(), config.server(), config.prefix());
            return new Indexer(kafka, index);
        } catch (KafkaException e) {
            throw new ConfigException("Kafka's client cannot start (%s). Mend the heddle.logs.kafka settings."
                    .formatted(ExceptionUtils.getRootCauseMessage(e)));
        }
    }

    /** Returns once it has been closed. */
    public void run() throws InterruptedException {
        try {
            Duration pause = Duration.ZERO;
            while (!stopping.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                pause = attempt(pause);
            }
        } finally {
            // Leaving the group hands its partitions to another indexer at once.
            kafka.close(CloseOptions.timeout(STOP_LIMIT));
            stopped.countDown();
        }
    }

    /** Returns the pause before the next. */
    private Duration attempt(Duration lastPause) throws InterruptedException {
        try {
            step();
            if (!lastPause.isZero()) {
                LOG.info("Indexing goes on");
            }
            return Duration.ZERO;
        } catch (IOException | KafkaException | ConfigException e) {
            Duration pause =
                    lastPause.isZero() ? FIRST_RETRY : ObjectUtils.min(lastPause.multipliedBy(2), SLOWEST_RETRY);
            LOG.warn("Trying again in {} s, with no line lost: {}", pause.toSeconds(), e.getMessage());
            return pause;
        }
    }

    /** Moves one batch. If that fails, the next step starts from the same place. */
    void step() throws IOException, InterruptedException {
        ConsumerRecords<byte[], byte[]> records = kafka.poll(POLL);
        try {
            if (!prepared) {
                index.prepare();
                prepared = true;
            }
            index(records);
        } catch (IOException | RuntimeException e) {
            // A server that comes back may be an empty one.
            prepared = false;
            // Holding the batch while waiting would get this indexer thrown out of its group.
            records.partitions()
                    .forEach(partition -> kafka.seek(
                            partition, records.records(partition).get(0).offset()));
            throw e;
        }
        if (!records.isEmpty()) {
            kafka.commitSync(KAFKA_LIMIT);
        }
    }

    private void index(ConsumerRecords<byte[], byte[]> records) throws IOException, InterruptedException {
        List<Line> lines = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            try {
                lines.add(Line.decode(Objects.requireNonNullElse(record.value(), new byte[0])));
            } catch (IllegalArgumentException e) {
                skipped.add(
                        "offset %d of partition %d: %s".formatted(record.offset(), record.partition(), e.getMessage()));
            }
        }
        skipped.addAll(index.add(lines));
        if (!skipped.isEmpty()) {
            LOG.warn("Passed over {} records that cannot be indexed. The first is {}", skipped.size(), skipped.get(0));
        }
    }

    /** Waits briefly. A batch that is cut short is taken again by the next indexer. */
    @Override
    public void close() {
        stopping.countDown();
        try {
            if (!stopped.await(STOP_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                LOG.warn("Stopping with a batch unfinished");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
