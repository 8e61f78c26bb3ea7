package dev.heddle.manager.access;

import dev.heddle.api.AccessToken;
import dev.heddle.api.Management;
import dev.heddle.api.OperatorToken;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.security.WebSignIn;
import dev.heddle.yarn.web.Reception;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Hands each HTTP caller the cluster as the {@link Gatekeeper} lets that caller have it. */
public final class WebGate extends Reception {
    private final Supplier<AccessTokens> accessTokens;
    private final Gatekeeper gatekeeper;
    private final Function<Identity, Management> cluster;

    /**
     * Reads the keytab, if there is one.
     *
     * @param host the console's
     * @param accessTokens throws while this manager is not the active one
     */
    public WebGate(
            WebSignIn.Config config,
            String host,
            UserLimits limits,
            OperatorToken operatorToken,
            Supplier<AccessTokens> accessTokens,
            Gatekeeper gatekeeper,
            Function<Identity, Management> cluster) {
        super(config, host, limits, operatorToken, "heddle.session");
        this.accessTokens = accessTokens;
        this.gatekeeper = gatekeeper;
        this.cluster = cluster;
    }

    @Override
    protected String ownUser() {
        return gatekeeper.ownUser();
    }

    @Override
    protected Optional<AccessToken> tokenWithSecret(String secret) {
        return accessTokens.get().withSecret(secret);
    }

    @Override
    protected Optional<AccessToken> tokenWithId(String id) {
        return accessTokens.get().withId(id);
    }

    @Override
    protected Management clusterFor(Audit.Who caller) {
        return cluster.apply(identity(caller));
    }

    @Override
    protected boolean administers(Audit.Who caller) {
        return gatekeeper.isAdministrator(identity(caller));
    }

    @Override
    protected boolean hidesAnything() {
        return gatekeeper.config().listsEnabled();
    }

    @Override
    protected void recordRefusal(Audit.Who caller, String what, String cause) {
        gatekeeper.turnedAway(caller, what, cause);
    }

    @Override
    protected String tokensTaken() {
        return "an access token (HEDDLE_TOKEN for the heddle command), or the operator.token that this manager wrote to its data folder when it started.";
    }

    /** Whoever is spoken for is a plain user, whatever its proxy has shown. */
    private static Identity identity(Audit.Who who) {
        return new Identity(
                who,
                who.actor() != null
                        ? Identity.Standing.USER
                        : switch (who.proof()) {
                            case NO_PROOF -> Identity.Standing.ANONYMOUS;
                            case OPERATOR -> Identity.Standing.OPERATOR;
                            case "kerberos", "proxy" -> Identity.Standing.PROVEN_USER;
                            default -> Identity.Standing.USER;
                        });
    }
}
