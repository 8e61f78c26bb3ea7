package dev.heddle.manager;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;

/** A node of 8 GB that speaks the tracker protocol when the test tells it to, and runs nothing. */
final class FakeNode {
    final NodeId id;
    final Map<ContainerId, Container> running = new LinkedHashMap<>();
    String illness = "";
    String remark = "";
    MasterKey containerKey;
    MasterKey nodeKey;
    int responseId;

    private ResourceTracker tracker;

    FakeNode(String host) {
        id = NodeId.newInstance(host, 1);
    }

    RegisterNodeManagerResponse register(Site site) throws IOException, YarnException {
        tracker = site.connect(
                ResourceTracker.class, "resource-tracker.address", UserGroupInformation.createRemoteUser("agent"));
        List<NMContainerStatus> statuses = running.values().stream()
                .map(container -> NMContainerStatus.newInstance(
                        container.getId(),
                        0,
                        ContainerState.RUNNING,
                        container.getResource(),
                        "",
                        -1000,
                        container.getPriority(),
                        0))
                .toList();
        RegisterNodeManagerResponse reply = tracker.registerNodeManager(RegisterNodeManagerRequest.newInstance(
                id, 2, Resource.newInstance(8192, 8), "3.5.0", statuses, List.of()));
        containerKey = reply.getContainerTokenMasterKey();
        nodeKey = reply.getNMTokenMasterKey();
        responseId = 0;
        return reply;
    }

    void run(List<Container> containers) throws IOException, YarnException {
        containers.forEach(container -> running.put(container.getId(), container));
        heartbeat();
    }

    NodeHeartbeatResponse heartbeat(ContainerStatus... ended) throws IOException, YarnException {
        List<ContainerStatus> statuses = new ArrayList<>(List.of(ended));
        statuses.forEach(status -> running.remove(status.getContainerId()));
        running.keySet()
                .forEach(container ->
                        statuses.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", -1000)));
        NodeStatus status = NodeStatus.newInstance(
                id,
                responseId,
                statuses,
                List.of(),
                NodeHealthStatus.newInstance(illness.isEmpty(), illness + remark, 0),
                null,
                null,
                null);
        NodeHeartbeatResponse reply =
                tracker.nodeHeartbeat(NodeHeartbeatRequest.newInstance(status, containerKey, nodeKey, null));
        responseId = reply.getResponseId();
        containerKey = Objects.requireNonNullElse(reply.getContainerTokenMasterKey(), containerKey);
        nodeKey = Objects.requireNonNullElse(reply.getNMTokenMasterKey(), nodeKey);
        return reply;
    }
}
