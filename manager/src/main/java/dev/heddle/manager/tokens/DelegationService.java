package dev.heddle.manager.tokens;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.rpc.Endpoint;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.proto.SecurityProtos.CancelDelegationTokenRequestProto;
import org.apache.hadoop.security.proto.SecurityProtos.CancelDelegationTokenResponseProto;
import org.apache.hadoop.security.proto.SecurityProtos.GetDelegationTokenRequestProto;
import org.apache.hadoop.security.proto.SecurityProtos.GetDelegationTokenResponseProto;
import org.apache.hadoop.security.proto.SecurityProtos.RenewDelegationTokenRequestProto;
import org.apache.hadoop.security.proto.SecurityProtos.RenewDelegationTokenResponseProto;

/** The client calls that get, renew and cancel the manager's delegation tokens. Each is acknowledged once it is stored. */
public record DelegationService(DelegationTokens tokens) {
    public void addTo(Endpoint endpoint) {
        endpoint.later(GetDelegationTokenRequestProto.class, this::issue)
                .later(RenewDelegationTokenRequestProto.class, this::renew)
                .later(CancelDelegationTokenRequestProto.class, this::cancel);
    }

    private CompletableFuture<GetDelegationTokenResponseProto> issue(GetDelegationTokenRequestProto request) {
        return tokens.issue(caller(), request.getRenewer())
                .thenApply(token -> GetDelegationTokenResponseProto.newBuilder()
                        .setToken(token)
                        .build());
    }

    /** As in stock, the manager's own principal may renew any token that has a renewer. */
    private CompletableFuture<RenewDelegationTokenResponseProto> renew(RenewDelegationTokenRequestProto request)
            throws IOException {
        UserGroupInformation caller = caller();
        boolean isManager =
                caller.getUserName().equals(UserGroupInformation.getLoginUser().getUserName());
        return tokens.renew(request.getToken(), renewer -> isManager || renewer.equals(caller.getShortUserName()))
                .thenApply(expiry -> RenewDelegationTokenResponseProto.newBuilder()
                        .setNewExpiryTime(expiry)
                        .build());
    }

    private CompletableFuture<CancelDelegationTokenResponseProto> cancel(CancelDelegationTokenRequestProto request) {
        UserGroupInformation caller = caller();
        return tokens.cancel(
                        request.getToken(),
                        token -> token.getOwner().equals(caller.getUserName())
                                || token.getRenewer().equals(caller.getShortUserName()))
                .thenApply(cancelled -> CancelDelegationTokenResponseProto.getDefaultInstance());
    }

    /** A token that could get another would never end. */
    private static UserGroupInformation caller() {
        UserGroupInformation caller = Endpoint.caller();
        if (UserGroupInformation.isSecurityEnabled()
                && caller.getRealAuthenticationMethod() != UserGroupInformation.AuthenticationMethod.KERBEROS) {
            throw new RefusedException(
                    RefusedException.Code.DENIED,
                    "Delegation tokens are issued, renewed and cancelled only with Kerberos authentication, not with a token. Run kinit.");
        }
        return caller;
    }
}
