package dev.heddle.agent;

import dev.heddle.yarn.token.SigningKey;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.LogAggregationReport;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.Records;
import org.jspecify.annotations.Nullable;

/** The tracker side of a manager, on Hadoop's real RPC server. It records what it hears and says what a test tells it to. */
final class ScriptedManager implements ResourceTracker, AutoCloseable {
    final List<RegisterNodeManagerRequest> registrations = new CopyOnWriteArrayList<>();
    final List<ContainerStatus> completions = new CopyOnWriteArrayList<>();
    final List<LogAggregationReport> uploads = new CopyOnWriteArrayList<>();
    final List<NodeId> departures = new CopyOnWriteArrayList<>();
    final List<NodeStatus> heartbeats = new CopyOnWriteArrayList<>();

    volatile long identifier = 1;
    volatile int keyId = 1;
    volatile int keyIdKnownToAgent;
    volatile long intervalMillis = 20;
    volatile @Nullable String refusal;

    /** Plays the loss of a reply: the call that first reports an end fails, and its retry gets a replay, unread. */
    volatile boolean loseReplyToNextEnd;

    private final Queue<Consumer<NodeHeartbeatResponse>> orders = new ConcurrentLinkedQueue<>();
    private Server server;
    private boolean knowsNode;
    private boolean replayNext;

    ScriptedManager() {
        server = listen(0);
    }

    private Server listen(int port) {
        Configuration hadoop = new Configuration(false);
        Server started = YarnRPC.create(hadoop)
                .getServer(ResourceTracker.class, this, new InetSocketAddress("127.0.0.1", port), hadoop, null, 1);
        started.start();
        return started;
    }

    int port() {
        return server.getPort();
    }

    /** After {@link #close}, comes back on the same port as a new run, with new keys and no memory of the node. */
    synchronized void restart() {
        identifier++;
        keyId += 100;
        knowsNode = false;
        server = listen(port());
    }

    /** Adds something to the next heartbeat's reply. */
    void order(Consumer<NodeHeartbeatResponse> order) {
        orders.add(order);
    }

    synchronized boolean hasSentEveryOrder() {
        return orders.isEmpty();
    }

    NodeStatus lastHeartbeat() {
        return heartbeats.get(heartbeats.size() - 1);
    }

    static byte[] sign(TokenIdentifier token, int keyId) {
        return SecretManager.createPassword(token.getBytes(), new SecretKeySpec(secret(keyId), "HmacSHA1"));
    }

    static byte[] secret(int keyId) {
        return ByteBuffer.allocate(8).putLong(keyId * 0x9E3779B97F4A7C15L).array();
    }

    SigningKey signingKey() {
        return new SigningKey("HmacSHA1", keyId, ByteString.copyFrom(secret(keyId)));
    }

    private MasterKey key() {
        MasterKey key = Records.newRecord(MasterKey.class);
        key.setKeyId(keyId);
        key.setBytes(ByteBuffer.wrap(secret(key.getKeyId())));
        return key;
    }

    @Override
    public synchronized RegisterNodeManagerResponse registerNodeManager(RegisterNodeManagerRequest request) {
        RegisterNodeManagerResponse reply = Records.newRecord(RegisterNodeManagerResponse.class);
        reply.setNodeAction(refusal == null ? NodeAction.NORMAL : NodeAction.SHUTDOWN);
        reply.setDiagnosticsMessage(refusal);
        reply.setRMIdentifier(identifier);
        reply.setContainerTokenMasterKey(key());
        reply.setNMTokenMasterKey(key());
        knowsNode = true;
        registrations.add(request);
        return reply;
    }

    @Override
    public synchronized NodeHeartbeatResponse nodeHeartbeat(NodeHeartbeatRequest request) throws IOException {
        NodeHeartbeatResponse reply = Records.newRecord(NodeHeartbeatResponse.class);
        reply.setNodeAction(knowsNode ? NodeAction.NORMAL : NodeAction.RESYNC);
        reply.setResponseId(request.getNodeStatus().getResponseId() + 1);
        reply.setNextHeartBeatInterval(intervalMillis);
        if (!knowsNode || replayNext) {
            replayNext = false;
            return reply;
        }
        List<ContainerStatus> ended = new ArrayList<>(request.getNodeStatus().getContainersStatuses());
        ended.removeIf(status -> status.getState() != ContainerState.COMPLETE);
        if (loseReplyToNextEnd && !ended.isEmpty()) {
            loseReplyToNextEnd = false;
            replayNext = true;
            throw new IOException("the reply was lost");
        }
        completions.addAll(ended);
        uploads.addAll(request.getLogAggregationReportsForApps());
        keyIdKnownToAgent = request.getLastKnownNMTokenMasterKey().getKeyId();
        if (keyIdKnownToAgent != keyId) {
            reply.setContainerTokenMasterKey(key());
            reply.setNMTokenMasterKey(key());
        }
        for (Consumer<NodeHeartbeatResponse> order = orders.poll(); order != null; order = orders.poll()) {
            order.accept(reply);
        }
        heartbeats.add(request.getNodeStatus());
        return reply;
    }

    @Override
    public UnRegisterNodeManagerResponse unRegisterNodeManager(UnRegisterNodeManagerRequest request) {
        departures.add(request.getNodeId());
        return UnRegisterNodeManagerResponse.newInstance();
    }

    @Override
    public void close() {
        server.stop();
    }
}
