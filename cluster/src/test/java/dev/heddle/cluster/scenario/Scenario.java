package dev.heddle.cluster.scenario;

import static java.time.Duration.ofMinutes;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.Time;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.Sketch;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The real core, with obedient nodes and masters around it and a clock that the test moves. Nodes are named {@code node1},
 * {@code node2} and so on. Every tick checks the {@link Invariants}.
 */
public final class Scenario {
    public static final Duration EXPIRY = ofMinutes(10);
    public static final Caller OPERATOR = new Caller("operator", List.of(), true);

    private final MemoryStore store = new MemoryStore();
    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private final List<App> apps = new ArrayList<>();
    private final Deque<Effect> chores = new ArrayDeque<>();
    private final List<Effect.Alert> alerts = new ArrayList<>();
    private final List<Effect> toldToNodes = new ArrayList<>();
    private final Set<NodeKey> registered = new HashSet<>();
    private ResourceTypes types = ResourceTypes.STANDARD;
    private QueuePlan plan =
            QueuePlan.of(Given.queue("root", Given.queue("default")).spec(), Given.TUNING);
    private Shell shell;
    private long epoch;
    private long millis;

    private static final class Host {
        NodeAddress address;
        Resources capacity;
        final Map<ContainerKey, ContainerInfo> running = new LinkedHashMap<>();
        final List<Exit> unreported = new ArrayList<>();
        final Set<ApplicationKey> applications = new LinkedHashSet<>();
        long silentSince = -1;
        boolean failsLaunches;
    }

    public static Scenario scenario() {
        return new Scenario();
    }

    public Scenario queues(Given.Draft... children) {
        plan = QueuePlan.of(Given.queue("root", children).spec(), plan.tuning());
        return this;
    }

    public Scenario tuned(UnaryOperator<Tuning> change) {
        plan = QueuePlan.of(plan.root(), change.apply(plan.tuning()));
        return this;
    }

    public Scenario preemption(Tuning.Preempting.Mode mode, Duration grace) {
        return tuned(tuning -> tuning.with(tuning.locality(), tuning.packing(), new Tuning.Preempting(mode, grace, 0)));
    }

    public Scenario withGpus() {
        types = ResourceTypes.withExtra(List.of(new ResourceTypes.Type(ResourceTypes.GPU, "")));
        return this;
    }

    public Scenario start() {
        store.commit(store.pending());
        registered.clear();
        shell = new Shell(Given.config(types, EXPIRY).withEpoch(epoch++), plan, store, this::listen);
        shell.recover(now());
        return this;
    }

    public Scenario nodes(int count, Resources capacity) {
        for (int i = 0; i < count; i++) {
            node("/rack1", capacity);
        }
        return this;
    }

    /** Starts the manager if need be. */
    public Scenario node(String rack, Resources capacity) {
        if (shell == null) {
            start();
        }
        Host host = new Host();
        String name = "node" + (hosts.size() + 1);
        host.address = new NodeAddress(new NodeKey(name, 8041), 8042, rack);
        host.capacity = capacity;
        hosts.put(name, host);
        register(name);
        return this;
    }

    public App submit(String queue, AskRow... asks) {
        return submit(Job.job(queue, asks));
    }

    public App submit(Job job) {
        App app = new App(this, new ApplicationKey(1, apps.size() + 1), job);
        apply(job.submit(app.id));
        apps.add(app);
        settle();
        return app;
    }

    public void advance(Duration duration) {
        for (long until = millis + duration.toMillis(); millis < until; ) {
            millis += Math.min(1000, until - millis);
            Map<NodeKey, Long> silent = new HashMap<>();
            hosts.values().stream()
                    .filter(host -> host.silentSince >= 0 && millis - host.silentSince > 3000)
                    .forEach(host -> silent.put(host.address.id(), millis - host.silentSince));
            apply(new Command.Tick(silent));
            Invariants.nodesWithinCapacity(shell);
            Invariants.booksBalance(shell);
            settle();
        }
    }

    /** Time passes, and the manager sees none of it. */
    public void pause(Duration duration) {
        millis += duration.toMillis();
    }

    /** Nodes have yet to {@link #register}; masters register again at once, and ask for nothing more. */
    public void restartManager() {
        start();
        chores.clear();
        apps.stream().filter(App::hasMaster).forEach(app -> app.register(app.attempt, false));
        settle();
    }

    public void register(String... names) {
        for (String name : names) {
            Host host = hosts.get(name);
            host.silentSince = -1;
            registered.add(host.address.id());
            apply(new Command.RegisterNode(
                    host.address,
                    host.capacity,
                    "",
                    null,
                    Map.of(),
                    List.copyOf(host.running.values()),
                    List.copyOf(host.unreported),
                    List.copyOf(host.applications)));
            host.unreported.clear();
        }
        settle();
    }

    public void silence(String... names) {
        Stream.of(names).forEach(name -> hosts.get(name).silentSince = millis);
    }

    public void failLaunches(String name, boolean fails) {
        hosts.get(name).failsLaunches = fails;
    }

    public void health(String name, boolean healthy, String report) {
        command(new Command.NodeHealth(key(name), healthy, report));
    }

    public void label(String label, boolean exclusive, String... names) {
        command(new Command.ChangeNodes(settings -> {
            Map<String, Boolean> labels = new HashMap<>(settings.partitions());
            labels.put(label, exclusive);
            return new Durable.NodeSettings(labels, settings.overrides());
        }));
        Stream.of(names).forEach(name -> override(name, override -> override.withPartition(label)));
    }

    public void drain(String name, Duration timeout) {
        override(
                name,
                override ->
                        override.withDrainDeadline(timeout == null ? null : now().wallMillis() + timeout.toMillis()));
    }

    public void override(String name, UnaryOperator<NodeOverride> change) {
        command(new Command.ChangeNodes(settings -> {
            Map<String, NodeOverride> overrides = new HashMap<>(settings.overrides());
            overrides.put(name, change.apply(overrides.getOrDefault(name, NodeOverride.NONE)));
            return new Durable.NodeSettings(settings.partitions(), overrides);
        }));
    }

    public void reload(Given.Draft... children) {
        QueuePlan next = QueuePlan.of(Given.queue("root", children).spec(), plan.tuning());
        command(new Command.ReplaceQueues(next));
        plan = next;
    }

    public void command(Command command) {
        apply(command);
        settle();
    }

    public void exit(ContainerInfo container, int status) {
        end(container, status);
        settle();
    }

    public NodeStatus node(String name) {
        return shell.nodes.get(key(name));
    }

    public QueueStatus.Usage books(String path) {
        return shell.queues
                .flattened()
                .filter(queue -> queue.path().equals(path))
                .findAny()
                .orElseThrow()
                .usage()
                .get(0);
    }

    /** What really runs there. */
    public List<ContainerInfo> runningOn(String name) {
        return List.copyOf(hosts.get(name).running.values());
    }

    public List<String> alerts() {
        return alerts.stream()
                .map(alert -> alert.code() + ": " + alert.message())
                .toList();
    }

    public List<Effect> toldToNodes() {
        return toldToNodes;
    }

    public QueuePlan plan() {
        return plan;
    }

    public Sketch sketch() {
        return new Sketch(
                shell.cluster.nodeSettings().partitions(),
                shell.cluster.sketchNodes(List.copyOf(shell.nodes.keySet())),
                shell.cluster.sketchApplications(apps.stream().map(App::id).toList()));
    }

    public Shell shell() {
        return shell;
    }

    public Time now() {
        return new Time(1_000_000 + millis, millis);
    }

    /** Lets everybody react until nobody has anything to add. */
    void settle() {
        boolean news = true;
        while (news) {
            apply(new Command.Settle());
            news = !chores.isEmpty();
            while (!chores.isEmpty()) {
                react(chores.remove());
            }
            for (App app : apps) {
                news |= app.poll();
            }
            news |= !chores.isEmpty();
        }
        apply(new Command.Settle());
    }

    void apply(Command command) {
        shell.apply(command, now());
    }

    <T extends Effect> T ask(Command command, Class<T> reply) {
        return shell.ask(command, now(), reply);
    }

    void start(ContainerInfo container) {
        Host host = hosts.get(container.node().id().host());
        host.running.put(container.id(), container);
        host.applications.add(container.id().application());
        if (host.failsLaunches) {
            end(container, Exit.NEVER_LAUNCHED);
        } else if (isInTouch(host)) {
            apply(new Command.NodeNews(host.address.id(), List.of(container.id()), List.of()));
        }
    }

    private void end(ContainerInfo container, int status) {
        Host host = hosts.get(container.node().id().host());
        host.running.remove(container.id());
        Exit exit = new Exit(container.id(), status, "");
        if (isInTouch(host)) {
            apply(new Command.NodeNews(host.address.id(), List.of(), List.of(exit)));
        } else {
            host.unreported.add(exit);
        }
    }

    private boolean isInTouch(Host host) {
        return host.silentSince < 0 && registered.contains(host.address.id());
    }

    private void listen(Effect effect) {
        if (effect instanceof Effect.Alert alert) {
            alerts.add(alert);
        } else if (effect instanceof Effect.AttemptEnded ended) {
            apps.stream().filter(app -> ended.attempt().equals(app.attempt)).forEach(app -> app.attempt = null);
        } else if (effect instanceof Effect.NodeGone gone) {
            registered.remove(gone.node());
        } else if (effect instanceof Effect.AcknowledgeExit) {
            toldToNodes.add(effect);
        } else if (effect instanceof Effect.LaunchMaster
                || effect instanceof Effect.AttemptBegan
                || effect instanceof Effect.StopContainer
                || effect instanceof Effect.CleanUp) {
            chores.add(effect);
        }
    }

    private void react(Effect effect) {
        if (effect instanceof Effect.LaunchMaster launch) {
            launch(launch.container());
        } else if (effect instanceof Effect.AttemptBegan began) {
            App app = app(began.attempt());
            if (app.status().stored().submission().unmanaged() && !app.state().ended()) {
                app.register(began.attempt(), true);
            }
        } else if (effect instanceof Effect.StopContainer stop) {
            toldToNodes.add(stop);
            ContainerInfo container = hosts.get(stop.node().host()).running.get(stop.container());
            if (container != null) {
                end(container, Exit.KILLED_BY_MANAGER);
            }
        } else if (effect instanceof Effect.CleanUp cleanUp) {
            toldToNodes.add(cleanUp);
            hosts.get(cleanUp.node().host()).applications.remove(cleanUp.application());
        }
    }

    private void launch(ContainerInfo master) {
        AttemptKey attempt = master.id().attempt();
        if (hosts.get(master.node().id().host()).failsLaunches) {
            apply(new Command.MasterLaunchFailed(attempt, "No such file: bash"));
        } else if (shell.cluster.container(master.id()).isPresent()) {
            apply(new Command.MasterLaunched(attempt));
            start(master);
            app(attempt).register(attempt, true);
        }
    }

    private App app(AttemptKey attempt) {
        return apps.get(attempt.application().number() - 1);
    }

    private static NodeKey key(String name) {
        return new NodeKey(name, 8041);
    }
}
