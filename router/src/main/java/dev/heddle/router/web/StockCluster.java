package dev.heddle.router.web;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Launch;
import dev.heddle.api.Line;
import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.api.Vitals;
import dev.heddle.api.merge.Place;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.router.members.Member;
import dev.heddle.router.members.Survey;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Managers;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Tls;
import dev.heddle.yarn.web.Launches;
import dev.heddle.yarn.web.WebAddress;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.Ids;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAttemptReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationTimeoutTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationUpdateTimeoutMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStatisticsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceTypeInfoProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetAllResourceTypeInfoRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetClusterNodesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainersRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNodesToLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.KillApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.MoveApplicationAcrossQueuesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SubmitApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationPriorityRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationTimeoutsRequestProto;
import org.apache.hadoop.yarn.util.Times;
import org.jspecify.annotations.Nullable;

/**
 * A stock member, for one caller. It is called through the client protocol and not its REST API, because there a proxy user's word is
 * never passed over: a web filter that ignored {@code doAs} would serve the caller as the router.
 */
final class StockCluster extends StockLimits {
    static final String VERSION = "stock YARN";

    private static final Duration KILL_PAUSE = Duration.ofMillis(100);

    private final Member member;
    private final Audit.Who caller;

    StockCluster(Member member, Audit.Who caller) {
        this.member = member;
        this.caller = caller;
    }

    /** Its id is known only by its applications', so it has none here. */
    @Override
    public ClusterView cluster() {
        List<NodeView> serving = serving(allNodes());
        QueueStatisticsProto figures = root().getQueueStatistics();
        return new ClusterView(
                0,
                VERSION,
                0,
                serving.size(),
                sum(serving, NodeView::capacity),
                sum(serving, NodeView::used),
                (int) figures.getNumAppsPending(),
                (int) figures.getNumAppsRunning());
    }

    @Override
    public Page<ApplicationView> applications(ApplicationFilter filter, PageRequest page) {
        Optional<Place> after = Optional.ofNullable(page.after()).map(Place::parse);
        return Page.of(
                matching(filter)
                        .filter(each -> after.isEmpty() || Place.NEWEST_FIRST.compare(Place.of(each), after.get()) > 0)
                        .sorted(Comparator.comparing(Place::of, Place.NEWEST_FIRST)),
                page,
                each -> Place.of(each).cursor());
    }

    /** It records no origins, so none matches a cause. */
    private Stream<ApplicationView> matching(ApplicationFilter filter) {
        if (filter.cause() != null) {
            return Stream.of();
        }
        GetApplicationsRequestProto.Builder request = GetApplicationsRequestProto.newBuilder()
                .addAllApplicationTypes(filter.types())
                .addAllApplicationTags(filter.tags().stream()
                        .map(tag -> tag.toLowerCase(Locale.ROOT))
                        .toList())
                .addAllUsers(Stream.ofNullable(filter.user()).toList());
        Optional.ofNullable(filter.name()).ifPresent(request::setName);
        String queue = StockViews.path(Objects.toString(filter.queue(), "root"));
        String text = Objects.toString(filter.text(), "").toLowerCase(Locale.ROOT);
        return read(manager -> manager.getApplications(null, request.build())).getApplicationsList().stream()
                .map(StockViews::application)
                .filter(each -> (filter.states().isEmpty() || filter.states().contains(each.state()))
                        && (filter.verdicts().isEmpty() || filter.verdicts().contains(each.verdict()))
                        && (each.queue() + ".").startsWith(queue + ".")
                        && each.name().toLowerCase(Locale.ROOT).contains(text)
                        && isWithin(each.submittedAtMillis(), filter.submitted())
                        && isWithin(Objects.requireNonNullElse(each.endedAtMillis(), 0L), filter.ended()));
    }

    private static boolean isWithin(long millis, ApplicationFilter.Span span) {
        return span.fromMillis() <= millis && millis <= span.toMillis();
    }

    @Override
    public Map<ApplicationView.State, Long> countByState(Set<String> types) {
        return matching(ApplicationFilter.ofTypes(types))
                .collect(groupingBy(ApplicationView::state, Collectors.counting()));
    }

    @Override
    public ApplicationView summary(String applicationId) {
        GetApplicationReportRequestProto request = GetApplicationReportRequestProto.newBuilder()
                .setApplicationId(onWire(applicationId))
                .build();
        return StockViews.application(
                read(manager -> manager.getApplicationReport(null, request)).getApplicationReport());
    }

    @Override
    public ApplicationDetail application(String id) {
        List<ApplicationAttemptReportProto> attempts = attempts(id);
        List<ContainerView> live = live(attempts);
        return new ApplicationDetail(
                summary(id),
                attempts.stream()
                        .map(attempt -> StockViews.attempt(attempt, live))
                        .toList());
    }

    @Override
    public Page<ContainerView> containers(String applicationId, PageRequest page) {
        String after = Objects.toString(page.after(), "");
        return Page.of(
                live(attempts(applicationId)).stream().filter(each -> each.id().compareTo(after) > 0),
                page,
                ContainerView::id);
    }

    @Override
    public ContainerView container(String id) {
        return ContainerKey.parse(id).stream()
                .flatMap(key -> live(attempts(key.application().toString())).stream())
                .filter(each -> each.id().equals(id))
                .findAny()
                .orElseThrow(() -> new ApiException(ApiException.Code.NOT_FOUND, "No such container: " + id));
    }

    private List<ApplicationAttemptReportProto> attempts(String id) {
        GetApplicationAttemptsRequestProto request = GetApplicationAttemptsRequestProto.newBuilder()
                .setApplicationId(onWire(id))
                .build();
        return read(manager -> manager.getApplicationAttempts(null, request)).getApplicationAttemptsList();
    }

    private List<ContainerView> live(List<ApplicationAttemptReportProto> attempts) {
        return attempts.stream()
                .skip(Math.max(0, attempts.size() - 1))
                .map(latest -> GetContainersRequestProto.newBuilder()
                        .setApplicationAttemptId(latest.getApplicationAttemptId())
                        .build())
                .flatMap(request -> read(manager -> manager.getContainers(null, request)).getContainersList().stream())
                .map(StockViews::container)
                .sorted(Comparator.comparing(ContainerView::id))
                .toList();
    }

    @Override
    public Page<NodeView> nodes(PageRequest page) {
        String after = Objects.toString(page.after(), "");
        return Page.of(allNodes().stream().filter(node -> node.id().compareTo(after) > 0), page, NodeView::id);
    }

    @Override
    public NodeView node(String id) {
        return allNodes().stream()
                .filter(node -> node.id().equals(id))
                .findAny()
                .orElseThrow(() -> ApiException.noSuchNode(id));
    }

    private List<NodeView> allNodes() {
        return read(manager -> manager.getClusterNodes(null, GetClusterNodesRequestProto.getDefaultInstance()))
                .getNodeReportsList()
                .stream()
                .map(StockViews::node)
                .sorted(Comparator.comparing(NodeView::id))
                .toList();
    }

    private static List<NodeView> serving(List<NodeView> nodes) {
        return nodes.stream()
                .filter(node -> node.state() == NodeView.State.RUNNING)
                .toList();
    }

    private static Size sum(List<NodeView> nodes, Function<NodeView, Size> part) {
        return nodes.stream().map(part).reduce(Size.NONE, Size::plus);
    }

    @Override
    public QueueView queues() {
        return StockViews.queue(
                root(),
                sum(
                        serving(allNodes()).stream()
                                .filter(node -> node.partition().isEmpty())
                                .toList(),
                        NodeView::capacity));
    }

    @Override
    public boolean hasFairQueues() {
        return StockViews.isFair(root());
    }

    private QueueInfoProto root() {
        return read(manager -> manager.getQueueInfo(null, Survey.ALL_QUEUES)).getQueueInfo();
    }

    /** What only Heddle counts adds nothing to the sums. */
    @Override
    public Vitals vitals() {
        List<NodeView> nodes = allNodes();
        QueueInfoProto root = root();
        QueueView books = StockViews.queue(root, Size.NONE);
        QueueStatisticsProto figures = root.getQueueStatistics();
        return new Vitals(
                new Vitals.Sample(
                        System.currentTimeMillis(),
                        sum(serving(nodes), NodeView::capacity),
                        books.asked(),
                        sum(nodes, NodeView::used),
                        null,
                        Size.NONE),
                books.reserved(),
                StockViews.size(Outcomes.await(member.offer(), Line.USUAL_PATIENCE, caller)),
                nodes.stream().collect(toMap(NodeView::state, node -> 1, Integer::sum)),
                0,
                Map.of(),
                new Vitals.Counts(
                        figures.getNumAppsSubmitted(),
                        figures.getNumAppsCompleted(),
                        figures.getNumAppsFailed(),
                        figures.getNumAppsKilled(),
                        figures.getNumAppsFailed(),
                        0,
                        0,
                        0,
                        0,
                        0),
                0,
                0,
                true,
                false,
                null);
    }

    /** The router says only its own version. */
    @Override
    public Vitals.Software software() {
        Settings site = member.settings();
        return new Vitals.Software(
                "",
                "",
                "",
                site.optionalText(YarnConfiguration.PROXY_ADDRESS)
                        .value()
                        .map(address -> Tls.scheme(site) + "://" + address)
                        .orElseGet(() -> Strings.CS.removeEnd(
                                WebAddress.ofManagers(site).get(0).console().toString(), "/")),
                Tls.scheme(site),
                read(manager -> manager.getResourceTypeInfo(
                                null, GetAllResourceTypeInfoRequestProto.getDefaultInstance()))
                        .getResourceTypeInfoList()
                        .stream()
                        .collect(toMap(ResourceTypeInfoProto::getName, ResourceTypeInfoProto::getUnits)));
    }

    @Override
    public Labels labels() {
        Labels labels = new Labels(new TreeMap<>(), new TreeMap<>());
        read(manager -> manager.getClusterNodeLabels(null, GetClusterNodeLabelsRequestProto.getDefaultInstance()))
                .getNodeLabelsList()
                .forEach(label -> labels.exclusive().put(label.getName(), label.getIsExclusive()));
        read(manager -> manager.getNodeToLabels(null, GetNodesToLabelsRequestProto.getDefaultInstance()))
                .getNodeToLabelsList()
                .forEach(node -> node.getNodeLabelsList()
                        .forEach(label -> labels.byNode()
                                .put(
                                        Strings.CS.removeEnd(
                                                Ids.node(node.getNodeId()).toString(), ":0"),
                                        label)));
        return labels;
    }

    @Override
    public void submit(Launch launch, @Nullable String owner, String traceparent) {
        SubmitApplicationRequestProto request = SubmitApplicationRequestProto.newBuilder()
                .setApplicationSubmissionContext(Launches.onWire(launch))
                .build();
        change(manager -> manager.submitApplication(null, request));
    }

    @Override
    public ApplicationView kill(String applicationId) {
        return kill(applicationId, "");
    }

    /** Stock answers at once, and is asked again until the kill is done. */
    @Override
    public ApplicationView kill(String applicationId, String note) {
        KillApplicationRequestProto request = KillApplicationRequestProto.newBuilder()
                .setApplicationId(onWire(applicationId))
                .setDiagnostics(note)
                .build();
        Instant deadline = Instant.now().plus(Line.USUAL_PATIENCE);
        while (Instant.now().isBefore(deadline)) {
            var unused = read(manager -> manager.forceKillApplication(null, request));
            ApplicationView after = summary(applicationId);
            if (after.state().hasEnded()) {
                return after;
            }
            LockSupport.parkNanos(KILL_PAUSE.toNanos());
        }
        throw new ApiException(
                ApiException.Code.UNAVAILABLE, applicationId + " is still being killed. It is safe to ask again.");
    }

    @Override
    public void move(String applicationId, String queue) {
        MoveApplicationAcrossQueuesRequestProto request = MoveApplicationAcrossQueuesRequestProto.newBuilder()
                .setApplicationId(onWire(applicationId))
                .setTargetQueue(queue)
                .build();
        change(manager -> manager.moveApplicationAcrossQueues(null, request));
    }

    @Override
    public void setPriority(String applicationId, int priority) {
        UpdateApplicationPriorityRequestProto request = UpdateApplicationPriorityRequestProto.newBuilder()
                .setApplicationId(onWire(applicationId))
                .setApplicationPriority(Containers.priority(priority))
                .build();
        change(manager -> manager.updateApplicationPriority(null, request));
    }

    @Override
    public void setDeadline(String applicationId, long atMillis) {
        UpdateApplicationTimeoutsRequestProto request = UpdateApplicationTimeoutsRequestProto.newBuilder()
                .setApplicationId(onWire(applicationId))
                .addApplicationTimeouts(ApplicationUpdateTimeoutMapProto.newBuilder()
                        .setApplicationTimeoutType(ApplicationTimeoutTypeProto.APP_TIMEOUT_LIFETIME)
                        .setExpireTime(Times.formatISO8601(atMillis)))
                .build();
        change(manager -> manager.updateApplicationTimeouts(null, request));
    }

    private <R> R read(Managers.Call<ApplicationClientProtocolPB, R> call) {
        return Outcomes.await(member.call(caller.user(), call), Line.USUAL_PATIENCE, caller);
    }

    private void change(Managers.Call<ApplicationClientProtocolPB, ?> call) {
        var unused = Outcomes.await(member.call(caller.user(), call), Member.PATIENCE, caller);
    }

    private static ApplicationIdProto onWire(String id) {
        return Ids.onWire(ApplicationKey.parse(id).orElseThrow(() -> ApiException.noSuchApplication(id)));
    }
}
