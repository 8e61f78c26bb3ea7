package dev.heddle.manager.published;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.Position;
import dev.heddle.yarn.wire.Submissions;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAccessTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.jspecify.annotations.Nullable;

/** The latest status of everything. Only the writer changes it; any thread reads it, and never holds the writer up. */
public final class Published {
    private final Map<ApplicationKey, ApplicationStatus> applications = new ConcurrentHashMap<>();

    /** Apart from the statuses, so that the writer searches it only when an application comes or goes. */
    private final NavigableSet<Position> newestFirst = new ConcurrentSkipListSet<>(Comparator.reverseOrder());

    private final Map<ApplicationKey, ApplicationSubmissionContextProto> launches = new ConcurrentHashMap<>();
    private final ConcurrentNavigableMap<String, NodeStatus> nodes = new ConcurrentSkipListMap<>();
    private final PastContainers past = new PastContainers();
    private final Footprints footprints = new Footprints();
    private final Uploads uploads;
    private volatile @Nullable QueueTree queues;
    private volatile Resources largestContainer = Resources.NONE;
    private volatile NodeSettings nodeSettings;

    /** Among the ids that this manager has given out. */
    private volatile ApplicationKey latestForgotten;

    public Published(long clusterTimestamp, NodeSettings nodeSettings, Uploads uploads) {
        latestForgotten = new ApplicationKey(clusterTimestamp, 0);
        this.uploads = uploads;
        this.nodeSettings = nodeSettings;
    }

    public Optional<ApplicationStatus> application(ApplicationKey id) {
        return Optional.ofNullable(applications.get(id));
    }

    /** Refuses an id that is unknown. */
    public ApplicationStatus require(ApplicationKey id) {
        return application(id)
                .orElseThrow(() ->
                        new RefusedException(RefusedException.Code.UNKNOWN_APPLICATION, "No such application: " + id));
    }

    /** Newest first. */
    public Stream<ApplicationStatus> applications() {
        return applicationsBelow(Position.TOP);
    }

    public Stream<ApplicationStatus> applicationsBelow(Position position) {
        return newestFirst.tailSet(position, false).stream()
                .map(each -> applications.get(each.id()))
                .filter(Objects::nonNull);
    }

    /** Quicker, where the order does not matter. */
    public Stream<ApplicationStatus> unordered() {
        return applications.values().stream();
    }

    /** The application with its list of viewers, as history would hold it. */
    public Entry.Application entry(ApplicationStatus status) {
        return new Entry.Application(
                status, Submissions.accessList(launch(status.id()), ApplicationAccessTypeProto.APPACCESS_VIEW_APP));
    }

    /** False for an id that cannot have been used and then forgotten, as is nearly every new one. */
    public boolean mayHaveForgotten(ApplicationKey id) {
        return !applications.containsKey(id)
                && (id.clusterTimestamp() != latestForgotten.clusterTimestamp()
                        || id.number() <= latestForgotten.number());
    }

    public Uploads uploads() {
        return uploads;
    }

    /** By {@code host} or {@code host:port}: the labels of the nodes that are in touch, and those set ahead for others. */
    public SortedMap<String, String> labelByNode() {
        SortedMap<String, String> labels = new TreeMap<>();
        nodeSettings
                .overrides()
                .forEach((key, override) -> labels.put(key, Objects.toString(override.partition(), "")));
        liveNodes().forEach(node -> labels.put(node.address().id().toString(), node.partition()));
        labels.values().removeIf(String::isEmpty);
        return labels;
    }

    /** What the manager keeps of a submission beside the core's record; empty for an unknown application. */
    public ApplicationSubmissionContextProto launch(ApplicationKey id) {
        return launches.getOrDefault(id, ApplicationSubmissionContextProto.getDefaultInstance());
    }

    public boolean hasLaunch(ApplicationKey id) {
        return launches.containsKey(id);
    }

    /** By {@code host:port}, in that order. */
    public NavigableMap<String, NodeStatus> nodes() {
        return Collections.unmodifiableNavigableMap(nodes);
    }

    public Stream<NodeStatus> liveNodes() {
        return nodes.values().stream().filter(node -> !node.state().gone());
    }

    /** Unlike the rest, this may be read only on the writer's thread. */
    public PastContainers past() {
        return past;
    }

    /** This too is only for the writer's thread. */
    public Footprints footprints() {
        return footprints;
    }

    public QueueTree queues() {
        return requireNonNull(queues, "recovery publishes the queues");
    }

    public Resources largestContainer() {
        return largestContainer;
    }

    public NodeSettings nodeSettings() {
        return nodeSettings;
    }

    /** Returns the status that this replaces. */
    public @Nullable ApplicationStatus put(ApplicationStatus status) {
        ApplicationStatus before = applications.put(status.id(), status);
        if (before == null) {
            newestFirst.add(Position.of(status));
            footprints.add(status.id(), status.user(), launch(status.id()).getSerializedSize());
        }
        if (status.state().ended()) {
            footprints.remove(status.id());
        }
        return before;
    }

    public void put(ApplicationKey id, ApplicationSubmissionContextProto launch) {
        launches.put(id, launch);
    }

    /** Returns the status that this replaces. */
    public @Nullable NodeStatus put(NodeStatus status) {
        return nodes.put(status.address().id().toString(), status);
    }

    public void put(QueueStatus root, Resources largest) {
        queues = new QueueTree(root);
        largestContainer = largest;
    }

    public void put(NodeSettings settings) {
        nodeSettings = settings;
    }

    public void forget(ApplicationKey id) {
        Optional.ofNullable(applications.remove(id)).map(Position::of).ifPresent(newestFirst::remove);
        uploads.forget(id);
        footprints.remove(id);
        if (id.clusterTimestamp() == latestForgotten.clusterTimestamp() && id.number() > latestForgotten.number()) {
            latestForgotten = id;
        }
        launches.remove(id);
        past.forget(id);
    }

    public void forget(NodeKey id) {
        nodes.remove(id.toString());
    }
}
