package dev.heddle.router.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import org.apache.hadoop.yarn.proto.YarnProtos.LabelsToNodeIdsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.YarnClusterMetricsProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetLabelsToNodesResponseProto;
import org.junit.jupiter.api.Test;

class MergingTest {
    private static YarnClusterMetricsProto nodes(int count) {
        return YarnClusterMetricsProto.newBuilder().setNumNodeManagers(count).build();
    }

    private static GetLabelsToNodesResponseProto labelled(String label, String host) {
        return GetLabelsToNodesResponseProto.newBuilder()
                .addLabelsToNodes(LabelsToNodeIdsProto.newBuilder()
                        .setNodeLabels(label)
                        .addNodeId(NodeIdProto.newBuilder().setHost(host).setPort(1)))
                .build();
    }

    private static QueueInfoProto.Builder queue(String name, float used) {
        return QueueInfoProto.newBuilder().setQueueName(name).setCurrentCapacity(used);
    }

    @Test
    void countsAddUpAndDoNotWrap() {
        assertThat(Merging.sum(List.of(nodes(2), nodes(3))).getNumNodeManagers())
                .isEqualTo(5);
        assertThat(Merging.sum(List.of(nodes(Integer.MAX_VALUE), nodes(3))).getNumNodeManagers())
                .isEqualTo(Integer.MAX_VALUE);
    }

    @Test
    void aLabelOfTwoClustersHasTheNodesOfBoth() {
        assertThat(Merging.union(List.of(labelled("gpu", "a"), labelled("ssd", "b"), labelled("gpu", "c")))
                        .getLabelsToNodesList())
                .extracting(
                        LabelsToNodeIdsProto::getNodeLabels,
                        label -> label.getNodeIdList().stream()
                                .map(NodeIdProto::getHost)
                                .toList())
                .containsExactly(tuple("gpu", List.of("a", "c")), tuple("ssd", List.of("b")));
    }

    @Test
    void queuesOfOneNameAreOneAndTheirFractionsAreWeighedBySize() {
        QueueInfoProto merged = Merging.queue(List.of(
                new Merging.Part(
                        queue("root", 1).addChildQueues(queue("root.etl", 1)).build(), 100),
                new Merging.Part(
                        queue("root", 0)
                                .addChildQueues(queue("etl", 0.5f))
                                .addChildQueues(queue("adhoc", 0))
                                .build(),
                        300)));
        assertThat(merged.getCurrentCapacity()).isEqualTo(0.25f);
        assertThat(merged.getChildQueuesList())
                .extracting(QueueInfoProto::getQueueName, QueueInfoProto::getCurrentCapacity)
                .containsExactly(tuple("root.etl", 0.625f), tuple("adhoc", 0f));
    }
}
