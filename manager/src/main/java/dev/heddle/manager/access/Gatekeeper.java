package dev.heddle.manager.access;

import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.manager.published.QueueTree;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.history.Entry;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.wire.Submissions;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Groups;

/** Knows users' groups and the site's administrators. Handler threads call it; looking up groups may block them. */
public final class Gatekeeper {
    /** The manager itself, acting for an operator who has shown its token. */
    public static final Caller OPERATOR = new Caller(System.getProperty("user.name"), List.of(), true);

    /**
     * The site's settings.
     *
     * @param listsEnabled whether applications' and queues' access lists count
     */
    public record Config(boolean listsEnabled, Access administrators) {
        public static Config read(Settings site) {
            return new Config(
                    site.flag("yarn.acl.enable", false).value(),
                    Submissions.access(site.verbatim("yarn.admin.acl", "*").value()));
        }
    }

    private final boolean listsEnabled;
    private volatile Access administrators;
    private volatile Groups groups;

    public Gatekeeper(Config config, Configuration hadoop) {
        this.listsEnabled = config.listsEnabled();
        this.administrators = config.administrators();
        this.groups = new Groups(hadoop);
    }

    /** The present caller, with its groups only if an access list could ask for them. */
    public Caller caller() {
        return listsEnabled ? callerWithGroups(user()) : new Caller(user(), List.of(), true);
    }

    /** For placement rules, which use groups whether or not access lists count. */
    public Caller callerWithGroups(String user) {
        Caller caller = new Caller(user, groupsOf(user), false);
        return new Caller(caller.user(), caller.groups(), !listsEnabled || isAdministrator(caller));
    }

    /** As in YARN, this list counts even while the others do not. */
    public void requireAdministrator() {
        if (!administrators.everyone() && !isAdministrator(new Caller(user(), groupsOf(user()), false))) {
            throw new RefusedException(
                    RefusedException.Code.DENIED,
                    "User %s is not an administrator. Add the user to yarn.admin.acl."
                            .formatted(Problem.quote(user())));
        }
    }

    /** For what is too much to give everybody: an access list that is off, or {@code *}, lets nobody more through. */
    public boolean isNamedAdministrator(String user) {
        Access named = administrators;
        return user.equals(OPERATOR.user())
                || new Access(false, named.users(), named.groups()).allows(new Caller(user, groupsOf(user), false));
    }

    /** The primary group first; none for a user that this machine does not know. */
    public List<String> groupsOf(String user) {
        try {
            return List.copyOf(groups.getGroupsSet(user));
        } catch (IOException unknownUser) {
            return List.of();
        }
    }

    public static boolean mayView(Caller caller, Entry.Application application, QueueTree queues) {
        ApplicationRecord stored = application.status().stored();
        return caller.administrator()
                || caller.user().equals(stored.submission().user())
                || Submissions.access(application.viewers()).allows(caller)
                || mayAdminister(caller, stored.queue(), queues);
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

    private boolean isAdministrator(Caller caller) {
        return caller.user().equals(OPERATOR.user()) || administrators.allows(caller);
    }

    /** The present caller's name. */
    public static String user() {
        return Endpoint.caller().getShortUserName();
    }
}
