package dev.heddle.manager.nodes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.tokens.JobTokens;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.token.AgentTokens;
import dev.heddle.yarn.token.SigningKey;
import dev.heddle.yarn.wire.Attributes;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.HeartbeatParser;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import dev.heddle.yarn.wire.Listing;
import dev.heddle.yarn.wire.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.yarn.proto.ResourceTracker.ResourceTrackerService;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStateProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeActionProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NMContainerStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeAttributesProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeHeartbeatRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeHeartbeatResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeLabelsProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.RegisterNodeManagerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.RegisterNodeManagerResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.UnRegisterNodeManagerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.UnRegisterNodeManagerResponseProto;
import org.apache.hadoop.yarn.server.api.ResourceTrackerPB;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The protocol that agents speak. A heartbeat is answered on its handler thread, and never waits for the writer. */
public final class TrackerService {
    private static final Logger LOG = LoggerFactory.getLogger(TrackerService.class);
    private static final int MAX_CONTAINERS = 100_000;
    private static final int MAX_PORT = 65_535;
    private static final int PROMPT_MILLIS = 50;

    private final Writer writer;
    private final Published published;
    private final NodeSessions sessions;
    private final Drains drains;
    private final Racks racks;
    private final Pace pace;
    private final AgentTokens tokens;
    private final JobTokens jobTokens;
    private final Sizes sizes;

    public TrackerService(
            Writer writer,
            Published published,
            NodeSessions sessions,
            Drains drains,
            Racks racks,
            Pace pace,
            AgentTokens tokens,
            JobTokens jobTokens,
            Sizes sizes) {
        this.writer = writer;
        this.published = published;
        this.sessions = sessions;
        this.drains = drains;
        this.racks = racks;
        this.pace = pace;
        this.tokens = tokens;
        this.jobTokens = jobTokens;
        this.sizes = sizes;
    }

    public Port.Protocol protocol(Endpoint.Guard guard) {
        return new Port.Protocol(
                ResourceTrackerPB.class,
                "security.resourcetracker.protocol.acl",
                new Endpoint(
                                ResourceTrackerService.newReflectiveBlockingService(null),
                                guard,
                                Map.of(NodeHeartbeatRequestProto.class, new HeartbeatParser()))
                        .later(RegisterNodeManagerRequestProto.class, this::register)
                        .now(NodeHeartbeatRequestProto.class, this::heartbeat)
                        .later(UnRegisterNodeManagerRequestProto.class, this::unregister));
    }

    private CompletableFuture<RegisterNodeManagerResponseProto> register(RegisterNodeManagerRequestProto request) {
        NodeKey node = Ids.node(request.getNodeId());
        Command.RegisterNode registration;
        try {
            registration = registration(node, request);
        } catch (RefusedException e) {
            return completedFuture(turnAway(node, e));
        }
        return writer.submit(Lane.NODES, core -> {
                    NodeSession session = sessions.register(core, registration);
                    if (sessions.of(node).isEmpty()) {
                        throw new RefusedException(
                                RefusedException.Code.DENIED,
                                "%s has been drained. To let it back in, run heddle drain --cancel %s, or mend the host files and run yarn rmadmin -refreshNodes."
                                        .formatted(node, node));
                    }
                    session.takeHealth(request.getNodeStatus(), core::apply);
                    return session;
                })
                .thenApply(session -> welcome(registration))
                .exceptionallyCompose(failure -> Refusals.unwrap(failure) instanceof RefusedException e
                        ? completedFuture(turnAway(node, e))
                        : CompletableFuture.failedFuture(failure));
    }

    private Command.RegisterNode registration(NodeKey node, RegisterNodeManagerRequestProto request) {
        if (Limits.whole(node.host(), Limits.NAME_CHARS, "host name").isBlank()
                || node.port() < 1
                || node.port() > MAX_PORT) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT,
                    "A node needs a host and a port from 1 to %d. Check yarn.nodemanager.address.".formatted(MAX_PORT));
        }
        if (!drains.admit(node.host())) {
            throw new RefusedException(
                    RefusedException.Code.DENIED,
                    "The manager's include or exclude file keeps %s out. Change the file, and run yarn rmadmin -refreshNodes."
                            .formatted(node.host()));
        }
        Limits.atMost(
                MAX_CONTAINERS,
                request.getContainerStatusesCount() + request.getRunningApplicationsCount(),
                "containers and applications on one node");
        NodeAddress address = new NodeAddress(node, request.getHttpPort(), racks.of(node.host()));
        List<ContainerInfo> running = new ArrayList<>();
        List<Exit> exited = new ArrayList<>();
        for (NMContainerStatusProto status : request.getContainerStatusesList()) {
            if (status.getContainerState() == ContainerStateProto.C_COMPLETE) {
                exited.add(Containers.exit(status));
            } else {
                running.add(Containers.reported(status, address, sizes));
            }
        }
        return new Command.RegisterNode(
                address,
                sizes.reported(request.getResource()),
                Limits.abridged(request.getNmVersion(), Limits.NAME_CHARS),
                request.hasNodeLabels() ? partition(request.getNodeLabels()) : null,
                attributes(request.getNodeAttributes()),
                running,
                exited,
                request.getRunningApplicationsList().stream()
                        .map(Ids::application)
                        .toList());
    }

    private static @Nullable String partition(NodeLabelsProto labels) {
        Limits.atMost(1, labels.getNodeLabelsCount(), "labels on one node");
        return labels.getNodeLabelsCount() == 0
                ? null
                : Limits.whole(labels.getNodeLabels(0).getName(), Limits.NAME_CHARS, "node label");
    }

    private static Map<String, String> attributes(NodeAttributesProto attributes) {
        return Attributes.read(attributes.getNodeAttributesList(), Attributes.AGENTS);
    }

    private RegisterNodeManagerResponseProto welcome(Command.RegisterNode registration) {
        return RegisterNodeManagerResponseProto.newBuilder()
                .setNodeAction(NodeActionProto.NORMAL)
                .setContainerTokenMasterKey(tokens.containerKey().current().onWire())
                .setNmTokenMasterKey(tokens.nodeKey().current().onWire())
                .setRmIdentifier(tokens.clusterTimestamp())
                .setRmVersion(YarnVersionInfo.getVersion())
                .setAreNodeLabelsAcceptedByRM(isDefined(registration.partition()))
                .setAreNodeAttributesAcceptedByRM(true)
                .build();
    }

    private boolean isDefined(@Nullable String partition) {
        return partition == null || published.nodeSettings().partitions().containsKey(partition);
    }

    private static RegisterNodeManagerResponseProto turnAway(NodeKey node, RefusedException refusal) {
        LOG.warn("Refused the node {}: {}", Problem.quote(node.toString()), refusal.getMessage());
        return RegisterNodeManagerResponseProto.newBuilder()
                .setNodeAction(NodeActionProto.SHUTDOWN)
                .setDiagnosticsMessage(refusal.getMessage())
                .build();
    }

    private NodeHeartbeatResponseProto heartbeat(NodeHeartbeatRequestProto request) throws IOException {
        NodeStatusProto status = request.getNodeStatus();
        NodeKey node = Ids.node(status.getNodeId());
        NodeSession session = sessions.of(node).orElse(null);
        if (session == null) {
            NodeStatus known = published.nodes().get(node.toString());
            return known != null && known.state() == NodeState.DECOMMISSIONED
                    ? order(NodeActionProto.SHUTDOWN, "An operator has taken this node out of the cluster.")
                    : order(NodeActionProto.RESYNC, "This manager has no registration of the node.");
        }
        Listing listing = Listing.read(status, MAX_CONTAINERS);
        request.getLogAggregationReportsForAppsList()
                .forEach(report -> published.uploads().report(node, report));
        status.getKeepAliveApplicationsList().forEach(id -> jobTokens.keepAlive(Ids.application(id)));
        String complaint = "";
        try {
            if (describesItselfAnew(request, session.registration())) {
                return order(NodeActionProto.RESYNC, "The node's label or attributes have changed.");
            }
        } catch (RefusedException e) {
            complaint = String.valueOf(e.getMessage());
        }
        String diagnostics = complaint;
        NodeHeartbeatResponseProto reply =
                session.heartbeat(status, listing, news -> writer.tell(Lane.NODES, news), builder -> {
                    complete(builder, request, diagnostics);
                    addFreshTokens(builder, request.getTokenSequenceNo(), session);
                });
        return reply != null ? reply : order(NodeActionProto.RESYNC, "The heartbeat is out of sequence.");
    }

    /** This is rare, so the node is simply asked to register again, which keeps its containers. */
    private static boolean describesItselfAnew(NodeHeartbeatRequestProto request, Command.RegisterNode registration) {
        return (request.hasNodeLabels()
                        && !Objects.equals(partition(request.getNodeLabels()), registration.partition()))
                || (request.hasNodeAttributes()
                        && !attributes(request.getNodeAttributes()).equals(registration.attributes()));
    }

    private void complete(
            NodeHeartbeatResponseProto.Builder reply, NodeHeartbeatRequestProto request, String complaint) {
        reply.setNodeAction(NodeActionProto.NORMAL).setNextHeartBeatInterval(pace.intervalMillis());
        SigningKey containerKey = tokens.containerKey().newest();
        if (request.getLastKnownContainerTokenMasterKey().getKeyId() != containerKey.id()) {
            reply.setContainerTokenMasterKey(containerKey.onWire());
        }
        SigningKey nodeKey = tokens.nodeKey().newest();
        if (request.getLastKnownNmTokenMasterKey().getKeyId() != nodeKey.id()) {
            reply.setNmTokenMasterKey(nodeKey.onWire());
        }
        if (!complaint.isEmpty()) {
            reply.setDiagnosticsMessage(complaint);
        } else if (request.hasNodeLabels() || request.hasNodeAttributes()) {
            reply.setAreNodeLabelsAcceptedByRM(isDefined(partition(request.getNodeLabels())))
                    .setAreNodeAttributesAcceptedByRM(true);
        }
    }

    /** An agent for whose receipt a launch waits is called back at once. */
    private void addFreshTokens(NodeHeartbeatResponseProto.Builder reply, long held, NodeSession session) {
        long version = jobTokens.fresh().version();
        if (version == 0) {
            return;
        }
        boolean awaited = session.takeTokenVersion(held <= version ? held : 0);
        reply.setTokenSequenceNo(version);
        if (held != version) {
            reply.addAllSystemCredentialsForApps(jobTokens.fresh().all());
            if (awaited) {
                reply.setNextHeartBeatInterval(PROMPT_MILLIS);
            }
        }
    }

    private static NodeHeartbeatResponseProto order(NodeActionProto action, String why) {
        return NodeHeartbeatResponseProto.newBuilder()
                .setNodeAction(action)
                .setDiagnosticsMessage(why)
                .build();
    }

    private CompletableFuture<UnRegisterNodeManagerResponseProto> unregister(
            UnRegisterNodeManagerRequestProto request) {
        NodeKey node = Ids.node(request.getNodeId());
        return writer.submit(Lane.NODES, core -> {
            if (sessions.of(node).isPresent()) {
                core.apply(new Command.UnregisterNode(node));
            }
            return UnRegisterNodeManagerResponseProto.getDefaultInstance();
        });
    }
}
