package dev.heddle.manager.operators;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.api.AccessToken;
import dev.heddle.api.Advice;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Demand;
import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.QueueView;
import dev.heddle.api.Trace;
import dev.heddle.api.Usage;
import dev.heddle.api.Why;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.access.AccessTokens;
import dev.heddle.manager.access.Action;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.access.Identity;
import dev.heddle.manager.history.Lookup;
import dev.heddle.manager.origin.Tracer;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.Facet;
import dev.heddle.store.history.Position;
import dev.heddle.store.history.Search;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.web.Statuses;
import dev.heddle.yarn.wire.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code /api/v1} shows one caller of this manager. The console's threads call it, and wait where the writer or history has to be asked. Whatever
 * is more than a read of the cluster goes through {@link #act}, and whatever is about one application through {@link #find}.
 */
public sealed class ClusterOperations implements Operations permits ClusterManagement {
    final Facilities shared;
    final Views views;
    final Gatekeeper gatekeeper;
    final Identity visitor;

    ClusterOperations(Facilities shared, Identity visitor) {
        this.shared = shared;
        this.views = shared.views;
        this.gatekeeper = shared.gatekeeper;
        this.visitor = visitor;
    }

    @Override
    public ClusterView cluster() {
        Active now = active();
        return views.cluster(now.clusterTimestamp(), now.published());
    }

    @Override
    public Page<ApplicationView> applications(ApplicationFilter filter, PageRequest page) {
        String after = page.after();
        Position below = after == null ? Position.TOP : Position.parse(after).orElseThrow(() -> badCursor(after));
        Page<Entry.Application> found =
                ask(now -> now.lookup().applications(search(filter, now.lookup()), below, page.limit() + 1L));
        Page<Entry.Application> cut = Page.of(
                found.items().stream(), page, each -> Position.of(each.status()).toString());
        Sight sight = sight();
        // An outline has no origin, and being found by one would give it away.
        boolean hides = gatekeeper.config().hidesApplications() || filter.cause() != null;
        return new Page<>(
                cut.items().stream()
                        .filter(each -> !hides || sight.mayView(each))
                        .map(sight::view)
                        .toList(),
                cut.next(),
                found.missing());
    }

    private static Search search(ApplicationFilter filter, Lookup lookup) {
        Search search = new Search(
                Map.of(),
                Objects.toString(filter.text(), ""),
                new Search.Span(
                        filter.submitted().fromMillis(), filter.submitted().toMillis()),
                new Search.Span(filter.ended().fromMillis(), filter.ended().toMillis()));
        return lookup.within(search, Stream.ofNullable(filter.queue()).toList())
                .with(Facet.STATE, filter.states().stream().map(Enum::name).toList())
                .with(Facet.VERDICT, filter.verdicts().stream().map(Enum::name).toList())
                .with(Facet.USER, Stream.ofNullable(filter.user()).toList())
                .with(Facet.TYPE, filter.types())
                .with(Facet.TAG, filter.tags())
                .with(Facet.NAME, Stream.ofNullable(filter.name()).toList())
                .with(Facet.CAUSE, Stream.ofNullable(filter.cause()).toList());
    }

    @Override
    public ApplicationDetail application(String id) {
        ApplicationStatus status = find(id);
        return new ApplicationDetail(
                views.application(status, active().published().uploads()),
                status.attempts().stream().map(views::attempt).toList());
    }

    @Override
    public Page<ContainerView> containers(String applicationId, PageRequest page) {
        ApplicationStatus status = find(applicationId);
        String cursor = page.after();
        ContainerKey after = cursor == null ? null : ContainerKey.parse(cursor).orElseThrow(() -> badCursor(cursor));
        NavigableMap<ContainerKey, ContainerView> byId = new TreeMap<>();
        ask(now -> now.lookup().live(status.id(), after, page.limit() + 1))
                .forEach(live -> byId.put(live.info().id(), views.container(live)));
        Lookup.Ended ended = ask(now -> now.lookup().ended(status));
        ended.after(after, page.limit() + 1)
                .forEach(each -> byId.put(each.info().id(), views.container(each)));
        return Page.of(byId.values().stream(), page, ContainerView::id).lacking(ended.missing());
    }

    @Override
    public Page<NodeView> nodes(PageRequest page) {
        Active now = active();
        String after = Objects.toString(page.after(), "");
        NavigableMap<String, NodeStatus> rest =
                new TreeMap<>(now.drains().absentNodes().tailMap(after, false));
        now.published().nodes().tailMap(after, false).entrySet().stream()
                .limit(page.limit() + 1L)
                .forEach(node -> rest.put(node.getKey(), node.getValue()));
        return Page.of(rest.values().stream().map(node -> views.node(node, now)), page, NodeView::id);
    }

    @Override
    public NodeView node(String id) {
        return views.node(findNode(id), active());
    }

    @Override
    public QueueView queues() {
        return views.queue(active().published().queues().root());
    }

    @Override
    public Why why(String applicationId) {
        ApplicationStatus status = find(applicationId);
        return views.why(
                status.state().ended()
                        ? List.of()
                        : ask(now -> now.writer()
                                .submit(
                                        Lane.USERS,
                                        core -> status.id(),
                                        (core, id) -> core.cluster().why(id, core.time()))));
    }

    @Override
    public Demand demand(String partition) {
        return shared.surveys.view(ask(now -> shared.surveys.take(now.writer(), partition)));
    }

    @Override
    public Usage usage(@Nullable String applicationId, int limit) {
        Sight sight = sight();
        return active().usage()
                .usage(
                        applicationId == null ? null : find(applicationId).id(),
                        limit,
                        views::size,
                        sight::mayView,
                        sight::mayViewWorkOf);
    }

    @Override
    public Advice advice(String name, @Nullable String user) {
        Sight sight = sight();
        boolean viewsThatRun = ApplicationKey.parse(name).filter(sight::mayView).isPresent();
        return active().usage()
                .advice(
                        name,
                        job -> (user == null || job.equals(user)) && (viewsThatRun || sight.mayViewWorkOf(job)),
                        views::size);
    }

    @Override
    public Trace trace(String subject) {
        Sight sight = sight();
        return act(
                Action.READ,
                "a trace",
                now -> completedFuture(new Tracer(now.lookup(), sight.caller(), sight::view).trace(subject)));
    }

    @Override
    public Plan plan(QueueDraft draft) {
        return act(Action.INSPECT, "a plan", now -> completedFuture(shared.planner.plan(now, draft)));
    }

    @Override
    public ApplicationView kill(String applicationId) {
        return kill(applicationId, "");
    }

    /** The note, if there is one, goes into its diagnostics. */
    public ApplicationView kill(String applicationId, String note) {
        Entry.Application application = entry(applicationId);
        ApplicationKey id = application.status().id();
        if (active().published().application(id).isPresent()) {
            String killer = visitor.standing() == Identity.Standing.OPERATOR ? "an operator" : "user " + visitor.user();
            Command kill = new Command.Kill(
                    caller(),
                    id,
                    "Application %s was killed by %s. %s"
                            .formatted(id, killer, Limits.abridged(note, Limits.NAME_CHARS))
                            .strip());
            act(
                    Action.KILL,
                    applicationId,
                    now -> now.writer().submitUrgently(Lane.OPERATORS, core -> core.apply(kill)));
        }
        Published published = active().published();
        return sight().view(published.application(id).map(published::entry).orElse(application));
    }

    @Override
    public NodeView drain(String nodeId, @Nullable Duration timeout) {
        NodeKey node = findNode(nodeId).address().id();
        act(Action.DRAIN, nodeId, now -> now.drains().drain(node, timeout));
        return node(nodeId);
    }

    @Override
    public NodeView cancelDrain(String nodeId) {
        NodeStatus node = findNode(nodeId);
        act(
                Action.CANCEL_DRAIN,
                nodeId,
                now -> now.drains().cancel(node.address().id()));
        return views.node(active().published().nodes().getOrDefault(nodeId, node), active());
    }

    @Override
    public Page<AccessToken> accessTokens(PageRequest page) {
        return act(Action.LIST_ACCESS_TOKENS, "", now -> {
            boolean seesAll = gatekeeper.isNamedAdministrator(visitor.user());
            Function<AccessToken, String> cursor = token -> "%019d-%s".formatted(token.createdAtMillis(), token.id());
            String after = Objects.toString(page.after(), "");
            return completedFuture(Page.of(
                    now.accessTokens()
                            .live()
                            .filter(token -> (seesAll || token.user().equals(visitor.user()))
                                    && cursor.apply(token).compareTo(after) > 0),
                    page,
                    cursor));
        });
    }

    @Override
    public AccessToken.Issued issueAccessToken(String name, @Nullable String user, @Nullable Duration life) {
        String owner = Objects.requireNonNullElse(user, visitor.user());
        return act(Action.ISSUE_ACCESS_TOKEN, "%s for %s".formatted(Problem.quote(name), owner), now -> {
            gatekeeper.requireMayIssueToken(visitor, owner);
            return now.accessTokens().issue(owner, name, Objects.requireNonNullElse(life, AccessTokens.USUAL_LIFE));
        });
    }

    @Override
    public AccessToken revokeAccessToken(String id) {
        // A secret that was given in place of its id must not reach the audit log.
        AccessToken token = active().accessTokens().withId(id).orElseThrow(ApiException::noSuchToken);
        return act(Action.REVOKE_ACCESS_TOKEN, id, now -> {
            gatekeeper.requireSelfOrNamedAdministrator(visitor.user(), token.user(), "revoke this token");
            return now.accessTokens().revoke(token);
        });
    }

    final Caller caller() {
        return gatekeeper.caller(visitor.user());
    }

    final Sight sight() {
        return new Sight(caller(), active().published(), views);
    }

    /** Refuses a caller that may not view it. */
    final ApplicationStatus find(String id) {
        Entry.Application application = entry(id);
        return act(
                Action.READ,
                id,
                now -> completedFuture(Gatekeeper.viewable(
                        caller(), application, now.published().queues())));
    }

    /** Whoever the caller is. */
    final Entry.Application entry(String id) {
        return ask(now -> now.lookup()
                .application(ApplicationKey.parse(id).orElseThrow(() -> ApiException.noSuchApplication(id))));
    }

    final NodeStatus findNode(String id) {
        Active now = active();
        return Optional.ofNullable(now.published().nodes().get(id))
                .or(() -> Optional.ofNullable(now.drains().absentNodes().get(id)))
                .orElseThrow(() -> ApiException.noSuchNode(id));
    }

    /** Does it if the gatekeeper lets the caller, and waits for it. */
    final <T> T act(Action action, String subject, Function<Active, CompletableFuture<T>> work) {
        return ask(now -> {
            try {
                return gatekeeper.<T, RuntimeException>admit(visitor, action, () -> subject, () -> work.apply(now));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    final <T> T ask(Function<Active, CompletableFuture<T>> request) {
        try {
            return Writer.await(request.apply(active()));
        } catch (RejectedExecutionException e) {
            throw new ApiException(ApiException.Code.UNAVAILABLE, String.valueOf(e.getMessage()));
        } catch (ConfigException e) {
            throw new ApiException(ApiException.Code.BAD_REQUEST, String.valueOf(e.getMessage()));
        } catch (RefusedException e) {
            throw Statuses.of(e, visitor.who());
        }
    }

    final Active active() {
        return shared.active();
    }

    private static ApiException badCursor(String after) {
        return new ApiException(
                ApiException.Code.BAD_REQUEST,
                "after is '%s', but must be the next of an earlier page".formatted(after));
    }
}
