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
import dev.heddle.api.Management;
import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.QueueView;
import dev.heddle.api.ShellTicket;
import dev.heddle.api.Size;
import dev.heddle.api.Usage;
import dev.heddle.api.Why;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A cluster that holds whatever applications a test gives it. */
final class FakeCluster {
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
            null,
            Map.of(),
            null,
            null);
    static final Why WHY = new Why(List.of(new Why.Reason("QUEUE_FULL", "The queue is full.", null)));

    private final NavigableMap<String, ApplicationView> applications =
            new ConcurrentSkipListMap<>(Comparator.reverseOrder());

    final List<String> drains = new CopyOnWriteArrayList<>();
    final List<ApplicationFilter> filters = new CopyOnWriteArrayList<>();
    volatile boolean isStandby;
    volatile String shellAgent = "127.0.0.1:1";

    /** The methods below. The rest of the interface is tested on a real manager, and fails here. */
    Management served() {
        return (Management) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Management.class}, (proxy, method, arguments) -> {
                    try {
                        return getClass()
                                .getMethod(method.getName(), method.getParameterTypes())
                                .invoke(this, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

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
                        trackingUrl,
                        ApplicationView.Verdict.UNDEFINED,
                        0,
                        null,
                        null,
                        null,
                        null,
                        false,
                        null,
                        null,
                        Size.NONE,
                        new ApplicationView.Spent(1, 2, new ApplicationView.Preempted(0, 0, 0, 0, 0, 0)),
                        null,
                        List.of(new ApplicationView.Cause(ApplicationView.Cause.Kind.USER, "ann")),
                        null,
                        null));
        return applications.get(id);
    }

    public ClusterView cluster() {
        if (isStandby) {
            throw ApiException.standby();
        }
        return new ClusterView(1, "1", 1_234, 1, SIZE, Size.NONE, 0, applications.size());
    }

    public Page<ApplicationView> applications(ApplicationFilter filter, PageRequest page) {
        Map<String, ApplicationView> rest =
                page.after() == null ? applications : applications.tailMap(page.after(), false);
        return Page.of(
                rest.values().stream()
                        .filter(view -> filters.add(filter)
                                && (filter.states().isEmpty() || filter.states().contains(view.state()))),
                page,
                ApplicationView::id);
    }

    public ApplicationDetail application(String id) {
        if (isStandby) {
            throw ApiException.standby();
        }
        if (!applications.containsKey(id)) {
            throw ApiException.noSuchApplication(id);
        }
        AttemptView.Master master =
                new AttemptView.Master("container_1_0001_01_000001", NODE.id(), NODE.httpAddress(), SIZE);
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
                        "",
                        0,
                        null)),
                null,
                null);
    }

    public Page<NodeView> nodes(PageRequest page) {
        return new Page<>(List.of(NODE), null, null);
    }

    public NodeView node(String id) {
        if (!id.equals(NODE.id())) {
            throw ApiException.noSuchNode(id);
        }
        return NODE;
    }

    public QueueView queues() {
        return queue("root", queue("root.etl"));
    }

    private static QueueView queue(String path, QueueView... children) {
        return new QueueView(
                path,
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
                List.of(children),
                0,
                0,
                0,
                new QueueView.Rules(
                        children.length == 0,
                        false,
                        true,
                        "FAIR",
                        1.0,
                        0,
                        List.of("*"),
                        "",
                        null,
                        5,
                        null,
                        null,
                        null,
                        0,
                        null,
                        null,
                        true,
                        false,
                        false),
                null);
    }

    public Usage usage(String applicationId, int limit) {
        throw new ApiException(ApiException.Code.NOT_FOUND, applicationId + " " + limit);
    }

    public Advice advice(String name, String user) {
        throw new ApiException(ApiException.Code.NOT_FOUND, name + " " + user);
    }

    public Plan plan(QueueDraft draft) {
        return new Plan(List.of(), List.of(), List.of(draft.text()), true);
    }

    public long queuesVersion() {
        return cluster().id();
    }

    public void requireAdministrator(String subject) {}

    public ShellTicket openShell(String container) {
        return new ShellTicket(shellAgent, "unused");
    }

    public Why why(String applicationId) {
        return WHY;
    }

    public ApplicationView kill(String applicationId) {
        return put(applicationId, application(applicationId).application().name(), State.KILLED, null);
    }

    public NodeView drain(String nodeId, Duration timeout) {
        drains.add(node(nodeId).id() + " " + timeout);
        return NODE;
    }

    public NodeView cancelDrain(String nodeId) {
        drains.add(node(nodeId).id() + " cancelled");
        return NODE;
    }
}
