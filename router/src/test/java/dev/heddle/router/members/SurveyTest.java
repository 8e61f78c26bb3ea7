package dev.heddle.router.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.routing.Soonest;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.yarn.wire.QueueReports;
import dev.heddle.yarn.wire.Sizes;
import java.util.List;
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
        assertThat(survey.room(name, "").headroom().memoryMib()).isEqualTo(400);
        assertThat(survey.room(name, "").backlog().memoryMib()).isEqualTo(700);
    }

    @Test
    void anUnknownQueueIsJudgedByTheWholeCluster() {
        assertThat(survey.hasQueue("other")).isFalse();
        assertThat(survey.hasQueue("")).isTrue();
        assertThat(survey.room("other", "").headroom().memoryMib()).isEqualTo(1000);
        assertThat(survey.memoryMib()).isEqualTo(10_000);
    }

    @Test
    void aJobWithALabelIsJudgedByThatLabelsNodes() {
        QueueStatus root = status("root", "", books("", 0, 0), books("gpu", 7, 5));
        Survey heddle = new Survey(report(root, null)
                .addChildQueues(report(status("root.train", "gpu", books("", 0, 0), books("gpu", 2, 3)), root))
                .addChildQueues(report(status("root.new", "", books("", 0, 0)), root))
                .build());
        assertThat(heddle.room("train", "gpu")).isEqualTo(new Soonest.Room(gib(1), gib(3), gib(3)));
        assertThat(heddle.room("train", "")).as("by its default label").isEqualTo(heddle.room("train", "gpu"));
        assertThat(heddle.room("new", "gpu")).as("by its parent").isEqualTo(new Soonest.Room(gib(1), gib(5), gib(8)));
        assertThat(heddle.room("new", "")).isEqualTo(new Soonest.Room(gib(8), gib(0), gib(8)));
    }

    private static Resources gib(int count) {
        return Resources.ofMibAndCores(count * 1024L, count);
    }

    /** In a partition of 8 GB, all of which the queue may use. */
    private static QueueStatus.Usage books(String label, int used, int waiting) {
        return new QueueStatus.Usage(
                label, gib(8), gib(0), gib(8), gib(0), gib(0), gib(used), gib(waiting), waiting, gib(0), 0);
    }

    private static QueueStatus status(String path, String defaultLabel, QueueStatus.Usage... books) {
        QueueSpec plain = QueueSpec.named(Survey.lastPart(path));
        QueueSpec spec = new QueueSpec(
                plain.name(),
                plain.shares(),
                defaultLabel,
                plain.ordering(),
                0,
                false,
                false,
                plain.admission(),
                null,
                plain.preemption(),
                List.of(),
                null);
        return new QueueStatus(path, spec, false, false, 0, 0, 0, gib(0), List.of(books), List.of());
    }

    private static QueueInfoProto.Builder report(QueueStatus queue, QueueStatus parent) {
        return QueueReports.report(queue, parent, List.of(), new Sizes(ResourceTypes.STANDARD));
    }

    @Test
    void stockGivesNoFiguresForALabelSoItsOtherNodesStandForIt() {
        assertThat(survey.room("daily", "gpu")).isEqualTo(survey.room("daily", ""));
    }

    @Test
    void aStoppedQueueAndAnUnknownLabelAreMissing() {
        assertThat(survey.hasQueue("shut")).isFalse();
        assertThat(Stream.of("", "gpu", "ssd").filter(survey::hasLabel)).containsExactly("", "gpu");
    }
}
