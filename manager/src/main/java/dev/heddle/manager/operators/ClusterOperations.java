package dev.heddle.manager.operators;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.api.Advice;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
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
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.history.Lookup;
import dev.heddle.manager.origin.Tracer;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.Facet;
import dev.heddle.store.history.Position;
import dev.heddle.store.history.Search;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.wire.Limits;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code /api/v1} shows of this manager. The console's threads call it, and wait where the writer or history has to be asked. */
public sealed class ClusterOperations implements Operations permits ClusterManagement {
    final Views views;
    private final Supplier<Optional<Active>> active;
    private final ApiException.Code whileInactive;
    private final Planner planner;

    ClusterOperations(Supplier<Optional<Active>> active, boolean paired, ResourceTypes types) {
        this.active = active;
        this.whileInactive = paired ? ApiException.Code.STANDBY : ApiException.Code.UNAVAILABLE;
        this.views = new Views(types);
        this.planner = new Planner(views);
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
        return Page.of(
                        found.items().stream().map(Entry.Application::status),
                        page,
                        status -> Position.of(status).toString())
                .lacking(found.missing())
                .map(this::view);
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
                view(status), status.attempts().stream().map(views::attempt).toList());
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
    public Usage usage(@Nullable String applicationId, int limit) {
        return active().usage()
                .usage(applicationId == null ? null : find(applicationId).id(), limit, views::size);
    }

    @Override
    public Advice advice(String name, @Nullable String user) {
        return active().usage().advice(name, user, views::size);
    }

    @Override
    public Trace trace(String subject) {
        return ask(now -> completedFuture(new Tracer(now.lookup(), this::view).trace(subject)));
    }

    @Override
    public Plan plan(QueueDraft draft) {
        return ask(now -> completedFuture(planner.plan(now, draft)));
    }

    @Override
    public ApplicationView kill(String applicationId) {
        return kill(applicationId, "");
    }

    /** The note, if there is one, goes into its diagnostics. */
    public ApplicationView kill(String applicationId, String note) {
        ApplicationStatus status = find(applicationId);
        if (active().published().application(status.id()).isPresent()) {
            Command kill = new Command.Kill(
                    Gatekeeper.OPERATOR,
                    status.id(),
                    "Application %s was killed by an operator. %s"
                            .formatted(status.id(), Limits.abridged(note, Limits.NAME_CHARS))
                            .strip());
            ask(now -> now.writer().submitUrgently(Lane.OPERATORS, core -> core.apply(kill)));
        }
        return view(active().published().application(status.id()).orElse(status));
    }

    @Override
    public NodeView drain(String nodeId, @Nullable Duration timeout) {
        NodeKey node = findNode(nodeId).address().id();
        ask(now -> now.drains().drain(node, timeout));
        return node(nodeId);
    }

    @Override
    public NodeView cancelDrain(String nodeId) {
        NodeStatus node = findNode(nodeId);
        ask(now -> now.drains().cancel(node.address().id()));
        return views.node(active().published().nodes().getOrDefault(nodeId, node), active());
    }

    private ApplicationView view(ApplicationStatus status) {
        return views.application(status, active().published().uploads());
    }

    final ApplicationStatus find(String id) {
        return ask(now -> now.lookup()
                        .application(ApplicationKey.parse(id).orElseThrow(() -> ApiException.noSuchApplication(id))))
                .status();
    }

    final NodeStatus findNode(String id) {
        Active now = active();
        return Optional.ofNullable(now.published().nodes().get(id))
                .or(() -> Optional.ofNullable(now.drains().absentNodes().get(id)))
                .orElseThrow(() -> ApiException.noSuchNode(id));
    }

    final <T> T ask(Function<Active, CompletableFuture<T>> request) {
        try {
            return Writer.await(request.apply(active()));
        } catch (RejectedExecutionException e) {
            throw new ApiException(ApiException.Code.UNAVAILABLE, String.valueOf(e.getMessage()));
        } catch (ConfigException e) {
            throw new ApiException(ApiException.Code.BAD_REQUEST, String.valueOf(e.getMessage()));
        } catch (RefusedException e) {
            ApiException.Code code = switch (e.code()) {
                case UNKNOWN_APPLICATION, UNKNOWN_CONTAINER -> ApiException.Code.NOT_FOUND;
                case NOT_STORED -> ApiException.Code.UNAVAILABLE;
                case DENIED -> ApiException.Code.FORBIDDEN;
                case STALE_VERSION -> ApiException.Code.CONFLICT;
                default -> ApiException.Code.BAD_REQUEST;
            };
            throw new ApiException(code, String.valueOf(e.getMessage()));
        }
    }

    final Active active() {
        return active.get()
                .orElseThrow(() -> whileInactive == ApiException.Code.STANDBY
                        ? ApiException.standby()
                        : new ApiException(whileInactive, "The manager is starting or stopping. Try again soon."));
    }

    private static ApiException badCursor(String after) {
        return new ApiException(
                ApiException.Code.BAD_REQUEST,
                "after is '%s', but must be the next of an earlier page".formatted(after));
    }
}
