package dev.heddle.manager.access;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.security.Allowance;

import dev.heddle.api.AccessToken;
import dev.heddle.api.ApiException;
import dev.heddle.api.Gate;
import dev.heddle.api.Management;
import dev.heddle.api.OperatorToken;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Cookies;
import dev.heddle.yarn.security.WebSignIn;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.security.AccessControlException;

/** Signs HTTP callers in, holds each to a rate, and hands each the cluster as the {@link Gatekeeper} lets that caller have it. */
public final class WebGate implements Gate {
    /** Half of a web port's threads. */
    private static final int MAX_REQUESTS_AT_ONCE = 32;

    private static final int RECORDED_A_SECOND = 10;
    private static final int MAX_RECORDED_CHARS = 200;
    private static final String BEARER = "Bearer ";
    private static final String OPERATOR = "operator";
    private static final String ACCESS_TOKEN = "access-token";

    private final WebSignIn.Config config;
    private final WebSignIn signIn;
    private final OperatorToken operatorToken;
    private final Supplier<AccessTokens> accessTokens;
    private final Gatekeeper gatekeeper;
    private final Function<Identity, Management> cluster;
    private final Allowance requests;
    private final Allowance largeBodies = Allowance.atOnce("request with a large body", 1);

    /** So that nobody can push the rest out of the audit log without even signing in. */
    private final Allowance recordedRefusals =
            new Allowance("refusals", new Governed<>(RECORDED_A_SECOND, ""), Integer.MAX_VALUE, System::nanoTime);

    /** A browser cannot put a token on a link that it follows, so it gets this cookie. It is good only for reading. */
    private final Cookies sessions;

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
        this.config = config;
        this.signIn = new WebSignIn(config, host);
        this.operatorToken = operatorToken;
        this.accessTokens = accessTokens;
        this.gatekeeper = gatekeeper;
        this.cluster = cluster;
        this.requests = new Allowance("HTTP requests", limits.requests(), MAX_REQUESTS_AT_ONCE, System::nanoTime);
        this.sessions = new Cookies("heddle.session", config.sessionLife(), config.encrypted());
    }

    @Override
    public Visit enter(Knock knock) {
        if (knock.intent() == Intent.PUBLIC) {
            return new Admitted(nobody(knock), knock, Map.of());
        }
        WebSignIn.Caller caller;
        try {
            caller = signIn.identify(new WebSignIn.Request(knock.header(), knock.parameter(), knock.address()));
        } catch (WebSignIn.NotAProxy e) {
            gatekeeper.turnedAway(e.who(), knock.what(), String.valueOf(e.getMessage()));
            throw new ApiException(ApiException.Code.FORBIDDEN, String.valueOf(e.getMessage()));
        } catch (AccessControlException e) {
            throw refusal(knock, ApiException.Code.FORBIDDEN, String.valueOf(e.getMessage()));
        }
        Identity identity = identify(caller, knock);
        String other = knock.parameter().apply("doAs");
        if (other != null && identity.standing() != Identity.Standing.ANONYMOUS && !other.equals(identity.user())) {
            throw new ApiException(
                    ApiException.Code.BAD_REQUEST,
                    "doAs does not count with a token. Sign in by Kerberos or at the site's proxy, or use a token of that user's.");
        }
        if (identity.standing() == Identity.Standing.ANONYMOUS && knock.intent() == Intent.CHANGE) {
            throw refusal(knock, ApiException.Code.UNAUTHORIZED, "A change needs a signed-in user. " + waysToSignIn());
        } else if (identity.standing() == Identity.Standing.ANONYMOUS && !config.anonymousReads()) {
            // Not recorded: it is how every SPNEGO exchange begins.
            throw new ApiException(
                    ApiException.Code.UNAUTHORIZED, "This cluster is only for signed-in users. " + waysToSignIn());
        }
        begin(requests, identity);
        return new Admitted(identity, knock, caller.replyHeaders());
    }

    /** A bearer token that is none of ours is passed over: it may be a proxy's own, or an earlier manager's on a request that needs none. */
    private Identity identify(WebSignIn.Caller caller, Knock knock) {
        String authorization = Objects.toString(knock.header().apply("Authorization"), "");
        if (operatorToken.isPresentedBy(authorization)) {
            return operator(caller.from());
        } else if (authorization.startsWith(BEARER + AccessTokens.PREFIX)) {
            return accessTokens
                    .get()
                    .withSecret(authorization.substring(BEARER.length()).strip())
                    .map(token -> holder(token, caller.from()))
                    .orElseThrow(() -> refusal(
                            knock,
                            ApiException.Code.UNAUTHORIZED,
                            "The access token is wrong, expired or revoked. Make another with heddle token create."));
        }
        Identity named = new Identity(
                Audit.Who.of(caller),
                switch (caller.proof()) {
                    case NONE -> Identity.Standing.ANONYMOUS;
                    case CLAIM, COOKIE -> Identity.Standing.USER;
                    case KERBEROS, PROXY ->
                        caller.actor() == null ? Identity.Standing.PROVEN_USER : Identity.Standing.USER;
                });
        return knock.intent() == Intent.CHANGE
                ? named
                : session(knock)
                        .flatMap(session -> session.kind().equals(OPERATOR)
                                ? Optional.of(operator(caller.from()))
                                : accessTokens
                                        .get()
                                        .withId(session.credential())
                                        .map(token -> holder(token, caller.from())))
                        .orElse(named);
    }

    private static void begin(Allowance allowance, Identity identity) {
        try {
            allowance.begin(identity.account());
        } catch (Allowance.OverLimit e) {
            throw new ApiException(ApiException.Code.TOO_MANY, String.valueOf(e.getMessage()));
        }
    }

    private Optional<Cookies.Session> session(Knock knock) {
        return sessions.read(knock.header().apply("Cookie"), knock.address());
    }

    private Identity nobody(Knock knock) {
        return new Identity(
                new Audit.Who(config.anonymousUser(), "none", null, knock.address()), Identity.Standing.ANONYMOUS);
    }

    private Identity operator(String from) {
        return new Identity(new Audit.Who(gatekeeper.ownUser(), OPERATOR, null, from), Identity.Standing.OPERATOR);
    }

    private static Identity holder(AccessToken token, String from) {
        return new Identity(new Audit.Who(token.user(), ACCESS_TOKEN, token.id(), from), Identity.Standing.USER);
    }

    private String waysToSignIn() {
        return (config.spnego().isPresent()
                        ? "Run kinit, or show"
                        : config.proxy().isPresent() ? "Go through the site's proxy, or show" : "Show")
                + " an access token (HEDDLE_TOKEN for the heddle command), or the operator.token that this manager wrote to its data folder when it started.";
    }

    private ApiException refusal(Knock knock, ApiException.Code code, String message) {
        turnedAway(knock, message);
        return new ApiException(code, message);
    }

    @Override
    public void turnedAway(Knock knock, String cause) {
        try {
            recordedRefusals.begin(knock.address());
        } catch (Allowance.OverLimit flood) {
            return;
        }
        recordedRefusals.end(knock.address());
        gatekeeper.turnedAway(nobody(knock).who(), StringUtils.abbreviate(knock.what(), MAX_RECORDED_CHARS), cause);
    }

    @Override
    public String challenge() {
        return signIn.challenge();
    }

    private final class Admitted implements Visit {
        private final Identity identity;
        private final Knock knock;
        private final Map<String, String> replyHeaders;
        private boolean hasLargeBody;

        Admitted(Identity identity, Knock knock, Map<String, String> replyHeaders) {
            this.identity = identity;
            this.knock = knock;
            this.replyHeaders = replyHeaders;
        }

        @Override
        public Management cluster() {
            return cluster.apply(identity);
        }

        @Override
        public Optional<String> user() {
            return identity.standing() == Identity.Standing.ANONYMOUS ? Optional.empty() : Optional.of(identity.user());
        }

        @Override
        public boolean isAdministrator() {
            return gatekeeper.isAdministrator(identity);
        }

        @Override
        public void admitLargeBody() {
            begin(largeBodies, identity);
            hasLargeBody = true;
        }

        @Override
        public Map<String, String> replyHeaders() {
            return replyHeaders;
        }

        @Override
        public Optional<String> startSession() {
            Audit.Who who = identity.who();
            Cookies.Session wanted =
                    new Cookies.Session(who.user(), Objects.toString(who.actor(), OPERATOR), who.proof());
            boolean isNeeded = Set.of(OPERATOR, ACCESS_TOKEN).contains(who.proof())
                    && (gatekeeper.config().listsEnabled() || !config.anonymousReads())
                    && !session(knock).equals(Optional.of(wanted));
            return isNeeded ? Optional.of(sessions.start(wanted, knock.address())) : Optional.empty();
        }

        @Override
        public String endSession() {
            return sessions.end();
        }

        @Override
        public void close() {
            if (hasLargeBody) {
                largeBodies.end(identity.account());
            }
            if (knock.intent() != Intent.PUBLIC) {
                requests.end(identity.account());
            }
        }
    }
}
