package dev.heddle.manager.operators;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.FleetView;
import dev.heddle.api.Launch;
import dev.heddle.api.LogLines;
import dev.heddle.api.LogQuery;
import dev.heddle.api.Management;
import dev.heddle.api.Notice;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.ShellTicket;
import dev.heddle.api.Size;
import dev.heddle.api.Vitals;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.Tags;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.access.Action;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.access.Identity;
import dev.heddle.manager.logs.PassDesk;
import dev.heddle.manager.origin.Origins;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Lane;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.Facet;
import dev.heddle.store.history.Search;
import dev.heddle.yarn.queues.QueueSource;
import dev.heddle.yarn.security.Allowance;
import dev.heddle.yarn.web.Launches;
import dev.heddle.yarn.wire.Limits;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;

/** The rest of what the console can do with this manager, for one caller. */
final class ClusterManagement extends ClusterOperations implements Management {
    ClusterManagement(Facilities shared, Identity visitor) {
        super(shared, visitor);
    }

    @Override
    public Vitals vitals() {
        return active().observers().vitals(views);
    }

    @Override
    public Vitals.Software software() {
        return new Vitals.Software(
                VersionInfo.getVersion(),
                VersionInfo.getBuildVersion(),
                VersionInfo.getDate(),
                active().proxyUrl(),
                shared.scheme,
                views.types().all().stream().collect(toMap(ResourceTypes.Type::name, ResourceTypes.Type::unit)));
    }

    @Override
    public Map<ApplicationView.State, Long> countByState(Set<String> types) {
        return ask(now -> completedFuture(now.published()
                .unordered()
                .filter(Search.ALL.with(Facet.TYPE, types)::matches)
                .collect(groupingBy(
                        status -> ApplicationView.State.valueOf(status.state().name()), Collectors.counting()))));
    }

    @Override
    public List<Vitals.Sample> samples(Duration span) {
        return active().observers().samples(span);
    }

    @Override
    public List<Notice> notices() {
        return active().observers().notices().stream().filter(sight()::mayView).toList();
    }

    @Override
    public List<ContainerView> failures(String applicationId, int limit) {
        ApplicationStatus status = find(applicationId);
        return ask(now -> now.lookup().ended(status))
                .all()
                .filter(ended -> ended.exit().isFailure())
                .sorted(Comparator.comparingLong(EndedContainer::endedMillis))
                .limit(limit)
                .map(views::container)
                .toList();
    }

    @Override
    public ApplicationView summary(String applicationId) {
        return sight().view(entry(applicationId));
    }

    @Override
    public ContainerView container(String id) {
        ContainerKey key = containerKey(id);
        ApplicationStatus status = find(key.application().toString());
        return ask(now -> now.lookup().live(key))
                .map(views::container)
                .or(() -> ask(now -> now.lookup().ended(status)).find(key).map(views::container))
                .orElseThrow(() -> noSuchContainer(id));
    }

    @Override
    public List<ContainerView> containersOn(String nodeId) {
        NodeKey node = findNode(nodeId).address().id();
        Sight sight = sight();
        return ask(now -> now.writer().submit(Lane.USERS, core -> core.cluster().containersOn(node))).stream()
                .filter(container -> sight.mayView(container.info().id().application()))
                .map(views::container)
                .toList();
    }

    @Override
    public void logs(String applicationId, LogQuery query, LogLines.Sink sink) throws IOException {
        Entry.Application application = entry(applicationId);
        act(
                Action.READ_LOGS,
                applicationId,
                now -> completedFuture(Gatekeeper.withReadableLogs(
                        caller(), application, now.published().queues())));
        try {
            shared.streams.begin(visitor.account());
        } catch (Allowance.OverLimit e) {
            throw new ApiException(ApiException.Code.TOO_MANY, String.valueOf(e.getMessage()));
        }
        try {
            PassDesk passes = active().passes();
            ApplicationKey id = ApplicationKey.parse(applicationId).orElseThrow();
            shared.logs.read(
                    this,
                    shared.logs.agentsFor(visitor.user(), () -> Optional.of(passes.issue(id, visitor.user()))),
                    applicationId,
                    query,
                    sink);
        } finally {
            shared.streams.end(visitor.account());
        }
    }

    @Override
    public Optional<String> logSearch(ApplicationView application) {
        return shared.logSearch
                .filter(url -> application.tags().stream()
                        .anyMatch(tag -> tag.replace(':', '=').replace(" ", "").equalsIgnoreCase(Tags.SHIP_LOGS)))
                .map(url -> url.replace("{application}", application.id()));
    }

    @Override
    public ShellTicket openShell(String containerId) {
        return act(
                Action.SHELL,
                containerId,
                now -> now.shells().open(visitor.user(), visitor.who().from(), containerKey(containerId)));
    }

    @Override
    public List<ShellVisit> shellVisits(String applicationId) {
        ApplicationKey id = find(applicationId).id();
        return ask(now -> now.lookup().shells(id)).stream()
                .map(visit -> new ShellVisit(
                        visit.container().toString(), visit.user(), visit.from(), visit.atMillis(), visit.refusal()))
                .toList();
    }

    @Override
    public Launch.Offer newApplication() {
        return act(
                Action.NEW_ID,
                "",
                now -> completedFuture(new Launch.Offer(
                        now.applications().newId().toString(),
                        views.size(now.published().largestContainer()))));
    }

    @Override
    public void submit(Launch launch, @Nullable String owner, String traceparent) {
        String user = owner != null && visitor.standing() == Identity.Standing.OPERATOR ? owner : visitor.user();
        act(
                Action.SUBMIT,
                "%s to %s, as %s".formatted(launch.id(), launch.queue(), user),
                now -> now.applications()
                        .submit(visitor, user, Launches.onWire(launch), new Origins.Call(null, "", traceparent)));
    }

    @Override
    public void move(String applicationId, String queue) {
        change(
                Action.MOVE,
                applicationId,
                " to " + queue,
                id -> new Command.Move(caller(), id, Limits.whole(queue.strip(), Limits.NAME_CHARS, "queue name")));
    }

    @Override
    public void setPriority(String applicationId, int priority) {
        change(
                Action.SET_PRIORITY,
                applicationId,
                " to " + priority,
                id -> new Command.SetPriority(caller(), id, priority));
    }

    @Override
    public void setDeadline(String applicationId, long atMillis) {
        change(Action.SET_DEADLINE, applicationId, "", id -> new Command.SetDeadline(caller(), id, atMillis));
    }

    private void change(Action action, String applicationId, String detail, Function<ApplicationKey, Command> command) {
        ApplicationStatus status = entry(applicationId).status();
        ApplicationKey id = status.id();
        if (status.state().ended()) {
            throw new ApiException(ApiException.Code.BAD_REQUEST, id + " has ended, and can no longer be changed.");
        }
        // Made here, since finding the caller's groups may block.
        act(action, id + detail, now -> {
            Command change = command.apply(id);
            return now.writer().submitDurably(Lane.USERS, core -> core.apply(change));
        });
    }

    @Override
    public FleetView fleet() {
        return act(Action.INSPECT, "the fleet", now -> completedFuture(shared.fleet.get()));
    }

    @Override
    public Labels labels() {
        Published published = active().published();
        return new Labels(new TreeMap<>(published.nodeSettings().partitions()), published.labelByNode());
    }

    @Override
    public void addLabels(Map<String, Boolean> labels) {
        act(Action.EDIT_LABELS, "add " + labels, now -> new NodeEdits(now).addLabels(labels));
    }

    @Override
    public void removeLabels(Set<String> labels) {
        act(Action.EDIT_LABELS, "remove " + labels, now -> new NodeEdits(now).removeLabels(labels));
    }

    @Override
    public void labelNodes(Map<String, String> labels) {
        act(Action.EDIT_NODES, "labels " + labels, now -> new NodeEdits(now).replaceLabels(labels, false));
    }

    @Override
    public void resize(String nodeId, @Nullable Size capacity) {
        NodeStatus node = findNode(nodeId);
        act(
                Action.EDIT_NODES,
                nodeId + " to " + (capacity == null ? "its own size" : capacity.describe()),
                now -> capacity == null
                        ? new NodeEdits(now).restoreSize(nodeId)
                        : new NodeEdits(now).resize(Map.of(nodeId, views.amount(capacity, node.capacity()))));
    }

    @Override
    public void requireAdministrator(String subject) {
        act(Action.INSPECT, subject, now -> completedFuture(subject));
    }

    @Override
    public QueuesInForce queuesInForce() {
        return act(
                Action.INSPECT,
                "the queue file",
                now -> completedFuture(QueueDrafts.inForce(now.queues().inForce())));
    }

    @Override
    public long queuesVersion() {
        return active().queues().inForce().importedMillis();
    }

    @Override
    public boolean hasFairQueues() {
        return active().queues().inForce().source().kind() == QueueSource.Kind.FAIR;
    }

    @Override
    public void replaceQueues(QueueDraft draft, long version) {
        act(
                Action.EDIT_QUEUES,
                draft.file(),
                now -> completedFuture(now.queues().edit(QueueDrafts.source(draft), version)));
    }

    @Override
    public SortedMap<String, String> capacitySettings() {
        return act(
                Action.INSPECT, "the queue file", now -> completedFuture(QueueDrafts.capacitySettings(now.queues())));
    }

    @Override
    public QueueDraft capacityDraft(Map<String, String> settings) {
        return QueueDrafts.ofCapacitySettings(settings, queuesInForce().draft().file());
    }

    private static ContainerKey containerKey(String id) {
        return ContainerKey.parse(id).orElseThrow(() -> noSuchContainer(id));
    }

    private static ApiException noSuchContainer(String id) {
        return new ApiException(ApiException.Code.NOT_FOUND, "No such container: " + id);
    }
}
