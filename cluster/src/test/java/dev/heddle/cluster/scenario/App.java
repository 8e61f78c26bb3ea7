package dev.heddle.cluster.scenario;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.reason.Reason;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** An application, and its master: one that polls whenever anything happens, and starts every container that it is given. */
public final class App {
    final ApplicationKey id;
    final Job job;

    /** Null while no master is registered. */
    AttemptKey attempt;

    private final Scenario scenario;
    private final Map<ContainerKey, ContainerInfo> running = new LinkedHashMap<>();
    private final List<Exit> ended = new ArrayList<>();
    private final List<NodeStatus> nodeNews = new ArrayList<>();
    private Effect.Delivery last;
    private boolean polls = true;
    private boolean starts = true;

    App(Scenario scenario, ApplicationKey id, Job job) {
        this.scenario = scenario;
        this.id = id;
        this.job = job;
    }

    void register(AttemptKey next, boolean sendsAsks) {
        attempt = next;
        Effect.Registered welcome =
                scenario.ask(new Command.RegisterMaster(next, new MasterAddress("", -1, "")), Effect.Registered.class);
        if (sendsAsks) {
            running.clear();
            welcome.survivors().forEach(container -> running.put(container.id(), container));
        }
        allocate(sendsAsks ? job.asks : List.of(), List.of(), List.of());
    }

    /** Returns whether it heard anything. */
    boolean poll() {
        if (attempt == null || !polls) {
            return false;
        }
        allocate(List.of(), List.of(), List.of());
        last = scenario.ask(new Command.Collect(attempt), Effect.Delivery.class);
        for (ContainerInfo container : last.granted()) {
            running.put(container.id(), container);
            if (starts) {
                scenario.start(container);
            }
        }
        last.resized().forEach(news -> running.put(news.container().id(), news.container()));
        last.ended().forEach(exit -> running.remove(exit.container()));
        ended.addAll(last.ended());
        nodeNews.addAll(last.changedNodes());
        return !last.granted().isEmpty() || !last.ended().isEmpty();
    }

    private void allocate(List<AskRow> asks, List<ContainerKey> releases, List<String> blacklist) {
        scenario.apply(new Command.Allocate(attempt, 0, asks, releases, blacklist, List.of()));
    }

    public App ask(AskRow... rows) {
        allocate(List.of(rows), List.of(), List.of());
        scenario.settle();
        return this;
    }

    public void release(ContainerInfo container) {
        allocate(List.of(), List.of(container.id()), List.of());
        scenario.settle();
    }

    public void resize(ContainerInfo container, Resources size) {
        scenario.command(new Command.Resize(
                attempt,
                container.id(),
                container.version(),
                size,
                container.size().fitsIn(size)));
    }

    public App blacklist(String... places) {
        allocate(List.of(), List.of(), List.of(places));
        return this;
    }

    public App polling(boolean on) {
        polls = on;
        scenario.settle();
        return this;
    }

    /** From now on it sits on its grants. */
    public App neverStarting() {
        starts = false;
        return this;
    }

    /** Its master unregisters and exits. */
    public void finish() {
        ContainerInfo master = master();
        scenario.apply(new Command.FinishMaster(attempt, Verdict.SUCCEEDED, "", ""));
        if (master != null) {
            scenario.exit(master, 0);
        }
        scenario.settle();
    }

    public ApplicationKey id() {
        return id;
    }

    public ApplicationStatus status() {
        return scenario.shell().applications.get(id);
    }

    public ApplicationState state() {
        return status().state();
    }

    public boolean hasMaster() {
        return attempt != null;
    }

    /** Of the latest attempt. */
    public ContainerInfo master() {
        return status().attempts().get(status().attempts().size() - 1).master();
    }

    /** As its master sees them, without its own. */
    public List<ContainerInfo> running() {
        return List.copyOf(running.values());
    }

    public List<String> hosts() {
        return running().stream().map(container -> container.node().id().host()).toList();
    }

    public List<Integer> exitStatuses() {
        return ended.stream().map(Exit::status).toList();
    }

    public List<Exit> preempted() {
        return ended.stream().filter(exit -> exit.status() == Exit.PREEMPTED).toList();
    }

    public List<ContainerInfo> warned() {
        return last.toBePreempted();
    }

    public List<NodeState> nodeNews() {
        return nodeNews.stream().map(NodeStatus::state).toList();
    }

    public Resources headroom() {
        return last.headroom();
    }

    public List<Reason> reasons() {
        return scenario.shell().cluster.why(id, scenario.now());
    }

    public List<String> reasonCodes() {
        return reasons().stream().map(Reason::code).toList();
    }

    /** What its diagnostics show. */
    public String why() {
        return status().reasons().stream()
                .map(reason -> reason.message(scenario.shell().config.types()))
                .collect(Collectors.joining("\n"));
    }
}
