package dev.heddle.sim.swarm;

import dev.heddle.sim.SimulationException;
import dev.heddle.sim.rpc.Connection;
import dev.heddle.sim.rpc.Decoder;
import dev.heddle.sim.rpc.Encoder;
import dev.heddle.sim.rpc.Loop;
import dev.heddle.sim.rpc.Method;
import dev.heddle.sim.rpc.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStatusProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PriorityProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceUtilizationProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.MasterKeyProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeActionProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeHealthStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NMContainerStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeHeartbeatRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeHeartbeatResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.RegisterNodeManagerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.RegisterNodeManagerResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.UnRegisterNodeManagerRequestProto;
import org.apache.hadoop.yarn.server.api.ResourceTrackerPB;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/**
 * A node that talks as a stock NodeManager does: it lists every container in each heartbeat, and sends one at once when
 * a container ends.
 */
final class FakeNode {
    private static final Method REGISTER = new Method(ResourceTrackerPB.class, "registerNodeManager");
    private static final Method HEARTBEAT = new Method(ResourceTrackerPB.class, "nodeHeartbeat");
    private static final Method UNREGISTER = new Method(ResourceTrackerPB.class, "unRegisterNodeManager");
    private static final long DEFAULT_INTERVAL_MILLIS = 1000;
    private static final NodeStatusProto HEALTHY = NodeStatusProto.newBuilder()
            .setNodeHealthStatus(NodeHealthStatusProto.newBuilder()
                    .setIsNodeHealthy(true)
                    .setHealthReport("")
                    .setLastHealthReportTime(System.currentTimeMillis()))
            .setContainersUtilization(
                    ResourceUtilizationProto.newBuilder().setPmem(0).setVmem(0).setCpu(0))
            .setNodeUtilization(
                    ResourceUtilizationProto.newBuilder().setPmem(0).setVmem(0).setCpu(0))
            .build();
    private static final byte[] HEALTHY_FIELDS = HEALTHY.toByteArray();

    private enum State {
        NEW,
        IDLE,
        BUSY,
        GONE
    }

    final NodeIdProto id;
    final String partition;

    private final Commons commons;
    private final Loop loop;
    private final Connection connection;
    private final Footprint capacity;
    private final NodeBooks books;
    private final byte[] encodedId;
    private final Reply heartbeatReply = this::answered;
    private final List<FakeContainer> unreported = new ArrayList<>();
    /** Ends that were reported, and must be again if the manager restarts before their masters hear. */
    private final List<FakeContainer> reported = new ArrayList<>();

    private State state = State.NEW;
    private MasterKeyProto containerKey = MasterKeyProto.getDefaultInstance();
    private MasterKeyProto nodeKey = MasterKeyProto.getDefaultInstance();
    private byte[] keyFields = {};
    private long managerId;
    private long responseId;
    /** Zero until the first heartbeat is answered. */
    private long intervalNanos;

    private long sentNanos;
    private long answeredNanos;

    FakeNode(Commons commons, Connection connection, int number, Footprint capacity, String partition) {
        this.commons = commons;
        this.loop = commons.loop();
        this.connection = connection;
        this.capacity = capacity;
        this.partition = partition;
        id = Hosts.id(number);
        encodedId = id.toByteArray();
        books = new NodeBooks(id.getHost(), capacity, commons.audit());
    }

    void register(Runnable then) {
        RegisterNodeManagerRequestProto.Builder request = RegisterNodeManagerRequestProto.newBuilder()
                .setNodeId(id)
                .setHttpPort(Hosts.PORT)
                .setResource(capacity.resource)
                .setPhysicalResource(capacity.resource)
                .setNmVersion(YarnVersionInfo.getVersion())
                .setNodeStatus(HEALTHY.toBuilder().setNodeId(id));
        List<NMContainerStatusProto> statuses = Stream.of(books.running(), unreported, reported)
                .flatMap(List::stream)
                .map(this::describe)
                .toList();
        request.addAllContainerStatuses(statuses)
                .addAllRunningApplications(statuses.stream()
                        .map(status -> status.getContainerId().getAppAttemptId().getApplicationId())
                        .distinct()
                        .toList());
        state = State.BUSY;
        answeredNanos = intervalNanos == 0 ? loop.nanos() : answeredNanos;
        connection.call(REGISTER, request.build(), reply -> {
            RegisterNodeManagerResponseProto response = reply.as(RegisterNodeManagerResponseProto.parser());
            if (response.getNodeAction() == NodeActionProto.SHUTDOWN) {
                throw dismissed(response.getDiagnosticsMessage());
            }
            managerId = response.getRmIdentifier();
            responseId = 0;
            use(response.getContainerTokenMasterKey(), response.getNmTokenMasterKey());
            heartbeat();
            then.run();
        });
    }

    void unregister(Runnable then) {
        boolean known = state != State.NEW;
        state = State.GONE;
        if (known) {
            connection.call(
                    UNREGISTER,
                    UnRegisterNodeManagerRequestProto.newBuilder().setNodeId(id).build(),
                    reply -> then.run());
        } else {
            loop.at(0, then);
        }
    }

    void start(FakeContainer container, boolean coresCount) {
        container.node = this;
        books.add(container, coresCount);
    }

    /** Ends a container, unless it has ended. */
    void end(FakeContainer container) {
        if (books.remove(container)) {
            unreported.add(container);
            if (state == State.IDLE) {
                state = State.BUSY;
                loop.at(loop.nanos(), this::heartbeat); // Others that are due in this turn go in the same heartbeat.
            }
        }
    }

    /** Puts a silence that has not ended yet on record. */
    void measureSilence() {
        if (state == State.IDLE || state == State.BUSY) {
            commons.meter().silence(loop.nanos() - answeredNanos);
        }
    }

    private void heartbeat() {
        if (state == State.GONE) {
            return;
        }
        Encoder out = commons.encoder().clear();
        int status = out.begin(NodeHeartbeatRequestProto.NODE_STATUS_FIELD_NUMBER);
        out.content(NodeStatusProto.NODE_ID_FIELD_NUMBER, encodedId)
                .number(NodeStatusProto.RESPONSE_ID_FIELD_NUMBER, responseId);
        for (FakeContainer container : books.running()) {
            writeStatus(out, container, container.size.running);
        }
        for (FakeContainer container : unreported) {
            writeStatus(out, container, container.revoked ? container.size.killed : container.size.finished);
        }
        out.fields(HEALTHY_FIELDS).end(status);
        reported.removeIf(container -> container.forgotten);
        reported.addAll(unreported);
        unreported.clear();
        state = State.BUSY;
        sentNanos = loop.nanos();
        connection.call(HEARTBEAT, out.fields(keyFields).toBytes(), heartbeatReply);
    }

    private static void writeStatus(Encoder out, FakeContainer container, byte[] rest) {
        int mark = out.begin(NodeStatusProto.CONTAINERSSTATUSES_FIELD_NUMBER);
        out.content(ContainerStatusProto.CONTAINER_ID_FIELD_NUMBER, container.id)
                .fields(rest)
                .end(mark);
    }

    private void answered(Decoder response) {
        if (state == State.GONE) {
            return;
        }
        long action = NodeActionProto.NORMAL_VALUE;
        long intervalMillis = 0;
        while (response.next()) {
            switch (response.field()) {
                case NodeHeartbeatResponseProto.RESPONSE_ID_FIELD_NUMBER -> responseId = response.number();
                case NodeHeartbeatResponseProto.NODEACTION_FIELD_NUMBER -> action = response.number();
                case NodeHeartbeatResponseProto.NEXTHEARTBEATINTERVAL_FIELD_NUMBER ->
                    intervalMillis = response.number();
                case NodeHeartbeatResponseProto.CONTAINERS_TO_CLEANUP_FIELD_NUMBER -> kill(response.content());
                case NodeHeartbeatResponseProto.CONTAINER_TOKEN_MASTER_KEY_FIELD_NUMBER ->
                    use(response.content().as(MasterKeyProto.parser()), nodeKey);
                case NodeHeartbeatResponseProto.NM_TOKEN_MASTER_KEY_FIELD_NUMBER ->
                    use(containerKey, response.content().as(MasterKeyProto.parser()));
                default -> {}
            }
        }
        if (action == NodeActionProto.SHUTDOWN_VALUE) {
            throw dismissed(response.content(NodeHeartbeatResponseProto.DIAGNOSTICS_MESSAGE_FIELD_NUMBER)
                    .text());
        } else if (action == NodeActionProto.RESYNC_VALUE) {
            commons.meter().nodeResyncs++;
            register(() -> {});
        } else {
            rest(TimeUnit.MILLISECONDS.toNanos(intervalMillis > 0 ? intervalMillis : DEFAULT_INTERVAL_MILLIS));
        }
    }

    private void rest(long newIntervalNanos) {
        long now = loop.nanos();
        commons.meter().heartbeats.record(now - sentNanos);
        commons.meter().silence(now - answeredNanos);
        answeredNanos = now;
        if (intervalNanos == 0) {
            // Nodes that joined together must not beat together.
            sentNanos = now - loop.random().nextLong(newIntervalNanos);
            loop.at(sentNanos + newIntervalNanos, this::keepTime);
        }
        intervalNanos = newIntervalNanos;
        state = State.IDLE;
        if (!unreported.isEmpty()) {
            heartbeat();
        }
    }

    /** One timer serves for good: an early heartbeat only moves the time that it finds when it fires. */
    private void keepTime() {
        long now = loop.nanos();
        if (state == State.IDLE && now >= sentNanos + intervalNanos) {
            heartbeat();
        }
        if (state != State.GONE) {
            loop.at((sentNanos + intervalNanos > now ? sentNanos : now) + intervalNanos, this::keepTime);
        }
    }

    private void kill(Decoder containerId) {
        books.running().stream()
                .filter(container -> Ids.same(containerId, container.id))
                .findFirst()
                .ifPresent(container -> {
                    container.revoked = true;
                    end(container);
                });
    }

    private void use(MasterKeyProto newContainerKey, MasterKeyProto newNodeKey) {
        containerKey = newContainerKey;
        nodeKey = newNodeKey;
        commons.tokens().learn(containerKey, nodeKey, managerId);
        keyFields = NodeHeartbeatRequestProto.newBuilder()
                .setLastKnownContainerTokenMasterKey(containerKey)
                .setLastKnownNmTokenMasterKey(nodeKey)
                .setTokenSequenceNo(0)
                .build()
                .toByteArray();
    }

    private NMContainerStatusProto describe(FakeContainer container) {
        NMContainerStatusProto.Builder status = NMContainerStatusProto.newBuilder()
                .setContainerId(new Decoder(container.id).as(ContainerIdProto.parser()))
                .setResource(container.size.resource)
                .setPriority(PriorityProto.newBuilder().setPriority(Ask.PRIORITY))
                .setDiagnostics("")
                .setNodeLabelExpression(partition);
        return container.slot != FakeContainer.NOT_RUNNING
                ? status.setContainerState(ContainerStateProto.C_RUNNING)
                        .setContainerExitStatus(ContainerExitStatus.INVALID)
                        .build()
                : status.setContainerState(ContainerStateProto.C_COMPLETE)
                        .setContainerExitStatus(
                                container.revoked
                                        ? ContainerExitStatus.KILLED_BY_RESOURCEMANAGER
                                        : ContainerExitStatus.SUCCESS)
                        .build();
    }

    private SimulationException dismissed(String why) {
        return new SimulationException(
                "The manager told the fake node %s to shut down: %s".formatted(id.getHost(), why));
    }
}
