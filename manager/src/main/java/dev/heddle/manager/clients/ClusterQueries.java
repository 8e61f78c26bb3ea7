package dev.heddle.manager.clients;

import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.published.QueueTree;
import dev.heddle.manager.published.ReturningNodes;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.wire.NodeReports;
import dev.heddle.yarn.wire.QueueReports;
import dev.heddle.yarn.wire.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueACLProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueUserACLInfoProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetAllResourceTypeInfoRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetAllResourceTypeInfoResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterMetricsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterMetricsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetQueueInfoRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetQueueInfoResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetQueueUserAclsInfoRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetQueueUserAclsInfoResponseProto;
import org.jspecify.annotations.Nullable;

/** The client calls that read nodes, labels, attributes and queues. None reaches the writer. */
public final class ClusterQueries {
    private final Published published;
    private final ReturningNodes returning;
    private final Gatekeeper gatekeeper;
    private final ApplicationQueries applications;
    private final Sizes sizes;

    public ClusterQueries(
            Published published,
            ReturningNodes returning,
            Gatekeeper gatekeeper,
            ApplicationQueries applications,
            Sizes sizes) {
        this.published = published;
        this.returning = returning;
        this.gatekeeper = gatekeeper;
        this.applications = applications;
        this.sizes = sizes;
    }

    void addTo(Endpoint endpoint) {
        endpoint.now(
                        GetClusterMetricsRequestProto.class,
                        request -> GetClusterMetricsResponseProto.newBuilder()
                                .setClusterMetrics(
                                        NodeReports.metrics(published.nodes().values()))
                                .build())
                .now(
                        GetAllResourceTypeInfoRequestProto.class,
                        request -> GetAllResourceTypeInfoResponseProto.newBuilder()
                                .addAllResourceTypeInfo(sizes.typesOnWire())
                                .build())
                .later(GetClusterNodesRequestProto.class, request -> returning.whenBack(() -> nodes(request)))
                .now(GetQueueInfoRequestProto.class, this::queue)
                .now(GetQueueUserAclsInfoRequestProto.class, request -> rights());
        new LabelQueries(published).addTo(endpoint);
    }

    private GetClusterNodesResponseProto nodes(GetClusterNodesRequestProto request) {
        Set<NodeStateProto> states = Set.copyOf(request.getNodeStatesList());
        GetClusterNodesResponseProto.Builder reply = GetClusterNodesResponseProto.newBuilder();
        published.nodes().values().stream()
                .filter(node -> states.isEmpty() || states.contains(NodeReports.state(node.state())))
                .forEach(node -> reply.addNodeReports(NodeReports.report(node, sizes)));
        return reply.build();
    }

    /** An unknown queue is no error: clients expect a reply with no queue in it. */
    private GetQueueInfoResponseProto queue(GetQueueInfoRequestProto request) {
        QueueTree queues = published.queues();
        QueueStatus queue = queues.named(request.getQueueName()).orElse(null);
        if (queue == null) {
            return GetQueueInfoResponseProto.getDefaultInstance();
        }
        Map<String, List<ApplicationStatus>> byQueue = new HashMap<>();
        published
                .applications()
                .forEach(status -> queues.lineage(status.stored().queue())
                        .forEach(each -> byQueue.computeIfAbsent(each.path(), path -> new ArrayList<>())
                                .add(status)));
        int depth = !request.getIncludeChildQueues() ? 0 : request.getRecursive() ? Integer.MAX_VALUE : 1;
        QueueInfoProto.Builder report =
                report(queue, queues.parentOf(queue.path()).orElse(null), byQueue, depth);
        if (request.getIncludeApplications()) {
            Caller caller = gatekeeper.caller();
            byQueue.getOrDefault(queue.path(), List.of()).stream()
                    .filter(status -> !status.state().ended())
                    .map(published::entry)
                    .filter(application -> Gatekeeper.mayView(caller, application, queues))
                    .forEach(application -> report.addApplications(applications.report(application, caller)));
        }
        return GetQueueInfoResponseProto.newBuilder().setQueueInfo(report).build();
    }

    private QueueInfoProto.Builder report(
            QueueStatus queue, @Nullable QueueStatus parent, Map<String, List<ApplicationStatus>> byQueue, int depth) {
        QueueInfoProto.Builder report =
                QueueReports.report(queue, parent, byQueue.getOrDefault(queue.path(), List.of()), sizes);
        if (depth > 0) {
            queue.children().forEach(child -> report.addChildQueues(report(child, queue, byQueue, depth - 1)));
        }
        return report;
    }

    private GetQueueUserAclsInfoResponseProto rights() {
        Caller caller = gatekeeper.caller();
        QueueTree queues = published.queues();
        GetQueueUserAclsInfoResponseProto.Builder reply = GetQueueUserAclsInfoResponseProto.newBuilder();
        queues.root().flattened().map(QueueStatus::path).forEach(path -> {
            QueueUserACLInfoProto.Builder rights =
                    reply.addQueueUserAclsBuilder().setQueueName(path);
            if (Gatekeeper.maySubmit(caller, path, queues)) {
                rights.addUserAcls(QueueACLProto.QACL_SUBMIT_APPLICATIONS);
            }
            if (Gatekeeper.mayAdminister(caller, path, queues)) {
                rights.addUserAcls(QueueACLProto.QACL_ADMINISTER_QUEUE);
            }
        });
        return reply.build();
    }
}
