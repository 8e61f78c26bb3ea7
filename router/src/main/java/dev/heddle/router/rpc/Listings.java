package dev.heddle.router.rpc;

import dev.heddle.cluster.loan.StandIn;
import dev.heddle.router.config.RouterConfig;
import dev.heddle.router.members.Absent;
import dev.heddle.router.members.Member;
import dev.heddle.router.members.Members;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Managers;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetAllResourceTypeInfoRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetAttributesToNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterMetricsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterMetricsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodeAttributesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetLabelsToNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNodesToAttributesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNodesToLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetQueueInfoRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetQueueUserAclsInfoRequestProto;

/** The client calls that ask every member, and give one answer. */
public final class Listings {
    private final Members members;
    private final boolean givesPartialAnswers;

    public Listings(Members members, boolean givesPartialAnswers) {
        this.members = members;
        this.givesPartialAnswers = givesPartialAnswers;
    }

    void addTo(Endpoint endpoint) {
        endpoint.later(
                        GetApplicationsRequestProto.class,
                        request -> ask(manager -> manager.getApplications(null, request))
                                .thenApply(answers -> applications(answers, request)))
                .later(
                        GetClusterMetricsRequestProto.class,
                        request -> ask(manager ->
                                        manager.getClusterMetrics(null, request).getClusterMetrics())
                                .thenApply(answers -> GetClusterMetricsResponseProto.newBuilder()
                                        .setClusterMetrics(Merging.sum(answers.values()))
                                        .build()))
                .later(
                        GetQueueInfoRequestProto.class,
                        request -> ask(manager -> manager.getQueueInfo(null, request))
                                .thenApply(Merging::queues))
                .later(
                        GetClusterNodesRequestProto.class,
                        request -> united(manager -> manager.getClusterNodes(null, request)))
                .later(
                        GetQueueUserAclsInfoRequestProto.class,
                        request -> united(manager -> manager.getQueueUserAcls(null, request)))
                .later(
                        GetAllResourceTypeInfoRequestProto.class,
                        request -> united(manager -> manager.getResourceTypeInfo(null, request)))
                .later(
                        GetClusterNodeLabelsRequestProto.class,
                        request -> united(manager -> manager.getClusterNodeLabels(null, request)))
                .later(
                        GetNodesToLabelsRequestProto.class,
                        request -> united(manager -> manager.getNodeToLabels(null, request)))
                .later(
                        GetLabelsToNodesRequestProto.class,
                        request -> united(manager -> manager.getLabelsToNodes(null, request)))
                .later(
                        GetClusterNodeAttributesRequestProto.class,
                        request -> united(manager -> manager.getClusterNodeAttributes(null, request)))
                .later(
                        GetAttributesToNodesRequestProto.class,
                        request -> united(manager -> manager.getAttributesToNodes(null, request)))
                .later(
                        GetNodesToAttributesRequestProto.class,
                        request -> united(manager -> manager.getNodesToAttributes(null, request)));
    }

    private <A extends Message> CompletableFuture<A> united(Managers.Call<ApplicationClientProtocolPB, A> call) {
        return ask(call).thenApply(answers -> Merging.union(answers.values()));
    }

    private static GetApplicationsResponseProto applications(
            Map<Member, GetApplicationsResponseProto> answers, GetApplicationsRequestProto request) {
        return GetApplicationsResponseProto.newBuilder()
                .addAllApplications(answers.entrySet().stream()
                        .flatMap(answer -> answer.getValue().getApplicationsList().stream()
                                .filter(report -> !report.getApplicationType().equals(StandIn.TYPE))
                                .map(report -> report.toBuilder()
                                        .setRmClusterId(answer.getKey().name())
                                        .build()))
                        .sorted(Comparator.comparing(ApplicationReportProto::getStartTime)
                                .reversed())
                        .limit(request.getLimit() > 0 ? request.getLimit() : Long.MAX_VALUE)
                        .toList())
                .build();
    }

    /** There is at least one answer. A member that refuses this caller has nothing to show it, unless all do. */
    private <A> CompletableFuture<Map<Member, A>> ask(Managers.Call<ApplicationClientProtocolPB, A> call) {
        String user = Callers.user();
        return Retries.briefly(members.askAll(member -> member.call(user, call)).thenApply(answers -> {
            if (answers.given().isEmpty() && !answers.refused().isEmpty()) {
                throw new CompletionException(
                        answers.refused().values().iterator().next());
            } else if (answers.given().isEmpty()) {
                throw Absent.of(answers.silent().values(), "No cluster does.");
            } else if (!givesPartialAnswers && answers.missing().isPresent()) {
                throw new Absent(
                        "%s The answer would be partial, which %s forbids."
                                .formatted(answers.missing().get(), RouterConfig.PARTIAL_ANSWERS),
                        false);
            }
            return answers.given();
        }));
    }
}
