package dev.heddle.yarn.web;

import dev.heddle.api.AccessToken;
import dev.heddle.api.ApiException;
import dev.heddle.api.Gate;
import dev.heddle.api.Management;
import dev.heddle.api.OperatorToken;
import dev.heddle.api.relay.Relay;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.security.Allowance;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Cookies;
import dev.heddle.yarn.security.Identities;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.security.WebSignIn;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.authorize.AuthorizationException;

/** Signs a daemon's HTTP callers in, and holds each to a rate. What a caller may then do is for the daemon to say. */
public abstract class Reception implements Gate {
    // The proofs, in an Audit.Who, of a caller who has not signed in, or has shown a token.
    public static final String NO_PROOF = "none";
    public static final String OPERATOR = "operator";
    public static final String ACCESS_TOKEN = "access-token";

    public static final String ACCESS_TOKEN_PREFIX = "heddle_";

    /** Half of a web port's threads. */
    private static final int MAX_REQUESTS_AT_ONCE = 32;

    private static final int RECORDED_A_SECOND = 10;
    private static final int MAX_RECORDED_CHARS = 200;
    private static final String BEARER = "Bearer ";

    private final WebSignIn.Config config;
    private final WebSignIn signIn;
    private final OperatorToken operatorToken;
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
     * @param cookie its name. Daemons on one host share a browser's cookies.
     */
    protected Reception(
            WebSignIn.Config config, String host, UserLimits limits, OperatorToken operatorToken, String cookie) {
        this.config = config;
        this.signIn = new WebSignIn(config, host);
        this.operatorToken = operatorToken;
        this.requests = new Allowance("HTTP requests", limits.requests(), MAX_REQUESTS_AT_ONCE, System::nanoTime);
        this.sessions = new Cookies(cookie, config.sessionLife(), config.encrypted());
    }

    /** Whom the operator's token stands for. */
    protected abstract String ownUser();

    protected abstract Optional<AccessToken> tokenWithSecret(String secret);

    protected abstract Optional<AccessToken> tokenWithId(String id);

    /** Made once for each request. */
    protected abstract Management clusterFor(Audit.Who caller);

    protected abstract boolean administers(Audit.Who caller);

    /** Whether a signed-in reader may see more than an anonymous one. */
    protected abstract boolean hidesAnything();

    protected abstract void recordRefusal(Audit.Who caller, String what, String cause);

    public static boolean isAnonymous(Audit.Who caller) {
        return caller.proof().equals(NO_PROOF);
    }

    /** Whose allowance a caller draws on. Anonymous callers have one for each address, so that none can shut out the rest. */
    public static String account(Audit.Who caller) {
        return isAnonymous(caller)
                ? "The anonymous caller at " + caller.from()
                : "User " + Problem.quote(caller.user());
    }

    @Override
    public final Visit enter(Knock knock) {
        if (knock.intent() == Intent.PUBLIC) {
            return new Admitted(nobody(knock), knock, Map.of());
        }
        WebSignIn.Caller caller;
        try {
            caller = signIn.identify(new WebSignIn.Request(knock.header(), knock.parameter(), knock.address()));
        } catch (WebSignIn.NotAProxy e) {
            throw notAProxy(e.who(), knock, e);
        } catch (AccessControlException e) {
            throw refusal(knock, ApiException.Code.FORBIDDEN, String.valueOf(e.getMessage()));
        }
        Audit.Who who = spokenFor(identify(caller, knock), knock);
        if (isAnonymous(who) && knock.intent() == Intent.CHANGE) {
            throw refusal(knock, ApiException.Code.UNAUTHORIZED, "A change needs a signed-in user. " + waysToSignIn());
        } else if (isAnonymous(who) && !config.anonymousReads()) {
            // Not recorded: it is how every SPNEGO exchange begins.
            throw new ApiException(
                    ApiException.Code.UNAUTHORIZED, "This cluster is only for signed-in users. " + waysToSignIn());
        }
        Admitted visit = new Admitted(who, knock, caller.replyHeaders());
        begin(requests, who);
        return visit;
    }

    /** A bearer token that is none of ours is passed over: it may be a proxy's own, or an earlier manager's on a request that needs none. */
    private Audit.Who identify(WebSignIn.Caller caller, Knock knock) {
        String authorization = Objects.toString(knock.header().apply("Authorization"), "");
        if (operatorToken.isPresentedBy(authorization)) {
            return operator(caller.from());
        } else if (authorization.startsWith(BEARER + ACCESS_TOKEN_PREFIX)) {
            return tokenWithSecret(authorization.substring(BEARER.length()).strip())
                    .map(token -> holder(token, caller.from()))
                    .orElseThrow(() -> refusal(
                            knock,
                            ApiException.Code.UNAUTHORIZED,
                            "The access token is wrong, expired or revoked. Make another with heddle token create."));
        }
        return knock.intent() == Intent.CHANGE
                ? Audit.Who.of(caller)
                : session(knock)
                        .flatMap(session -> session.kind().equals(OPERATOR)
                                ? Optional.of(operator(caller.from()))
                                : tokenWithId(session.credential()).map(token -> holder(token, caller.from())))
                        .orElse(Audit.Who.of(caller));
    }

    /**
     * A token speaks for another user only as a router's does, where there is no Kerberos. The operator could make that user a token anyway.
     * Anybody else must be a proxy user.
     */
    private Audit.Who spokenFor(Audit.Who holder, Knock knock) {
        String other = knock.parameter().apply("doAs");
        if (other == null || isAnonymous(holder) || other.equals(holder.user())) {
            return holder;
        } else if (!StringUtils.substringAfter(knock.what(), " ").startsWith(Relay.PATH)) {
            throw new ApiException(
                    ApiException.Code.BAD_REQUEST,
                    "doAs does not count with a token. Sign in by Kerberos or at the site's proxy, or use a token of that user's.");
        } else if (!WebSignIn.isName(other)) {
            throw new ApiException(ApiException.Code.BAD_REQUEST, Problem.quote(other) + " is not a user's name.");
        }
        try {
            if (!holder.proof().equals(OPERATOR)) {
                Identities.requireProxy(holder.user(), other, holder.from());
            }
        } catch (AuthorizationException e) {
            throw notAProxy(holder, knock, e);
        }
        return new Audit.Who(other, holder.proof(), holder.user(), holder.from());
    }

    private ApiException notAProxy(Audit.Who who, Knock knock, AccessControlException cause) {
        recordRefusal(who, knock.what(), String.valueOf(cause.getMessage()));
        return new ApiException(ApiException.Code.FORBIDDEN, String.valueOf(cause.getMessage()));
    }

    private static void begin(Allowance allowance, Audit.Who who) {
        try {
            allowance.begin(account(who));
        } catch (Allowance.OverLimit e) {
            throw new ApiException(ApiException.Code.TOO_MANY, String.valueOf(e.getMessage()));
        }
    }

    private Optional<Cookies.Session> session(Knock knock) {
        return sessions.read(knock.header().apply("Cookie"), knock.address());
    }

    private Audit.Who nobody(Knock knock) {
        return new Audit.Who(config.anonymousUser(), NO_PROOF, null, knock.address());
    }

    private Audit.Who operator(String from) {
        return new Audit.Who(ownUser(), OPERATOR, null, from);
    }

    private static Audit.Who holder(AccessToken token, String from) {
        return new Audit.Who(token.user(), ACCESS_TOKEN, token.id(), from);
    }

    /** What a caller can show in place of the site's own sign-in. */
    protected abstract String tokensTaken();

    private String waysToSignIn() {
        return (config.spnego().isPresent()
                        ? "Run kinit, or show "
                        : config.proxy().isPresent() ? "Go through the site's proxy, or show " : "Show ")
                + tokensTaken();
    }

    private ApiException refusal(Knock knock, ApiException.Code code, String message) {
        turnedAway(knock, message);
        return new ApiException(code, message);
    }

    @Override
    public final void turnedAway(Knock knock, String cause) {
        try {
            recordedRefusals.begin(knock.address());
        } catch (Allowance.OverLimit flood) {
            return;
        }
        recordedRefusals.end(knock.address());
        recordRefusal(nobody(knock), StringUtils.abbreviate(knock.what(), MAX_RECORDED_CHARS), cause);
    }

    @Override
    public final String challenge() {
        return signIn.challenge();
    }

    private final class Admitted implements Visit {
        private final Audit.Who who;
        private final Knock knock;
        private final Map<String, String> replyHeaders;
        private final Management cluster;
        private boolean hasLargeBody;

        Admitted(Audit.Who who, Knock knock, Map<String, String> replyHeaders) {
            this.who = who;
            this.knock = knock;
            this.replyHeaders = replyHeaders;
            this.cluster = clusterFor(who);
        }

        @Override
        public Management cluster() {
            return cluster;
        }

        @Override
        public Optional<String> user() {
            return isAnonymous(who) ? Optional.empty() : Optional.of(who.user());
        }

        @Override
        public boolean isAdministrator() {
            return administers(who);
        }

        @Override
        public void admitLargeBody() {
            begin(largeBodies, who);
            hasLargeBody = true;
        }

        @Override
        public Map<String, String> replyHeaders() {
            return replyHeaders;
        }

        @Override
        public Optional<String> startSession() {
            Cookies.Session wanted =
                    new Cookies.Session(who.user(), Objects.toString(who.actor(), OPERATOR), who.proof());
            boolean isNeeded = Set.of(OPERATOR, ACCESS_TOKEN).contains(who.proof())
                    && (hidesAnything() || !config.anonymousReads())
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
                largeBodies.end(account(who));
            }
            if (knock.intent() != Intent.PUBLIC) {
                requests.end(account(who));
            }
        }
    }
}
