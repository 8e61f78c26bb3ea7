package dev.heddle.router.rpc;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.routing.Wish;
import dev.heddle.router.homes.Routing;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.logs.PassProtocol;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Managers;
import dev.heddle.yarn.rpc.OneCall;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.shell.ShellProtocol;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import dev.heddle.yarn.wire.Submissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.security.proto.SecurityProtos.GetDelegationTokenRequestProto;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.RpcController;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.ApplicationClientProtocol.ApplicationClientProtocolService;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnProtos.YarnApplicationStateProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FailApplicationAttemptRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationReportResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainerReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainersRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNewApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.KillApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.MoveApplicationAcrossQueuesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SignalContainerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SubmitApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SubmitApplicationResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationPriorityRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationTimeoutsRequestProto;
import org.jspecify.annotations.Nullable;

/** The client calls about one application. Each goes to its home in the caller's name, and the home decides what the caller may do. */
public final class ApplicationCalls {
    /** One call of the client protocol. */
    private interface Method<Q, A> {
        A call(ApplicationClientProtocolPB manager, @Nullable RpcController unused, Q request) throws ServiceException;
    }

    private static final String ACCESS_LIST = "security.applicationclient.protocol.acl";
    private static final Set<YarnApplicationStateProto> ENDED = Set.of(
            YarnApplicationStateProto.FINISHED, YarnApplicationStateProto.FAILED, YarnApplicationStateProto.KILLED);

    private final Routing routing;

    public ApplicationCalls(Routing routing) {
        this.routing = routing;
    }

    /** All that the clients' port serves. */
    public List<Port.Protocol> protocols(Listings listings, Endpoint.Guard guard) {
        Endpoint clients = new Endpoint(ApplicationClientProtocolService.newReflectiveBlockingService(null), guard)
                .later(GetNewApplicationRequestProto.class, request -> Retries.briefly(routing.newApplication()))
                .later(SubmitApplicationRequestProto.class, this::submit)
                .later(GetApplicationReportRequestProto.class, this::report)
                .later(GetDelegationTokenRequestProto.class, request -> {
                    throw new YarnException(
                            "The router gives no delegation tokens. Use a Kerberos ticket here, or ask one cluster for its token and submit to that cluster.");
                });
        forward(
                clients,
                KillApplicationRequestProto.class,
                KillApplicationRequestProto::getApplicationId,
                ApplicationClientProtocolPB::forceKillApplication);
        forward(
                clients,
                FailApplicationAttemptRequestProto.class,
                request -> request.getApplicationAttemptId().getApplicationId(),
                ApplicationClientProtocolPB::failApplicationAttempt);
        forward(
                clients,
                MoveApplicationAcrossQueuesRequestProto.class,
                MoveApplicationAcrossQueuesRequestProto::getApplicationId,
                ApplicationClientProtocolPB::moveApplicationAcrossQueues);
        forward(
                clients,
                UpdateApplicationPriorityRequestProto.class,
                UpdateApplicationPriorityRequestProto::getApplicationId,
                ApplicationClientProtocolPB::updateApplicationPriority);
        forward(
                clients,
                UpdateApplicationTimeoutsRequestProto.class,
                UpdateApplicationTimeoutsRequestProto::getApplicationId,
                ApplicationClientProtocolPB::updateApplicationTimeouts);
        forward(
                clients,
                SignalContainerRequestProto.class,
                request -> request.getContainerId().getAppAttemptId().getApplicationId(),
                ApplicationClientProtocolPB::signalToContainer);
        forward(
                clients,
                GetApplicationAttemptReportRequestProto.class,
                request -> request.getApplicationAttemptId().getApplicationId(),
                ApplicationClientProtocolPB::getApplicationAttemptReport);
        forward(
                clients,
                GetApplicationAttemptsRequestProto.class,
                GetApplicationAttemptsRequestProto::getApplicationId,
                ApplicationClientProtocolPB::getApplicationAttempts);
        forward(
                clients,
                GetContainerReportRequestProto.class,
                request -> request.getContainerId().getAppAttemptId().getApplicationId(),
                ApplicationClientProtocolPB::getContainerReport);
        forward(
                clients,
                GetContainersRequestProto.class,
                request -> request.getApplicationAttemptId().getApplicationId(),
                ApplicationClientProtocolPB::getContainers);
        listings.addTo(clients);
        return List.of(
                new Port.Protocol(ApplicationClientProtocolPB.class, ACCESS_LIST, clients),
                new Port.Protocol(
                        PassProtocol.class,
                        ACCESS_LIST,
                        new Endpoint(new OneCall("Pass", "pass"), guard)
                                .later(
                                        BytesValue.class,
                                        id -> forward(
                                                PassProtocol.class,
                                                ApplicationKey.parse(
                                                        id.getValue().toStringUtf8()),
                                                manager -> manager.pass(null, id)))),
                new Port.Protocol(
                        ShellProtocol.class,
                        ACCESS_LIST,
                        new Endpoint(new OneCall("Shell", "open"), guard)
                                .later(
                                        BytesValue.class,
                                        id -> forward(
                                                ShellProtocol.class,
                                                ContainerKey.parse(id.getValue().toStringUtf8())
                                                        .map(ContainerKey::application),
                                                manager -> manager.open(null, id)))));
    }

    private CompletableFuture<SubmitApplicationResponseProto> submit(SubmitApplicationRequestProto request) {
        ApplicationSubmissionContextProto context = request.getApplicationSubmissionContext();
        Limits.atMost(Submissions.MAX_BYTES, context.getSerializedSize(), "bytes in a submission");
        String user = Callers.user();
        Optional<ResourceRequestProto> master = context.getAmContainerResourceRequestList().stream()
                .filter(ask -> ask.getResourceName().equals("*"))
                .findFirst();
        ResourceProto size = master.map(ResourceRequestProto::getCapability).orElse(context.getResource());
        Wish wish = new Wish(
                user,
                context.getQueue().strip(),
                StringUtils.defaultIfBlank(
                                context.getNodeLabelExpression(),
                                master.map(ResourceRequestProto::getNodeLabelExpression)
                                        .orElse(""))
                        .strip(),
                context.getApplicationTagsList(),
                Resources.ofMibAndCores(
                        Math.max(0, Math.min(size.getMemory(), Integer.MAX_VALUE)),
                        Math.max(0, size.getVirtualCores())));
        return Retries.briefly(routing.place(Ids.application(context.getApplicationId()), wish))
                .thenCompose(place ->
                        Retries.always(place.member().call(user, manager -> manager.submitApplication(null, request))));
    }

    /** The diagnostics are the one field that the {@code yarn} command prints. Those of an ended application stay as its engine wrote them. */
    private CompletableFuture<GetApplicationReportResponseProto> report(GetApplicationReportRequestProto request) {
        String user = Callers.user();
        return Retries.briefly(routing.homeOf(Ids.application(request.getApplicationId())))
                .thenCompose(place -> Retries.always(place.member().call(user, manager -> {
                    GetApplicationReportResponseProto.Builder reply =
                            manager.getApplicationReport(null, request).toBuilder();
                    ApplicationReportProto.Builder report = reply.getApplicationReportBuilder()
                            .setRmClusterId(place.home().cluster());
                    if (!ENDED.contains(report.getYarnApplicationState())) {
                        report.setDiagnostics("On cluster %s: %s. %s"
                                .formatted(place.home().cluster(), place.home().reason(), report.getDiagnostics())
                                .strip());
                    }
                    return reply.build();
                })));
    }

    private <Q extends Message, A extends Message> void forward(
            Endpoint endpoint, Class<Q> type, Function<Q, ApplicationIdProto> idOf, Method<Q, A> method) {
        endpoint.later(type, request -> {
            String user = Callers.user();
            return Retries.briefly(routing.homeOf(Ids.application(idOf.apply(request)))
                    .thenCompose(place -> place.member().call(user, manager -> method.call(manager, null, request))));
        });
    }

    private <P> CompletableFuture<BytesValue> forward(
            Class<P> protocol, Optional<ApplicationKey> id, Managers.Call<P, BytesValue> call) throws YarnException {
        String user = Callers.user();
        return Retries.briefly(routing.homeOf(id.orElseThrow(
                        () -> new YarnException("This is not an id. Copy one from heddle apps or heddle app.")))
                .thenCompose(place -> place.member().call(protocol, user, call)));
    }
}
