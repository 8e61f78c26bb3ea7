package dev.heddle.api.merge;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.FleetView;
import dev.heddle.api.Launch;
import dev.heddle.api.LogLines;
import dev.heddle.api.LogQuery;
import dev.heddle.api.Management;
import dev.heddle.api.ManyClusters;
import dev.heddle.api.Notice;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.ShellTicket;
import dev.heddle.api.Size;
import dev.heddle.api.Vitals;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rest of what a console does with several clusters, for one request. A change goes to one cluster, so none is half made. */
public final class MergedManagement extends MergedOperations<Management> implements ManyClusters {
    /** What the router does itself. */
    public interface Desk {
        Optional<Home> homeOf(String applicationId);

        String newApplicationId();

        /**
         * Chooses a cluster, stores that choice, and submits there.
         *
         * @param cluster the one that the caller has named, if it has
         */
        void submit(Launch launch, @Nullable String cluster, @Nullable String owner, String traceparent);

        /** Its own, for the clusters' resource types. */
        Vitals.Software software(Map<String, String> units);

        /** The clusters' totals under its own id, version and start. */
        ClusterView asOwn(ClusterView totals);
    }

    private final Desk desk;
    private final @Nullable String chosen;

    public MergedManagement(Fan<Management> fan, Desk desk) {
        this(fan, desk, null);
    }

    private MergedManagement(Fan<Management> fan, Desk desk, @Nullable String chosen) {
        super(fan, desk::homeOf);
        this.desk = desk;
        this.chosen = chosen;
    }

    @Override
    public List<String> names() {
        return fan.names();
    }

    @Override
    public ManyClusters only(String name) {
        return new MergedManagement(fan.only(name), desk, name);
    }

    @Override
    public <T> Map<String, T> fromEach(Function<Management, T> question) {
        return fan.fromEach(question);
    }

    @Override
    public String proxyOf(String applicationId) {
        return clusterOf(applicationId).software().proxy();
    }

    @Override
    public ClusterView cluster() {
        return chosen == null ? desk.asOwn(super.cluster()) : super.cluster();
    }

    @Override
    public Vitals vitals() {
        return Sums.vitals(fromEach(Management::vitals).values());
    }

    @Override
    public Vitals.Software software() {
        return desk.software(
                Sums.byKey(fromEach(Management::software).values(), Vitals.Software::units, (first, second) -> first));
    }

    @Override
    public Map<ApplicationView.State, Long> countByState(Set<String> types) {
        return Sums.byKey(
                fromEach(cluster -> {
                            Map<ApplicationView.State, Long> counts = new HashMap<>(cluster.countByState(types));
                            if (types.isEmpty()) {
                                cluster.countByState(Set.of(LOAN))
                                        .forEach((state, loans) -> counts.computeIfPresent(
                                                state, (same, all) -> Math.max(0, all - loans)));
                            }
                            return counts;
                        })
                        .values(),
                counts -> counts,
                Long::sum);
    }

    @Override
    public List<Vitals.Sample> samples(Duration span) {
        return Sums.samples(fromEach(cluster -> cluster.samples(span)).values());
    }

    @Override
    public List<Notice> notices() {
        return fromEach(Management::notices).entrySet().stream()
                .flatMap(each -> each.getValue().stream().map(notice -> notice.in(each.getKey())))
                .sorted(Comparator.comparingLong(Notice::atMillis).reversed())
                .toList();
    }

    @Override
    public List<ContainerView> failures(String applicationId, int limit) {
        return clusterOf(applicationId).failures(applicationId, limit);
    }

    @Override
    public ApplicationView summary(String applicationId) {
        return atHome(clusterOf(applicationId).summary(applicationId));
    }

    @Override
    boolean shows(Management cluster, String id) {
        requireOwn(cluster.summary(id));
        return true;
    }

    @Override
    public ContainerView container(String id) {
        return clusterOf(id).container(id);
    }

    @Override
    public List<ContainerView> containersOn(String nodeId) {
        return fan.cluster(ownerOf(nodeId)).containersOn(nodeId);
    }

    @Override
    public void logs(String applicationId, LogQuery query, LogLines.Sink sink) throws IOException {
        clusterOf(applicationId).logs(applicationId, query, sink);
    }

    @Override
    public Optional<String> logSearch(ApplicationView application) {
        return clusterOf(application.id()).logSearch(application.outline());
    }

    @Override
    public ShellTicket openShell(String containerId) {
        return clusterOf(containerId).openShell(containerId);
    }

    @Override
    public List<ShellVisit> shellVisits(String applicationId) {
        return clusterOf(applicationId).shellVisits(applicationId);
    }

    @Override
    public Launch.Offer newApplication() {
        return new Launch.Offer(desk.newApplicationId(), vitals().largestContainer());
    }

    @Override
    public void submit(Launch launch, @Nullable String owner, String traceparent) {
        desk.submit(launch, chosen, owner, traceparent);
    }

    @Override
    public ApplicationView kill(String applicationId, String note) {
        return atHome(clusterOf(applicationId).kill(applicationId, note));
    }

    @Override
    public void move(String applicationId, String queue) {
        clusterOf(applicationId).move(applicationId, queue);
    }

    @Override
    public void setPriority(String applicationId, int priority) {
        clusterOf(applicationId).setPriority(applicationId, priority);
    }

    @Override
    public void setDeadline(String applicationId, long atMillis) {
        clusterOf(applicationId).setDeadline(applicationId, atMillis);
    }

    /** Clusters that share a fleet each show all of it. */
    @Override
    public FleetView fleet() {
        Map<String, FleetView.Target> targets = new TreeMap<>();
        fromEach(Management::fleet)
                .values()
                .forEach(fleet -> fleet.targets().forEach(target -> targets.putIfAbsent(target.target(), target)));
        return new FleetView(List.copyOf(targets.values()));
    }

    @Override
    public Labels labels() {
        Collection<Labels> all = fromEach(Management::labels).values();
        return new Labels(
                Sums.byKey(all, Labels::exclusive, Boolean::logicalOr),
                Sums.byKey(all, Labels::byNode, (first, second) -> first));
    }

    @Override
    public void addLabels(Map<String, Boolean> labels) {
        sole().addLabels(labels);
    }

    @Override
    public void removeLabels(Set<String> labels) {
        sole().removeLabels(labels);
    }

    /** One node that has registered finds its own cluster. */
    @Override
    public void labelNodes(Map<String, String> labels) {
        String only = labels.size() == 1 ? labels.keySet().iterator().next() : "";
        (names().size() > 1 && only.contains(":") ? fan.cluster(ownerOf(only)) : sole()).labelNodes(labels);
    }

    @Override
    public void resize(String nodeId, @Nullable Size capacity) {
        fan.cluster(ownerOf(nodeId)).resize(nodeId, capacity);
    }

    /** Of any of them. The cluster that gets the change checks again. */
    @Override
    public void requireAdministrator(String subject) {
        var unused = fan.firstThatKnow(
                cluster -> {
                    cluster.requireAdministrator(subject);
                    return subject;
                },
                Duration.ZERO);
    }

    @Override
    public QueuesInForce queuesInForce() {
        return sole().queuesInForce();
    }

    @Override
    public long queuesVersion() {
        return sole().queuesVersion();
    }

    @Override
    public boolean hasFairQueues() {
        return !fromEach(Management::hasFairQueues).containsValue(false);
    }

    @Override
    public void replaceQueues(QueueDraft draft, long version) {
        sole().replaceQueues(draft, version);
    }

    @Override
    public SortedMap<String, String> capacitySettings() {
        return sole().capacitySettings();
    }

    @Override
    public QueueDraft capacityDraft(Map<String, String> settings) {
        return sole().capacityDraft(settings);
    }
}
