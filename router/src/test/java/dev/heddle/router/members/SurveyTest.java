package dev.heddle.router.members;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueConfigurationsMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStatisticsProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SurveyTest {
    private static QueueInfoProto.Builder queue(String name, long freeMib, long usedMib, long waitingMib) {
        return QueueInfoProto.newBuilder()
                .setQueueName(name)
                .setState(QueueStateProto.Q_RUNNING)
                .setQueueStatistics(QueueStatisticsProto.newBuilder()
                        .setAvailableMemoryMB(freeMib)
                        .setAllocatedMemoryMB(usedMib)
                        .setPendingMemoryMB(waitingMib));
    }

    private final Survey survey = new Survey(queue("root", 1000, 9000, 700)
            .addQueueConfigurationsMap(QueueConfigurationsMapProto.newBuilder().setPartitionName("gpu"))
            .addChildQueues(queue("root.etl", 400, 6000, 700).addChildQueues(queue("daily", 5000, 100, 700)))
            .addChildQueues(queue("shut", 1000, 0, 0).setState(QueueStateProto.Q_STOPPED))
            .build());

    @ParameterizedTest
    @ValueSource(strings = {"daily", "etl.daily", "root.etl.daily"})
    void aQueueHasNoMoreHeadroomThanThoseAboveIt(String name) {
        assertThat(survey.hasQueue(name)).isTrue();
        assertThat(survey.room(name).headroom().memoryMib()).isEqualTo(400);
        assertThat(survey.room(name).backlog().memoryMib()).isEqualTo(700);
    }

    @Test
    void anUnknownQueueIsJudgedByTheWholeCluster() {
        assertThat(survey.hasQueue("other")).isFalse();
        assertThat(survey.hasQueue("")).isTrue();
        assertThat(survey.room("other").headroom().memoryMib()).isEqualTo(1000);
        assertThat(survey.memoryMib()).isEqualTo(10_000);
    }

    @Test
    void aStoppedQueueAndAnUnknownLabelAreMissing() {
        assertThat(survey.hasQueue("shut")).isFalse();
        assertThat(Stream.of("", "gpu", "ssd").filter(survey::hasLabel)).containsExactly("", "gpu");
    }
}
