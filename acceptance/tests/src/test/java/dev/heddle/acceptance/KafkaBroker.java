package dev.heddle.acceptance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** A real broker on loopback, which is its own controller. */
final class KafkaBroker implements AutoCloseable {
    private static final String READY = "Kafka Server started";

    final String address;
    private Program server;

    /** Does not wait for it. */
    KafkaBroker(Path folder) throws IOException, InterruptedException {
        address = "127.0.0.1:" + TestCluster.freePort();
        Path settings = Files.writeString(folder.resolve("kafka.properties"), """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
                advertised.listeners=PLAINTEXT://%1$s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%2$s
                log.dirs=%3$s
                num.partitions=3
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                group.initial.rebalance.delay.ms=0
                group.min.session.timeout.ms=1000
                broker.heartbeat.interval.ms=500
                broker.session.timeout.ms=3000
                """.formatted(
                        address, "127.0.0.1:" + TestCluster.freePort(), folder.resolve("kafka")));
        start(folder, "kafka.tools.StorageTool", "format", "--cluster-id=" + Uuid.randomUuid(), "--config", settings)
                .succeeds();
        server = start(folder, "kafka.Kafka", settings);
    }

    private static Program start(Path folder, Object... arguments) throws IOException {
        return Program.start(
                folder,
                "kafka",
                Map.of(),
                Checkout.java(folder, List.of(Checkout.libraries("kafka").resolve("*")), arguments));
    }

    void awaitReady() {
        server.awaitOutput(READY);
    }

    void kill() {
        server.kill();
    }

    void restart() throws IOException {
        server = server.again();
        awaitReady();
    }

    @Override
    public void close() {
        server.kill();
    }
}
