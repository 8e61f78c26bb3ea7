package dev.heddle.cli.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.heddle.agent.Agent;
import dev.heddle.api.ApiClient;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.reach.ManagerAddress;
import dev.heddle.cli.shell.Backoff;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Installation;
import dev.heddle.cli.shell.Logging;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.manager.Manager;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.jspecify.annotations.Nullable;

/**
 * A manager and its agents, in this process, so that they cannot outlive it. The managers of a pair are processes of
 * their own instead: the point of a pair is to kill one and watch. All are stopped by the caller's {@link Cleanup}.
 */
public final class LocalCluster {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** Engines write these paths into shell commands and class paths without quoting them. */
    private static final Pattern PLAIN_PATH = Pattern.compile("[\\p{L}\\p{N}_./@+=~-]+");

    /** {@code id} is empty for a manager that is alone. */
    public record ManagerInfo(String id, URI console, long pid) {}

    /** Blocks until a daemon has stopped, and throws if it failed. */
    private interface End {
        void await() throws InterruptedException;
    }

    private final LocalSite site;
    private final Path log;
    private final Cleanup cleanup;
    private final ApiClient operations;
    private final List<ManagerInfo> managers = new ArrayList<>();
    private final AtomicInteger liveAgents = new AtomicInteger();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private LocalCluster(LocalSite site, Path log, Cleanup cleanup) {
        this.site = site;
        this.log = log;
        this.cleanup = cleanup;
        this.operations = ManagerAddress.connect(Settings.load(site.conf()));
    }

    /** Returns once every agent has registered. */
    public static LocalCluster start(Path data, int nodes, boolean pair, Cleanup cleanup)
            throws IOException, InterruptedException, ExecutionException {
        Path folder = claim(data, cleanup);
        LocalSite site;
        try (Ports ports = new Ports()) {
            site = cleanup.open(
                    () -> LocalSite.ofCluster(folder, pair, ports, Map.of(), Map.of()), written -> () -> {});
        }
        return start(site, logIn(folder), nodes, pair, cleanup);
    }

    static LocalCluster start(LocalSite site, Path log, int nodes, boolean pair, Cleanup cleanup)
            throws IOException, InterruptedException, ExecutionException {
        LocalCluster cluster = new LocalCluster(site, log, cleanup);
        cluster.startDaemons(nodes, pair);
        cluster.awaitAgents();
        return cluster;
    }

    /** Locks the folder, and sends this process's log there. */
    static Path claim(Path data, Cleanup cleanup) throws IOException {
        Path folder = data.toAbsolutePath().normalize();
        if (!PLAIN_PATH.matcher(folder.toString()).matches()) {
            throw new Failure(
                    "Hadoop's engines cannot run in %s. Choose a folder without spaces or punctuation; heddle up takes it as --data."
                            .formatted(folder));
        }
        FileChannel lock = cleanup.open(
                () -> FileChannel.open(Files.createDirectories(folder).resolve("lock"), CREATE, WRITE));
        if (lock.tryLock() == null) {
            throw new Failure("A cluster is already running in %s. Stop it, or choose another folder with --data."
                    .formatted(folder));
        }
        Logging.toFile(logIn(folder));
        return folder;
    }

    static Path logIn(Path folder) {
        return folder.resolve("heddle.log");
    }

    private void startDaemons(int nodes, boolean pair) throws IOException {

        DefaultMetricsSystem.setMiniClusterMode(true); // Each agent's shuffle service registers the same names.
        if (pair) {
            startPair();
        } else {
            Manager manager = cleanup.open(() -> Manager.start(Settings.load(conf())));
            managers.add(new ManagerInfo(
                    "", site.console(""), ProcessHandle.current().pid()));
            var unused = watch(manager::awaitEnd).whenComplete((none, fault) -> end(fault));
        }
        for (int number = 1; number <= nodes; number++) {
            startAgent(number);
        }
        // Their masters know this start's ports, so the next start could do nothing with them.
        cleanup.open(() -> this::killApplications);
    }

    private void startPair() throws IOException {
        cleanup.open(() -> LocalZooKeeper.start(conf().resolveSibling("zookeeper"), site.zooKeeperPort()));
        AtomicInteger live = new AtomicInteger(LocalSite.PAIR.size());
        for (String id : LocalSite.PAIR) {
            Path conf = site.managerConf(id);
            Path ownLog = conf.resolveSibling("heddle.log");
            // In a session of its own, Ctrl-C does not stop it before the agents that still need it.
            ProcessBuilder command = new ProcessBuilder(
                    "setsid",
                    Installation.home().resolve("bin/heddle").toString(),
                    "manager",
                    "--conf",
                    conf.toString());
            Process process = cleanup.open(() -> Child.start(command.redirectOutput(ownLog.toFile())))
                    .process();
            managers.add(new ManagerInfo(id, site.console(id), process.pid()));
            var unused = process.onExit().thenRun(() -> {
                tell("Manager %s has stopped; its log is %s. To start it again: heddle manager --conf %s"
                        .formatted(id, ownLog, conf));
                if (live.decrementAndGet() == 0 && !isServed()) {
                    end(new Failure("No manager is left."));
                }
            });
        }
    }

    private void startAgent(int number) throws IOException {
        Agent agent = cleanup.open(() -> Agent.start(Settings.load(site.agentConf(number))));
        liveAgents.incrementAndGet();
        var unused = watch(agent::awaitEnd).whenComplete((none, fault) -> {
            tell("Node %d has left%s".formatted(number, fault == null ? "." : ": " + Failure.messageOf(fault)));
            liveAgents.decrementAndGet();
        });
    }

    private void awaitAgents() throws InterruptedException, ExecutionException {
        Instant deadline = Instant.now().plus(PATIENCE);
        for (Backoff backoff = new Backoff(); registered() < liveAgents.get(); backoff.pause(false)) {
            if (ended.isDone()) {
                awaitEnd();
            }
            if (Instant.now().isAfter(deadline)) {
                throw new Failure(
                        "The cluster did not come up in %d s. See %s.".formatted(PATIENCE.toSeconds(), log()));
            }
        }
    }

    /** Less than zero while no manager is active. */
    private long registered() {
        try {
            return Page.collect(operations::nodes).stream()
                    .filter(node -> !node.state().isGone())
                    .count();
        } catch (ApiException e) {
            return -1;
        }
    }

    private boolean isServed() {
        return registered() >= 0;
    }

    private void killApplications() {

        Page.<ApplicationView>collect(page -> operations.applications(ApplicationFilter.LIVE, page))
                .forEach(application -> operations.kill(application.id()));
    }

    private static CompletableFuture<Void> watch(End daemon) {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        Thread watcher = new Thread(
                () -> {
                    try {
                        daemon.await();
                        stopped.complete(null);
                    } catch (InterruptedException | RuntimeException | Error e) {
                        stopped.completeExceptionally(e);
                    }
                },
                "watcher");
        watcher.setDaemon(true);
        watcher.start();
        return stopped;
    }

    private void tell(String news) {
        if (!cleanup.isClosing()) {
            Terminal.ERR.println(news);
        }
    }

    private void end(@Nullable Throwable fault) {
        ended.completeExceptionally(fault == null ? new Failure("The manager has stopped.") : fault);
    }

    /** For a cluster whose end does not end the command. */
    void tellOfEnd(String name) {
        var unused = ended.whenComplete((none, fault) -> tell(name + " is down. " + Failure.messageOf(fault)));
    }

    /** Blocks until the cluster has no manager, and throws why. */
    public void awaitEnd() throws InterruptedException, ExecutionException {
        ended.get();
    }

    public String signInLink() {
        return operations.signInLink();
    }

    public Path conf() {
        return site.conf();
    }

    public Path log() {
        return log;
    }

    public List<ManagerInfo> managers() {
        return managers;
    }

    Operations operations() {
        return operations;
    }
}
