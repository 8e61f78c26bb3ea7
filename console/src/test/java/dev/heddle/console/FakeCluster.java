package dev.heddle.console;

import dev.heddle.api.Advice;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ApplicationView.State;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.api.Usage;
import dev.heddle.api.Why;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A cluster that holds whatever applications a test gives it. */
final class FakeCluster implements Operations {
    static final Size SIZE = new Size(8192, 8, Map.of("yarn.io/gpu", 2L));
    static final NodeView NODE = new NodeView(
            "worker:45454",
            "worker:8042",
            "/default-rack",
            "",
            NodeView.State.RUNNING,
            "",
            "1",
            5,
            1,
            SIZE,
            new Size(1024, 0.5, Map.of()),
            Size.NONE,
            null);
    static final Why WHY = new Why(List.of(new Why.Reason("QUEUE_FULL", "The queue is full.", null)));

    private final NavigableMap<String, ApplicationView> applications =
            new ConcurrentSkipListMap<>(Comparator.reverseOrder());

    final List<String> drains = new CopyOnWriteArrayList<>();
    volatile boolean isStandby;

    ApplicationView add(String name, State state, String trackingUrl) {
        return put("application_1_%04d".formatted(applications.size() + 1), name, state, trackingUrl);
    }

    private ApplicationView put(String id, String name, State state, String trackingUrl) {
        applications.put(
                id,
                new ApplicationView(
                        id,
                        name,
                        "TEST",
                        "ann",
                        "root.etl.nightly",
                        List.of(),
                        state,
                        null,
                        0.5,
                        1_000,
                        null,
                        1,
                        SIZE,
                        name,
                        trackingUrl));
        return applications.get(id);
    }

    @Override
    public ClusterView cluster() {
        if (isStandby) {
            throw ApiException.standby();
        }
        return new ClusterView(1, "1", 1_234, 1, SIZE, Size.NONE, 0, applications.size());
    }

    @Override
    public Page<ApplicationView> applications(ApplicationFilter filter, PageRequest page) {
        Map<String, ApplicationView> rest =
                page.after() == null ? applications : applications.tailMap(page.after(), false);
        return Page.of(rest.values().stream().filter(filter::matches), page, ApplicationView::id);
    }

    @Override
    public ApplicationDetail application(String id) {
        if (isStandby) {
            throw ApiException.standby();
        }
        if (!applications.containsKey(id)) {
            throw ApiException.noSuchApplication(id);
        }
        AttemptView.Master master = new AttemptView.Master("container_1_0001_01_000001", NODE.id(), NODE.httpAddress());
        return new ApplicationDetail(
                applications.get(id),
                List.of(
                        new AttemptView(
                                "appattempt_1_0001_000001",
                                1,
                                AttemptView.State.FAILED,
                                1,
                                2L,
                                master,
                                applications.get(id).name()),
                        new AttemptView(
                                "appattempt_1_0001_000002", 2, AttemptView.State.SCHEDULED, 3, null, null, "")));
    }

    @Override
    public Page<ContainerView> containers(String applicationId, PageRequest page) {
        return new Page<>(
                List.of(new ContainerView(
                        "container_1_0001_01_000001",
                        NODE.id(),
                        NODE.httpAddress(),
                        ContainerView.State.RUNNING,
                        SIZE,
                        1,
                        null,
                        "")),
                null);
    }

    @Override
    public Page<NodeView> nodes(PageRequest page) {
        return new Page<>(List.of(NODE), null);
    }

    @Override
    public NodeView node(String id) {
        if (!id.equals(NODE.id())) {
            throw ApiException.noSuchNode(id);
        }
        return NODE;
    }

    @Override
    public QueueView queues() {
        return new QueueView(
                "root",
                SIZE,
                SIZE,
                SIZE,
                SIZE,
                Size.NONE,
                Size.NONE,
                Size.NONE,
                0,
                0,
                List.of(),
                List.of(new QueueView(
                        "root.etl",
                        SIZE,
                        SIZE,
                        SIZE,
                        SIZE,
                        Size.NONE,
                        Size.NONE,
                        Size.NONE,
                        0,
                        0,
                        List.of(),
                        List.of())));
    }

    @Override
    public Usage usage(String applicationId, int limit) {
        throw new ApiException(ApiException.Code.NOT_FOUND, applicationId + " " + limit);
    }

    @Override
    public Advice advice(String name, String user) {
        throw new ApiException(ApiException.Code.NOT_FOUND, name + " " + user);
    }

    @Override
    public Plan plan(QueueDraft draft) {
        return new Plan(List.of(), List.of(), List.of(draft.text()), true);
    }

    @Override
    public Why why(String applicationId) {
        return WHY;
    }

    @Override
    public ApplicationView kill(String applicationId) {
        return put(applicationId, application(applicationId).application().name(), State.KILLED, null);
    }

    @Override
    public NodeView drain(String nodeId, Duration timeout) {
        drains.add(node(nodeId).id() + " " + timeout);
        return NODE;
    }

    @Override
    public NodeView cancelDrain(String nodeId) {
        drains.add(node(nodeId).id() + " cancelled");
        return NODE;
    }
}
