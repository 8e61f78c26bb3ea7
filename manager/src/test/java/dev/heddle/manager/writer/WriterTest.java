package dev.heddle.manager.writer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.ClusterConfig;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WriterTest {
    @Test
    void aFullLaneRefusesAtOnceAndLeavesTheOthersOpen() {
        Tuning tuning =
                Tuning.defaults(new Tuning.Sizing(Resources.NONE, Resources.NONE, new Governed<>(Resources.NONE, "")));
        Cluster cluster = new Cluster(
                ClusterConfig.faultless(ResourceTypes.STANDARD),
                QueuePlan.of(QueueSpec.named("root"), tuning),
                NodeSettings.NONE,
                Workers.NONE);
        try (Journal journal = new Journal(null, fault -> {});
                Writer writer = new Writer(cluster, journal)) {
            AtomicInteger served = new AtomicInteger();
            List<CompletableFuture<Integer>> queued = IntStream.range(0, Lane.USERS.capacity)
                    .mapToObj(i -> writer.submit(Lane.USERS, core -> served.getAndIncrement()))
                    .toList();
            assertThatThrownBy(() -> writer.submit(Lane.USERS, core -> 0))
                    .isInstanceOf(RejectedExecutionException.class)
                    .hasMessageContaining("Try again");
            CompletableFuture<Integer> operator = writer.submit(Lane.OPERATORS, core -> served.get());

            writer.start(effect -> {}, fault -> {});

            assertThat(operator.join()).as("users served before the operator").isZero();
            assertThat(queued.get(queued.size() - 1).join()).isEqualTo(Lane.USERS.capacity - 1);
            assertThat(writer.submit(Lane.USERS, core -> "again").join()).isEqualTo("again");
        }
    }
}
