package dev.heddle.agent.web;

import static java.util.Objects.requireNonNull;

import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Pass;
import dev.heddle.yarn.security.WebSignIn;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.HttpResponseException;
import io.javalin.http.NotFoundResponse;
import io.javalin.http.UnauthorizedResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.security.authorize.ProxyUsers;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** The one check that every request passes before its route sees it. Any thread may call it. */
final class Guard {
    private static final String VISITOR = "visitor";

    /** A follower reads every second, and is noted once in this time. */
    private static final Duration BETWEEN_NOTES = Duration.ofMinutes(5);

    private static final int MAX_NOTED = 10_000;

    /**
     * Who sent a request.
     *
     * @param pass the application that the manager has let them view, and then they may view no other
     */
    private record Visitor(Audit.Who who, boolean isAnonymous, Optional<String> pass) {}

    private record Reading(Audit.Who who, String log) {}

    private final NodeView node;
    private final NodeView.Access access;
    private final Optional<AccessControlList> administrators;
    private final Set<Reading> noted = ConcurrentHashMap.newKeySet();
    private volatile Instant notedSince = Instant.now();

    Guard(NodeView node) throws IOException {
        this.node = node;
        access = node.access();
        administrators = access.config().administrators().map(AccessControlList::new);
        if (administrators.isPresent()) {
            administrators.get().addUser(UserGroupInformation.getLoginUser().getShortUserName());
        }
        ProxyUsers.refreshSuperUserGroupsConfiguration(access.hadoop());
    }

    /** Throws the refusal, unless the request may go on. */
    void admit(Route route, Context request) {
        if (route.need() == Route.Need.NOTHING) {
            return;
        }
        String action = route.readsLog() ? "read-logs" : "read";
        Visitor visitor = identify(request, action);
        request.attribute(VISITOR, visitor);
        boolean needsName =
                !access.config().signIn().anonymousReads() || (route.need() == Route.Need.VIEW && isKerberos());
        if (visitor.isAnonymous() && needsName) {
            // Not noted: this is how every browser and Hadoop's client begin.
            throw challenge(
                    request,
                    "This node does not answer anonymous callers. Sign in, or use heddle logs or the console.");
        }
        if (route.need() == Route.Need.VIEW) {
            requireView(request, visitor, action);
        }
        if (route.readsLog()) {
            noteReading(visitor.who(), action, request.path());
        }
    }

    /** For a route that lists, once its request has been admitted. */
    boolean mayView(Context request, ApplicationId application, Account owner) {
        Visitor visitor = visitorOf(request);
        if (visitor.pass().isPresent()) {
            return visitor.pass().get().equals(application.toString());
        }
        if (visitor.isAnonymous() && isKerberos()) {
            return false;
        }
        UserGroupInformation user =
                UserGroupInformation.createRemoteUser(visitor.who().user());
        return administrators.isEmpty()
                || visitor.who().user().equals(owner.name())
                || administrators.get().isUserAllowed(user)
                || node.logs()
                        .owners()
                        .bundleOf(application)
                        .map(bundle -> bundle.acls().get(ApplicationAccessType.VIEW_APP.name()))
                        .filter(viewers -> new AccessControlList(viewers).isUserAllowed(user))
                        .isPresent();
    }

    /** Whose share of a limit an admitted request uses. Anonymous callers are told apart by their addresses. */
    static String callerOf(Context request) {
        Visitor visitor = visitorOf(request);
        return visitor.isAnonymous() ? visitor.who().from() : visitor.who().user();
    }

    private static Visitor visitorOf(Context request) {
        return requireNonNull(request.attribute(VISITOR));
    }

    private Visitor identify(Context request, String action) {
        String from = request.req().getRemoteAddr();
        String text = request.header(Pass.HEADER);
        try {
            if (text != null) {
                Pass pass = Pass.verified(text, access.keys(), Instant.now());
                return new Visitor(
                        new Audit.Who(pass.user(), "pass", null, from), false, Optional.of(pass.application()));
            }
            WebSignIn.Caller caller =
                    access.signIn().identify(new WebSignIn.Request(request::header, request::queryParam, from));
            caller.replyHeaders().forEach(request::header);
            return new Visitor(Audit.Who.of(caller), caller.proof() == WebSignIn.Proof.NONE, Optional.empty());
        } catch (InvalidToken | AccessControlException e) {
            String why = String.valueOf(e.getMessage());
            access.audit()
                    .refused(
                            e instanceof WebSignIn.NotAProxy known
                                    ? known.who()
                                    : new Audit.Who("", "none", null, from),
                            action,
                            request.path(),
                            why);
            throw new ForbiddenResponse(why);
        }
    }

    /** What the node does not have is refused here, so that no route can find it a moment later, unchecked. */
    private void requireView(Context request, Visitor visitor, String action) {
        Optional<ContainerId> container = request.pathParamMap().containsKey("container")
                ? Optional.of(Parameters.containerId(request))
                : Optional.empty();
        ApplicationId application =
                container.map(Layout::applicationOf).orElseGet(() -> Parameters.applicationId(request));
        Account owner = node.logs()
                .owners()
                .ownerOf(application)
                .or(() -> container
                        .flatMap(node.supervisor()::container)
                        .map(ContainerView::grant)
                        .map(Grant::user))
                .orElseThrow(() -> container
                        .filter(id -> request.path().contains("logs"))
                        .map(LogRoutes::gone)
                        .orElseGet(() -> new NotFoundResponse(
                                container.map(Object::toString).orElse(application.toString())
                                        + " is not on this node.")));
        if (!mayView(request, application, owner)) {
            String why = visitor.pass().isPresent()
                    ? "The pass is for another application."
                    : "%s may not view %s. That takes its owner, its view list or yarn.admin.acl%s."
                            .formatted(
                                    visitor.isAnonymous()
                                            ? "An anonymous caller"
                                            : "User " + visitor.who().user(),
                                    application,
                                    visitor.isAnonymous() ? ": use heddle logs, or the console" : "");
            access.audit().refused(visitor.who(), action, request.path(), why);
            throw new ForbiddenResponse(why);
        }
    }

    private void noteReading(Audit.Who who, String action, String log) {
        if (noted.size() >= MAX_NOTED || Instant.now().isAfter(notedSince.plus(BETWEEN_NOTES))) {
            notedSince = Instant.now();
            noted.clear();
        }
        // A digest, because the caller chooses the path's length.
        if (noted.add(new Reading(who, DigestUtils.sha256Hex(log)))) {
            access.audit().allowed(who, action, log);
        }
    }

    private HttpResponseException challenge(Context request, String why) {
        request.header("WWW-Authenticate", access.signIn().challenge());
        return new UnauthorizedResponse(why);
    }

    private boolean isKerberos() {
        return access.config().login().isKerberos();
    }
}
