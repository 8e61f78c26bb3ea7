package dev.heddle.manager.access;

import dev.heddle.yarn.wire.Ids;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.TransitionToActiveRequestProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.TransitionToStandbyRequestProto;
import org.apache.hadoop.security.proto.SecurityProtos.CancelDelegationTokenRequestProto;
import org.apache.hadoop.security.proto.SecurityProtos.GetDelegationTokenRequestProto;
import org.apache.hadoop.security.proto.SecurityProtos.RenewDelegationTokenRequestProto;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.TextFormat;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.RegisterNodeManagerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.UnRegisterNodeManagerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.AddToClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.NodesToAttributesMappingRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshAdminAclsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshClusterMaxPriorityRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshQueuesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshServiceAclsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshSuperUserGroupsConfigurationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RefreshUserToGroupsMappingsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.RemoveFromClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.ReplaceLabelsOnNodeRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.UpdateNodeResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FailApplicationAttemptRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainerReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainersRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNewApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.KillApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.MoveApplicationAcrossQueuesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SignalContainerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SubmitApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationPriorityRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationTimeoutsRequestProto;

/** Which {@link Action} each RPC call is, and what it is done to. A call that is not here only reads or reports. */
final class Calls {
    /** One call. */
    record Row(Action action, Function<Message, String> subject) {}

    private static final Map<Class<?>, Row> ROWS = new HashMap<>();

    static {
        row(GetNewApplicationRequestProto.class, Action.NEW_ID, request -> "");
        row(
                SubmitApplicationRequestProto.class,
                Action.SUBMIT,
                request -> id(request.getApplicationSubmissionContext().getApplicationId()) + " to "
                        + request.getApplicationSubmissionContext().getQueue());
        row(KillApplicationRequestProto.class, Action.KILL, request -> id(request.getApplicationId()));
        row(
                FailApplicationAttemptRequestProto.class,
                Action.FAIL_ATTEMPT,
                request -> Ids.attempt(request.getApplicationAttemptId()).toString());
        row(
                MoveApplicationAcrossQueuesRequestProto.class,
                Action.MOVE,
                request -> id(request.getApplicationId()) + " to " + request.getTargetQueue());
        row(
                UpdateApplicationPriorityRequestProto.class,
                Action.SET_PRIORITY,
                request -> id(request.getApplicationId()) + " to "
                        + request.getApplicationPriority().getPriority());
        row(
                UpdateApplicationTimeoutsRequestProto.class,
                Action.SET_DEADLINE,
                request -> id(request.getApplicationId()));
        row(
                SignalContainerRequestProto.class,
                Action.SIGNAL,
                request -> Ids.container(request.getContainerId()) + " " + request.getCommand());
        row(
                GetDelegationTokenRequestProto.class,
                Action.GET_DELEGATION_TOKEN,
                request -> "renewer " + request.getRenewer());
        row(
                RenewDelegationTokenRequestProto.class,
                Action.RENEW_DELEGATION_TOKEN,
                request -> token(request.getToken()));
        row(
                CancelDelegationTokenRequestProto.class,
                Action.CANCEL_DELEGATION_TOKEN,
                request -> token(request.getToken()));

        row(
                GetApplicationAttemptReportRequestProto.class,
                Action.READ,
                request -> id(request.getApplicationAttemptId().getApplicationId()));
        row(GetApplicationAttemptsRequestProto.class, Action.READ, request -> id(request.getApplicationId()));
        row(
                GetContainerReportRequestProto.class,
                Action.READ,
                request -> Ids.container(request.getContainerId()).toString());
        row(
                GetContainersRequestProto.class,
                Action.READ,
                request -> id(request.getApplicationAttemptId().getApplicationId()));

        row(RefreshQueuesRequestProto.class, Action.REFRESH, request -> "queues");
        row(RefreshClusterMaxPriorityRequestProto.class, Action.REFRESH, request -> "the highest priority");
        row(RefreshNodesRequestProto.class, Action.REFRESH, request -> "nodes");
        row(RefreshAdminAclsRequestProto.class, Action.REFRESH, request -> "administrators");
        row(RefreshUserToGroupsMappingsRequestProto.class, Action.REFRESH, request -> "groups");
        row(RefreshSuperUserGroupsConfigurationRequestProto.class, Action.REFRESH, request -> "proxy users");
        row(RefreshServiceAclsRequestProto.class, Action.REFRESH, request -> "protocols' access lists");
        row(AddToClusterNodeLabelsRequestProto.class, Action.EDIT_LABELS, request -> "add " + whole(request));
        row(RemoveFromClusterNodeLabelsRequestProto.class, Action.EDIT_LABELS, request -> "remove " + whole(request));
        row(ReplaceLabelsOnNodeRequestProto.class, Action.EDIT_NODES, Calls::whole);
        row(NodesToAttributesMappingRequestProto.class, Action.EDIT_NODES, Calls::whole);
        row(UpdateNodeResourceRequestProto.class, Action.EDIT_NODES, Calls::whole);
        row(TransitionToActiveRequestProto.class, Action.SWITCH_ROLE, request -> "active");
        row(TransitionToStandbyRequestProto.class, Action.SWITCH_ROLE, request -> "standby");

        row(RegisterNodeManagerRequestProto.class, Action.REGISTER_NODE, request -> node(request.getNodeId()));
        row(UnRegisterNodeManagerRequestProto.class, Action.UNREGISTER_NODE, request -> node(request.getNodeId()));
    }

    private Calls() {}

    /** {@code otherwise} is what the reads of the request's port count as. */
    static Row of(Message request, Action otherwise) {
        Row row = ROWS.get(request.getClass());
        return row != null
                ? row
                : new Row(
                        otherwise, read -> read.getDescriptorForType().getName().replace("RequestProto", ""));
    }

    private static <Q extends Message> void row(Class<Q> type, Action action, Function<Q, String> subject) {
        ROWS.put(type, new Row(action, request -> subject.apply(type.cast(request))));
    }

    private static String id(ApplicationIdProto id) {
        return Ids.application(id).toString();
    }

    private static String node(NodeIdProto id) {
        return id.getHost() + ":" + id.getPort();
    }

    private static String token(TokenProto token) {
        return "a token for " + token.getService();
    }

    /** Only for a request that can hold no secret. */
    private static String whole(Message request) {
        return TextFormat.shortDebugString(request);
    }
}
