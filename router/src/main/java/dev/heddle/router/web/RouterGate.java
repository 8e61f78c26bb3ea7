package dev.heddle.router.web;

import dev.heddle.api.AccessToken;
import dev.heddle.api.ApiException;
import dev.heddle.api.Management;
import dev.heddle.api.OperatorToken;
import dev.heddle.router.members.Members;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.web.Reception;
import java.util.Optional;
import java.util.function.Function;

/** Signs the router's HTTP callers in. The members keep the access tokens and the access lists. */
final class RouterGate extends Reception {
    private final Audit audit;
    private final Function<Audit.Who, Management> clusters;

    RouterGate(
            RouterConsole.Config config,
            UserLimits limits,
            OperatorToken token,
            Audit audit,
            Function<Audit.Who, Management> clusters) {
        super(config.signIn(), config.address().value().getHostString(), limits, token, "heddle.router-session");
        this.audit = audit;
        this.clusters = clusters;
    }

    @Override
    protected String ownUser() {
        return Members.self().getShortUserName();
    }

    @Override
    protected Optional<AccessToken> tokenWithSecret(String secret) {
        throw new ApiException(
                ApiException.Code.UNAUTHORIZED,
                "An access token counts only at the cluster that made it. Ask that cluster, as heddle does with --cluster.");
    }

    @Override
    protected Optional<AccessToken> tokenWithId(String id) {
        return Optional.empty();
    }

    @Override
    protected Management clusterFor(Audit.Who caller) {
        return clusters.apply(caller);
    }

    /** It only shows the buttons. Somebody may administer one member and not the next. */
    @Override
    protected boolean administers(Audit.Who caller) {
        return !isAnonymous(caller);
    }

    @Override
    protected boolean hidesAnything() {
        return true;
    }

    @Override
    protected void recordRefusal(Audit.Who caller, String what, String cause) {
        audit.refused(caller, "connect", what, cause);
    }

    @Override
    protected String tokensTaken() {
        return "the operator.token that this router wrote to its data folder when it started.";
    }
}
