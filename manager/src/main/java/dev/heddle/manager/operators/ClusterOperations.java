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
import dev.heddle.api.Usage;
import dev.heddle.api.Why;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.config.ConfigException;
import java.time.Duration;
import java.util.List;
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

/** The console's view of this manager. The console's threads call it, and wait where the writer has to be asked. */
public final class ClusterOperations implements Operations {
    private final Supplier<Optional<Active>> active;
    private final ApiException.Code whileInactive;
    private final Views views;
    private final Planner planner;

    public ClusterOperations(Supplier<Optional<Active>> active, boolean paired, ResourceTypes types) {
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
        Published published = active().published();
        String after = page.after();
        Stream<ApplicationStatus> rest = after == null
                ? published.applications()
                : published.applicationsBefore(ApplicationKey.parse(after).orElseThrow(() -> badCursor(after)));
        return Page.of(rest.map(views::application).filter(filter::matches), page, ApplicationView::id);
    }

    @Override
    public ApplicationDetail application(String id) {
        ApplicationStatus status = find(id);
        return new ApplicationDetail(
                views.application(status),
                status.attempts().stream().map(Views::attempt).toList());
    }

    @Override
    public Page<ContainerView> containers(String applicationId, PageRequest page) {
        ApplicationKey id = find(applicationId).id();
        String cursor = page.after();
        ContainerKey after = cursor == null ? null : ContainerKey.parse(cursor).orElseThrow(() -> badCursor(cursor));
        record Both(List<ContainerStatus> live, List<EndedContainer> ended) {}
        Both both = ask(now -> now.writer()
                .submit(
                        Lane.USERS,
                        core -> new Both(
                                core.cluster().containers(id, after, page.limit() + 1),
                                now.published().past().of(id))));
        NavigableMap<ContainerKey, ContainerView> byId = new TreeMap<>();
        both.live().forEach(live -> byId.put(live.info().id(), views.container(live)));
        both.ended().forEach(ended -> byId.put(ended.info().id(), views.container(ended)));
        return Page.of((after == null ? byId : byId.tailMap(after, false)).values().stream(), page, ContainerView::id);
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
        ApplicationKey id = find(applicationId).id();
        return views.why(ask(now -> now.writer()
                .submit(Lane.USERS, core -> id, (core, same) -> core.cluster().why(id, core.time()))));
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
    public Plan plan(QueueDraft draft) {
        return ask(now -> completedFuture(planner.plan(now, draft)));
    }

    @Override
    public ApplicationView kill(String applicationId) {
        ApplicationStatus status = find(applicationId);
        Command kill = new Command.Kill(
                Gatekeeper.OPERATOR, status.id(), "Application %s was killed by an operator.".formatted(status.id()));
        ask(now -> now.writer().submitUrgently(Lane.OPERATORS, core -> core.apply(kill)));
        return views.application(active().published().application(status.id()).orElse(status));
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

    private ApplicationStatus find(String id) {
        Published published = active().published();
        return ApplicationKey.parse(id)
                .flatMap(published::application)
                .orElseThrow(() -> ApiException.noSuchApplication(id));
    }

    private NodeStatus findNode(String id) {
        Active now = active();
        return Optional.ofNullable(now.published().nodes().get(id))
                .or(() -> Optional.ofNullable(now.drains().absentNodes().get(id)))
                .orElseThrow(() -> ApiException.noSuchNode(id));
    }

    private <T> T ask(Function<Active, CompletableFuture<T>> request) {
        try {
            return Writer.await(request.apply(active()));
        } catch (RejectedExecutionException e) {
            throw new ApiException(ApiException.Code.UNAVAILABLE, String.valueOf(e.getMessage()));
        } catch (ConfigException e) {
            throw new ApiException(ApiException.Code.BAD_REQUEST, String.valueOf(e.getMessage()));
        } catch (RefusedException e) {
            ApiException.Code code = switch (e.code()) {
                case UNKNOWN_APPLICATION -> ApiException.Code.NOT_FOUND;
                case NOT_STORED -> ApiException.Code.UNAVAILABLE;
                default -> ApiException.Code.BAD_REQUEST;
            };
            throw new ApiException(code, String.valueOf(e.getMessage()));
        }
    }

    private Active active() {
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
