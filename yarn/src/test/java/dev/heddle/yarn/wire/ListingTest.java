package dev.heddle.yarn.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.Exit;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.InvalidProtocolBufferException;
import org.apache.hadoop.thirdparty.protobuf.UnknownFieldSet;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStatusProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeHealthStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeHeartbeatRequestProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListingTest {
    private final HeartbeatParser parser = new HeartbeatParser();

    /** Protobuf merges messages that follow one another, so several of them put the fields in an unusual order. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void aHeartbeatSaysWhatItSaysToTheGeneratedParser(long seed) throws IOException {
        Random random = new Random(seed);
        for (int round = 0; round < 100; round++) {
            ByteString bytes = ByteString.EMPTY;
            for (int part = random.nextInt(1, 4); part > 0; part--) {
                bytes = bytes.concat(heartbeat(random).toByteString());
            }
            NodeHeartbeatRequestProto.Builder expected = NodeHeartbeatRequestProto.parseFrom(bytes).toBuilder();
            List<ContainerStatusProto> statuses = expected.getNodeStatus().getContainersStatusesList();
            expected.getNodeStatusBuilder().clearContainersStatuses();

            NodeHeartbeatRequestProto.Builder parsed = parser.parseFrom(bytes.toByteArray()).toBuilder();

            assertThat(Listing.read(parsed.getNodeStatus(), 100)).isEqualTo(listingOf(statuses));
            parsed.getNodeStatusBuilder().setUnknownFields(UnknownFieldSet.getDefaultInstance());
            assertThat(parsed.build()).isEqualTo(expected.build());
        }
    }

    @Test
    void tooManyContainersAreRefused() throws IOException {
        NodeStatusProto status = withStatuses(ByteString.EMPTY, ByteString.EMPTY, ByteString.EMPTY);

        assertThat(Listing.read(status, 3).running()).hasSize(3);
        assertThatThrownBy(() -> Listing.read(status, 2)).hasMessageContaining("containers on one node");
    }

    @Test
    void aStatusThatIsCutShortOrNestedWithoutEndIsRefused() throws IOException {
        byte[] groups = new byte[100_000];
        Arrays.fill(groups, (byte) 0x7B);
        ByteString id = container(new Random(1)).toByteString().substring(0, 9);

        for (ByteString broken : List.of(id, ByteString.copyFrom(groups), ByteString.fromHex("7C"))) {
            NodeStatusProto status = withStatuses(broken);
            assertThatThrownBy(() -> Listing.read(status, 1)).isInstanceOf(InvalidProtocolBufferException.class);
        }
        assertThatThrownBy(() -> parser.parseFrom(groups)).isInstanceOf(InvalidProtocolBufferException.class);
    }

    private NodeStatusProto withStatuses(ByteString... statuses) throws IOException {
        UnknownFieldSet.Builder fields = UnknownFieldSet.newBuilder();
        for (ByteString status : statuses) {
            fields.mergeLengthDelimitedField(NodeStatusProto.CONTAINERSSTATUSES_FIELD_NUMBER, status);
        }
        return parser.parseFrom(NodeHeartbeatRequestProto.newBuilder()
                        .setNodeStatus(NodeStatusProto.newBuilder().setUnknownFields(fields.build()))
                        .build()
                        .toByteArray())
                .getNodeStatus();
    }

    private static Listing listingOf(List<ContainerStatusProto> statuses) {
        return new Listing(
                statuses.stream()
                        .filter(status -> status.getState() != ContainerStateProto.C_COMPLETE)
                        .map(status -> Ids.container(status.getContainerId()))
                        .toList(),
                statuses.stream()
                        .filter(status -> status.getState() == ContainerStateProto.C_COMPLETE)
                        .map(status -> new Exit(
                                Ids.container(status.getContainerId()),
                                status.getExitStatus(),
                                status.hasDiagnostics() ? status.getDiagnostics() : ""))
                        .toList());
    }

    private static NodeHeartbeatRequestProto heartbeat(Random random) {
        NodeStatusProto.Builder status = NodeStatusProto.newBuilder()
                .setNodeId(Ids.onWire(new NodeKey("worker", random.nextInt(100))))
                .setResponseId(random.nextInt())
                .setNodeHealthStatus(NodeHealthStatusProto.newBuilder().setIsNodeHealthy(random.nextBoolean()))
                .addKeepAliveApplications(Ids.onWire(new ApplicationKey(17, random.nextInt())));
        for (int left = random.nextInt(8); left > 0; left--) {
            status.addContainersStatuses(container(random));
        }
        return NodeHeartbeatRequestProto.newBuilder()
                .setNodeStatus(status)
                .setTokenSequenceNo(random.nextLong())
                .build();
    }

    private static ContainerStatusProto container(Random random) {
        ContainerStatusProto.Builder status = ContainerStatusProto.newBuilder()
                .setContainerId(Ids.onWire(new ContainerKey(
                        new ApplicationKey(random.nextLong(), random.nextInt()).attempt(random.nextInt()),
                        random.nextLong())))
                .setCapability(ResourceProto.newBuilder().setMemory(random.nextLong()));
        if (random.nextInt(4) > 0) {
            status.setState(ContainerStateProto.values()[random.nextInt(ContainerStateProto.values().length)]);
        }
        if (random.nextBoolean()) {
            status.setExitStatus(random.nextInt());
        }
        if (random.nextBoolean()) {
            status.setDiagnostics("終了 " + random.nextInt());
        }
        return status.build();
    }
}
