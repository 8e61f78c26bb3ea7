package dev.heddle.manager.access;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.published.QueueTree;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.history.Entry;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.wire.Submissions;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.jspecify.annotations.Nullable;

/**
 * The one point that decides who may do what, for RPC and HTTP alike, and writes the audit log. A change to an application is decided in
 * the core, at the moment that it is made, for the {@link Caller} that this class vouches for. Any thread but the writer may call it: looking up
 * groups may block.
 */
public final class Gatekeeper {
    public static final String ADMINISTRATORS = "yarn.admin.acl";
    public static final String LISTS_ENABLED = "yarn.acl.enable";

    /**
     * The site's settings.
     *
     * @param listsEnabled whether applications' and queues' access lists count
     * @param hidesApplications whether lists leave out the applications that the caller may not view, instead of showing their outline
     */
    public record Config(boolean listsEnabled, Access administrators, boolean hidesApplications) {
        public static Config read(Settings site) {
            return new Config(
                    site.flag(LISTS_ENABLED, false).value(),
                    Submissions.access(site.verbatim(ADMINISTRATORS, "*").value()),
                    site.flag("yarn.webapp.filter-entity-list-by-user", false).value());
        }
    }

    /** Something that a caller wants done. */
    public interface Work<T, E extends Exception> {
        CompletableFuture<T> start() throws E, IOException;
    }

    private final Config config;
    private final String ownUser;
    private final Audit audit;
    private volatile Access administrators;
    private volatile Groups groups;

    /** The manager's own user is always an administrator. */
    public Gatekeeper(Config config, String ownUser, Configuration hadoop, Audit audit) {
        this.config = config;
        this.ownUser = ownUser;
        this.audit = audit;
        this.administrators = config.administrators();
        this.groups = new Groups(hadoop);
    }

    /**
     * Starts the work if the caller may have such an action, and records how it ended before the caller hears.
     *
     * @param subject what it is done to. It must hold no secret.
     */
    public <T, E extends Exception> CompletableFuture<T> admit(
            Identity caller, Action action, Supplier<String> subject, Work<T, E> work) throws E, IOException {
        CompletableFuture<T> result;
        try {
            require(caller, action);
            result = work.start();
        } catch (Exception e) {
            record(caller, action, subject, e);
            throw e;
        }
        return result.whenComplete((done, failure) -> record(caller, action, subject, failure));
    }

    private void require(Identity caller, Action action) {
        boolean signedIn = caller.standing() != Identity.Standing.ANONYMOUS;
        String lack = switch (action.need) {
            case NOTHING -> null;
            case SIGN_IN -> signedIn ? null : "has not signed in";
            // As in YARN, this list counts even while the others do not.
            case ADMINISTRATOR ->
                isAdministrator(caller) ? null : "is not an administrator. Add the user to " + ADMINISTRATORS;
        };
        if (lack != null) {
            throw denied("%s %s.".formatted(caller.account(), lack));
        }
    }

    private void record(Identity caller, Action action, Supplier<String> subject, @Nullable Throwable wrapped) {
        Throwable failure = wrapped == null ? null : Refusals.unwrap(wrapped);
        if (failure != null && isDenial(failure)) {
            audit.refused(caller.who(), action.word(), subject.get(), String.valueOf(failure.getMessage()));
        } else if (action.isRecorded && failure != null) {
            audit.failed(caller.who(), action.word(), subject.get(), String.valueOf(failure.getMessage()));
        } else if (action.isRecorded) {
            audit.allowed(caller.who(), action.word(), subject.get());
        }
    }

    private static boolean isDenial(Throwable failure) {
        return failure instanceof AccessControlException
                || failure instanceof InvalidToken
                || (failure instanceof RefusedException refusal && refusal.code() == RefusedException.Code.DENIED);
    }

    /** Records a caller that was turned away before it could ask for anything. */
    void turnedAway(Audit.Who who, String what, String cause) {
        audit.refused(who, "connect", what, cause);
    }

    /** Records that a queue did not take a submission, which YARN's protocol tells as a failed application and not as a refused call. */
    public void rejected(Identity caller, ApplicationKey id, String cause) {
        audit.refused(caller.who(), "enter-queue", id.toString(), cause);
    }

    /** Whether the caller may change the cluster. */
    public boolean isAdministrator(Identity caller) {
        return caller.standing() != Identity.Standing.ANONYMOUS
                && (administrators.everyone() || isNamedAdministrator(caller.user()));
    }

    /** For what is too much to give everybody: an access list that is off, or {@code *}, lets nobody more through. */
    public boolean isNamedAdministrator(String user) {
        return user.equals(ownUser) || names(administrators, new Caller(user, groupsOf(user), false));
    }

    /** Refuses all but the user and named administrators. */
    public void requireSelfOrNamedAdministrator(String caller, String user, String deed) {
        if (!caller.equals(user) && !isNamedAdministrator(caller)) {
            throw denied("User %s may not %s. That takes its owner, %s, or a user or group that %s names."
                    .formatted(Problem.quote(caller), deed, Problem.quote(user), ADMINISTRATORS));
        }
    }

    /** A token outlasts whatever made it, so neither a claim nor another token can. */
    public void requireMayIssueToken(Identity caller, String owner) {
        if (caller.standing() != Identity.Standing.PROVEN_USER && caller.standing() != Identity.Standing.OPERATOR) {
            throw denied(
                    "An access token is made only for a caller who has signed in by Kerberos, at the site's proxy or with the operator's token. Ask an operator.");
        }
        requireSelfOrNamedAdministrator(caller.user(), owner, "make this token");
    }

    /** The caller that this RPC handler thread is serving. */
    public Caller caller() {
        return caller(user());
    }

    /** With its groups only if an access list could ask for them. */
    public Caller caller(String user) {
        return config.listsEnabled() ? callerWithGroups(user) : new Caller(user, List.of(), true);
    }

    /** For placement rules, which use groups whether or not access lists count. */
    public Caller callerWithGroups(String user) {
        Caller plain = new Caller(user, groupsOf(user), false);
        return new Caller(
                user, plain.groups(), !config.listsEnabled() || user.equals(ownUser) || administrators.allows(plain));
    }

    /** The primary group first; none for a user that this machine does not know. */
    public List<String> groupsOf(String user) {
        try {
            return List.copyOf(groups.getGroupsSet(user));
        } catch (IOException unknownUser) {
            return List.of();
        }
    }

    public String ownUser() {
        return ownUser;
    }

    public Config config() {
        return config;
    }

    public static boolean mayView(Caller caller, Entry.Application application, QueueTree queues) {
        return isOwnerOrViewer(caller, application)
                || mayAdminister(caller, application.status().stored().queue(), queues);
    }

    /** Gives the application, or refuses a caller that may not view it. */
    public static ApplicationStatus viewable(Caller caller, Entry.Application application, QueueTree queues) {
        if (!mayView(caller, application, queues)) {
            throw denied("User %s may not view %s. Sign in as its owner, or ask for a place on its view list."
                    .formatted(
                            Problem.quote(caller.user()), application.status().id()));
        }
        return application.status();
    }

    /**
     * The same for its logs. A queue's administrators count only where they are named: by default everybody is one, and in YARN that gives
     * nobody a look at logs.
     */
    public static ApplicationStatus withReadableLogs(Caller caller, Entry.Application application, QueueTree queues) {
        ApplicationRecord stored = viewable(caller, application, queues).stored();
        if (!isOwnerOrViewer(caller, application)
                && queues.lineage(stored.queue())
                        .noneMatch(each -> names(each.spec().admission().administer(), caller))) {
            throw denied(
                    "User %s may not read the logs of %s. Sign in as its owner, or ask for a place on its view list."
                            .formatted(
                                    Problem.quote(caller.user()),
                                    application.status().id()));
        }
        return application.status();
    }

    private static boolean isOwnerOrViewer(Caller caller, Entry.Application application) {
        return caller.administrator()
                || caller.user().equals(application.status().user())
                || Submissions.access(application.viewers()).allows(caller);
    }

    private static boolean names(Access list, Caller caller) {
        return new Access(false, list.users(), list.groups()).allows(caller);
    }

    public static boolean mayAdminister(Caller caller, String queue, QueueTree queues) {
        return queues.lineage(queue)
                .anyMatch(each -> each.spec().admission().administer().allows(caller));
    }

    public static boolean maySubmit(Caller caller, String queue, QueueTree queues) {
        return queues.lineage(queue)
                        .anyMatch(
                                each -> each.spec().admission().submit().value().allows(caller))
                || mayAdminister(caller, queue, queues);
    }

    public void refreshAdministrators(Settings site) {
        administrators = Config.read(site).administrators();
    }

    public void refreshGroups(Settings site) {
        groups = new Groups(site.hadoop());
        Groups.getUserToGroupsMappingService().refresh(); // Hadoop's own, behind its proxy-user and protocol checks.
    }

    /** The name of the caller that this RPC handler thread is serving. */
    public static String user() {
        return Endpoint.caller().getShortUserName();
    }

    public static RefusedException denied(String message) {
        return new RefusedException(RefusedException.Code.DENIED, message);
    }
}
