package dev.heddle.manager.operators;

import dev.heddle.cluster.model.NodeState;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.nodes.Drains;
import dev.heddle.manager.nodes.HostLists;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.security.Identities;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hadoop.ipc.StandbyException;
import org.apache.hadoop.yarn.proto.ResourceManagerAdministrationProtocol.ResourceManagerAdministrationProtocolService;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.AddToClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.CheckForDecommissioningNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.CheckForDecommissioningNodesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.DecommissionTypeProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.GetGroupsForUserRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.GetGroupsForUserResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.NodesToAttributesMappingRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshAdminAclsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshAdminAclsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshClusterMaxPriorityRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshClusterMaxPriorityResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshNodesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshQueuesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshQueuesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshServiceAclsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshServiceAclsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshSuperUserGroupsConfigurationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshSuperUserGroupsConfigurationResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshUserToGroupsMappingsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshUserToGroupsMappingsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RemoveFromClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.ReplaceLabelsOnNodeRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.UpdateNodeResourceRequestProto;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB;

/** The protocol that {@code yarn rmadmin} speaks. Its handler threads read the site's files again, as each call needs. */
public final class AdminService {
    private final Supplier<Optional<Active>> active;
    private final Gatekeeper gatekeeper;
    private final Path folder;

    public AdminService(Supplier<Optional<Active>> active, Gatekeeper gatekeeper, Path folder) {
        this.active = active;
        this.gatekeeper = gatekeeper;
        this.folder = folder;
    }

    public Port.Protocol protocol(Endpoint.Guard guard) {
        Endpoint endpoint = new Endpoint(
                ResourceManagerAdministrationProtocolService.newReflectiveBlockingService(null),
                (request, handler) -> guard.admit(request, admitted -> {
                    active();
                    return handler.answer(admitted);
                }));
        endpoint.now(RefreshQueuesRequestProto.class, request -> {
                    active().queues().refresh();
                    return RefreshQueuesResponseProto.getDefaultInstance();
                })
                .now(RefreshClusterMaxPriorityRequestProto.class, request -> {
                    active().queues().refresh();
                    return RefreshClusterMaxPriorityResponseProto.getDefaultInstance();
                })
                .later(RefreshNodesRequestProto.class, this::refreshNodes)
                .now(CheckForDecommissioningNodesRequestProto.class, request -> draining());
        addAccessTo(endpoint);
        endpoint.later(AddToClusterNodeLabelsRequestProto.class, request -> edits().addLabels(request))
                .later(RemoveFromClusterNodeLabelsRequestProto.class, request -> edits().removeLabels(request))
                .later(ReplaceLabelsOnNodeRequestProto.class, request -> edits().replaceLabels(request))
                .later(NodesToAttributesMappingRequestProto.class, request -> edits().mapAttributes(request))
                .later(UpdateNodeResourceRequestProto.class, request -> edits().resize(request));
        return new Port.Protocol(
                ResourceManagerAdministrationProtocolPB.class,
                "security.resourcemanager-administration.protocol.acl",
                endpoint);
    }

    private void addAccessTo(Endpoint endpoint) {
        endpoint.now(RefreshAdminAclsRequestProto.class, request -> {
                    gatekeeper.refreshAdministrators(Settings.load(folder));
                    return RefreshAdminAclsResponseProto.getDefaultInstance();
                })
                .now(RefreshUserToGroupsMappingsRequestProto.class, request -> {
                    Settings site = Settings.load(folder);
                    Identities.refreshNames(site);
                    gatekeeper.refreshGroups(site);
                    return RefreshUserToGroupsMappingsResponseProto.getDefaultInstance();
                })
                .now(RefreshSuperUserGroupsConfigurationRequestProto.class, request -> {
                    Identities.refreshProxyUsers(Settings.load(folder));
                    return RefreshSuperUserGroupsConfigurationResponseProto.getDefaultInstance();
                })
                .now(RefreshServiceAclsRequestProto.class, request -> {
                    active().protocolAccess().accept(Settings.load(folder));
                    return RefreshServiceAclsResponseProto.getDefaultInstance();
                })
                .now(
                        GetGroupsForUserRequestProto.class,
                        request -> GetGroupsForUserResponseProto.newBuilder()
                                .addAllGroups(gatekeeper.groupsOf(
                                        Limits.whole(request.getUser(), Limits.NAME_CHARS, "user name")))
                                .build());
    }

    private CompletableFuture<RefreshNodesResponseProto> refreshNodes(RefreshNodesRequestProto request)
            throws StandbyException {
        Drains drains = active().drains();
        HostLists lists = HostLists.read(Settings.load(folder));
        Duration timeout =
                request.hasDecommissionTimeout() ? Duration.ofSeconds(request.getDecommissionTimeout()) : null;
        CompletableFuture<?> stored = request.getDecommissionType() == DecommissionTypeProto.GRACEFUL
                ? drains.replaceListsGracefully(lists, timeout)
                : drains.replaceLists(lists);
        return stored.thenApply(done -> RefreshNodesResponseProto.getDefaultInstance());
    }

    private CheckForDecommissioningNodesResponseProto draining() throws StandbyException {
        return CheckForDecommissioningNodesResponseProto.newBuilder()
                .addAllDecommissioningNodes(active().published()
                        .liveNodes()
                        .filter(node -> node.state() == NodeState.DRAINING)
                        .map(node -> Ids.onWire(node.address().id()))
                        .toList())
                .build();
    }

    private NodeEdits edits() throws StandbyException {
        return new NodeEdits(active());
    }

    /** On this class, the command turns to the other manager. */
    private Active active() throws StandbyException {
        return active.get().orElseThrow(() -> new StandbyException("This manager is on standby. Ask the active one."));
    }
}
