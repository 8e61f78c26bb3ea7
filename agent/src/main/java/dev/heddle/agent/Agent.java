package dev.heddle.agent;

import dev.heddle.agent.cache.ResourceCache;
import dev.heddle.agent.container.Applications;
import dev.heddle.agent.container.Housekeeping;
import dev.heddle.agent.container.Runner;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.files.DirectUserFiles;
import dev.heddle.agent.files.FreshTokens;
import dev.heddle.agent.files.Janitor;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.isolation.Gpus;
import dev.heddle.agent.isolation.Isolation;
import dev.heddle.agent.launch.NodeAddress;
import dev.heddle.agent.launch.Workspaces;
import dev.heddle.agent.logs.Cuts;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.LogBudget;
import dev.heddle.agent.logs.LogKeeper;
import dev.heddle.agent.logs.Outlet;
import dev.heddle.agent.logs.Roster;
import dev.heddle.agent.meter.Meter;
import dev.heddle.agent.process.DetachedLauncher;
import dev.heddle.agent.process.Launcher;
import dev.heddle.agent.protocol.Capacity;
import dev.heddle.agent.protocol.ContainerEndpoint;
import dev.heddle.agent.protocol.ContainerServer;
import dev.heddle.agent.protocol.Conversation;
import dev.heddle.agent.protocol.Keys;
import dev.heddle.agent.protocol.ManagerLink;
import dev.heddle.agent.protocol.Registration;
import dev.heddle.agent.protocol.TokenExchange;
import dev.heddle.agent.protocol.Tracker;
import dev.heddle.agent.services.AuxiliaryServices;
import dev.heddle.agent.services.LocalPaths;
import dev.heddle.agent.shell.Shells;
import dev.heddle.agent.shell.Tickets;
import dev.heddle.agent.shipping.Shipper;
import dev.heddle.agent.state.Shelf;
import dev.heddle.agent.state.StateFolder;
import dev.heddle.agent.threads.Threads;
import dev.heddle.agent.users.HardLinks;
import dev.heddle.agent.users.NativeStandIn;
import dev.heddle.agent.users.OwnersFiles;
import dev.heddle.agent.users.Users;
import dev.heddle.agent.web.NodeView;
import dev.heddle.agent.web.WebServer;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.daemon.Daemon;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.security.WebSignIn;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running agent: it joins the parts together, and stops them in the reverse order. Any thread may call it. */
public final class Agent implements Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
    private static final String SHUFFLE_PORT = "mapreduce.shuffle.port";
    private static final Duration KILL_LIMIT = Duration.ofSeconds(2);
    private static final Duration UPLOAD_LIMIT = Duration.ofSeconds(3);

    private final AgentConfig config;
    private final Deque<AutoCloseable> parts;
    private final Supervisor supervisor;
    private final LogKeeper logs;
    private final ContainerServer server;
    private final ManagerLink link;

    /** Known only once the ports are bound, which takes the parts that need it. */
    private final CompletableFuture<NodeAddress> address = new CompletableFuture<>();

    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile @Nullable Throwable fault;

    /**
     * Takes over what the last agent left, and starts to register. It does not wait for the manager.
     *
     * @throws ConfigException for whatever the operator can mend; nothing is then left open
     */
    public static Agent start(Settings site) {
        AgentConfig config = AgentConfig.read(site);
        Deque<AutoCloseable> parts = new ArrayDeque<>();
        try {
            Agent agent = new Agent(config, site.hadoop(), parts);
            var unused =
                    agent.link.start().whenCompleteAsync((none, fault) -> agent.stop(true, fault), Agent::inNewThread);
            return agent;
        } catch (IOException e) {
            closeAll(parts);
            throw new ConfigException("The agent cannot start: " + e, e);
        } catch (RuntimeException e) {
            closeAll(parts);
            throw e;
        }
    }

    private Agent(AgentConfig config, Configuration hadoop, Deque<AutoCloseable> parts) throws IOException {
        this.config = config;
        this.parts = parts;
        StateFolder state = own(StateFolder.open(config.dataDir()));
        Shelf nodeShelf = state.shelf("node");
        Shelf applicationShelf = state.shelf("applications");
        LastRun lastRun = new LastRun(nodeShelf, !applicationShelf.isEmpty());
        config.ports().warnings().forEach(LOG::warn);
        SecurityConfig security = config.security();
        own(Login.start(security.login(), hadoop));
        AgentConfig.Listening listening = config.listening();
        String host = hostName(listening);
        WebSignIn signIn = new WebSignIn(security.signIn(), host);
        Audit audit = own(new Audit(config.dataDir()));
        configureHadoop(hadoop);
        Disks disks = new Disks(config.disks(), Disks.Space::of);
        Optional<Users> users = config.isolation().users().map(Users::new);

        UserFiles files = users.isPresent() ? new OwnersFiles(hadoop, users.get(), disks) : new DirectUserFiles(hadoop);
        if (security.login().isKerberos()) {
            prepareForKerberos(hadoop, users.isPresent());
        }
        FreshTokens freshTokens = new FreshTokens();
        Gpus gpus = new Gpus(config.isolation().gpus(), config.capacity().gpus());
        Capacity capacity = config.capacity().withGpus(gpus.count());
        Isolation isolation = new Isolation(
                config.isolation(),
                new Isolation.Node(users, gpus, capacity.memoryMb(), capacity.cores(), disks.usableLocal()),
                state.shelf("holdings"));
        LocalLogs localLogs = new LocalLogs(disks.allLog(), files, new Cuts(state.shelf("cuts")));
        Duration deleteDelay = config.disks().deleteDelay();
        Janitor janitor = own(new Janitor(files));
        Roster roster = new Roster(state.shelf("passed"));
        Outlet outlet = own(Shipper.of(config.shipping(), localLogs, roster, state.shelf("shipping"), this::nodeId));
        LogKeeper.Parts logParts = new LogKeeper.Parts(localLogs, roster, outlet, state.shelf("logs"), freshTokens);
        logs = own(new LogKeeper(config.logs(), deleteDelay, hadoop, logParts, this::nodeId));
        AuxiliaryServices services = startServices(hadoop, new LocalPaths(disks, files), state, lastRun);

        Launcher launcher = new DetachedLauncher(state.subfolder("processes"), config.killGrace());
        Workspaces workspaces = new Workspaces(config.launch(), disks, files, address::join, services.metadata());
        ResourceCache cache = new ResourceCache(disks, files, janitor, freshTokens, config.cacheTargetBytes());
        Semaphore news = new Semaphore(0);
        supervisor = own(new Supervisor(
                state.shelf("containers"),
                new Applications(applicationShelf, services, logs),
                new Runner(workspaces, isolation, launcher, localLogs, disks),
                new Housekeeping(disks, files, cache, janitor, deleteDelay),
                news::release));

        Registration registration = new Registration();
        Keys keys = new Keys(nodeShelf, registration, this::nodeId);
        ContainerEndpoint endpoint = new ContainerEndpoint(supervisor, keys, registration, services.metadata(), audit);
        WebServer web = own(lastRun.listen(listening.http(), listening.bindHost(), WebServer::new, WebServer::port));
        server = own(lastRun.listen(
                listening.rpc(),
                listening.bindHost(),
                at -> new ContainerServer(
                        at,
                        new ContainerServer.Config(
                                listening.handlers(), listening.maxMessageBytes(), security.policy()),
                        hadoop,
                        endpoint,
                        keys),
                ContainerServer::port));
        NodeAddress node = new NodeAddress(NodeId.newInstance(host, server.port()), web.port());
        address.complete(node);

        supervisor.recover(lastRun.machineRestartedSince());
        logs.recover();
        own(new LogBudget(config.logs(), disks.allLog(), localLogs, logs));
        keys.unpin(application -> !supervisor.applications().containsKey(application));
        lastRun.store();

        AtomicLong memoryMb = new AtomicLong(config.capacity().memoryMb());
        Supplier<List<String>> troubles = () -> Stream.concat(services.troubles().stream(), logs.troubles().stream())
                .toList();
        NodeHealth health =
                own(new NodeHealth(disks, config.disks().checkInterval(), config.healthScripts(), troubles));
        Meter meter =
                own(new Meter(config.memoryPolicy(), config.measureInterval(), supervisor, () -> memoryMb.get() << 20));
        Conversation.Subjects subjects = new Conversation.Subjects(
                supervisor, health, meter, logs, new TokenExchange(freshTokens, logs, security.tokenGrace()), audit);
        Tracker tracker = new Tracker(config.managers(), hadoop);
        link = own(new ManagerLink(
                new Conversation(node, capacity, memoryMb, subjects, keys, registration), tracker, news));

        Tickets tickets = new Tickets(keys::containerSecret, node.id().toString());
        web.start(new NodeView(
                node,
                Instant.now(),
                new NodeView.Offer(memoryMb::get, capacity.cores(), config.memoryPolicy()),
                supervisor,
                health,
                meter,
                registration::isRegistered,
                tracker::consoleUrl,
                new NodeView.Logs(logs, localLogs, files instanceof HardLinks links ? links : HardLinks.ANY),
                own(new Shells(config.launch().shells(), tickets, supervisor, workspaces, isolation, audit)),
                new NodeView.Access(security, signIn, keys::containerSecret, hadoop, audit)));
        server.start();
    }

    /** Left alone, each of these would read its own configuration from the class path. */
    private static void configureHadoop(Configuration hadoop) {

        SecretManager.update(hadoop);
        ResourceUtils.resetResourceTypes(new Configuration(hadoop));
    }

    private static void prepareForKerberos(Configuration hadoop, boolean hasUsers) throws IOException {
        NativeStandIn.install(hadoop, hasUsers);
        if (!hasUsers) {
            LOG.warn("Containers run under the agent's account, so any job can read its keytab and other jobs' tokens."
                    + " Set yarn.nodemanager.container-executor.class to LinuxContainerExecutor.");
        }
    }

    private AuxiliaryServices startServices(Configuration site, LocalPaths paths, StateFolder state, LastRun lastRun)
            throws IOException {
        Configuration hadoop = new Configuration(site);
        if ("0".equals(hadoop.getTrimmed(SHUFFLE_PORT))) {
            lastRun.neededPort(SHUFFLE_PORT).ifPresent(port -> hadoop.setInt(SHUFFLE_PORT, port));
        }
        AuxiliaryServices services = own(new AuxiliaryServices(
                config.services(), hadoop, paths, state.subfolder("services"), lastRun.leftWork()));
        ByteString shuffle = services.metadata().getOrDefault("mapreduce_shuffle", ByteString.EMPTY);
        if (shuffle.size() >= Integer.BYTES) {
            lastRun.notePort(SHUFFLE_PORT, shuffle.asReadOnlyByteBuffer().getInt());
        }
        return services;
    }

    /** As YARN names a node, so that host files and locality see no change. */
    private static String hostName(AgentConfig.Listening listening) throws IOException {
        InetAddress host = InetAddress.getByName(listening.rpc().value().getHostString());
        if (host.isAnyLocalAddress()) {
            return InetAddress.getLocalHost().getCanonicalHostName();
        }
        return listening.bindHost().isPresent() ? host.getHostName() : host.getCanonicalHostName();
    }

    private NodeId nodeId() {
        return address.join().id();
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    /** Blocks until the agent has stopped: it was closed, the manager dismissed it, or it failed and this throws why. */
    @Override
    public void awaitEnd() throws InterruptedException {
        ended.await();
        if (fault instanceof RuntimeException exception) {
            throw exception;
        }
        if (fault instanceof Error error) {
            throw error;
        }
    }

    /** Returns within seconds in any state. Containers are left running, unless the site says that no agent will follow. */
    @Override
    public void close() {
        stop(false, null);
    }

    private synchronized void stop(boolean linkEnded, @Nullable Throwable cause) {
        if (ended.getCount() == 0) {
            return;
        }
        fault = cause;
        // A node that the manager has turned away is not coming back. After a fault of the agent's own, it is.
        boolean dismissed = linkEnded && (cause == null || cause instanceof ConfigException);
        server.close();
        try {
            if (dismissed
                    || !config.leavesWorkRunning()
                    || supervisor.applications().isEmpty()) {
                // First, or the manager would start the next attempt of a master that is killed here on this very node.
                link.leave();
                supervisor.evacuate(config.killGrace().plus(KILL_LIMIT));
                logs.awaitUploads(UPLOAD_LIMIT);
            } else {
                LOG.info(
                        "Leaving the containers and data of {} for the next agent",
                        supervisor.applications().keySet());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            closeAll(parts);
            ended.countDown();
        }
    }

    private static void closeAll(Deque<AutoCloseable> parts) {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("A part of the agent did not stop cleanly", e);
            }
        }
    }

    private static void inNewThread(Runnable task) {
        Threads.named("stop").newThread(task).start();
    }
}
