package dev.heddle.manager;

import dev.heddle.cluster.Cluster;
import dev.heddle.cluster.ClusterConfig;
import dev.heddle.cluster.Command;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.access.AccessTokens;
import dev.heddle.manager.access.Action;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.access.RpcGate;
import dev.heddle.manager.clients.ApplicationChanges;
import dev.heddle.manager.clients.ApplicationQueries;
import dev.heddle.manager.clients.ClientService;
import dev.heddle.manager.clients.ClusterQueries;
import dev.heddle.manager.config.Addresses;
import dev.heddle.manager.config.ManagerConfig;
import dev.heddle.manager.history.Archive;
import dev.heddle.manager.history.Chronicle;
import dev.heddle.manager.history.Lookup;
import dev.heddle.manager.loans.Borrower;
import dev.heddle.manager.loans.LoanService;
import dev.heddle.manager.logs.LenderPasses;
import dev.heddle.manager.logs.PassDesk;
import dev.heddle.manager.masters.LaunchPapers;
import dev.heddle.manager.masters.Launcher;
import dev.heddle.manager.masters.MasterService;
import dev.heddle.manager.masters.MasterSessions;
import dev.heddle.manager.masters.PasswordDesk;
import dev.heddle.manager.masters.SizeUpdates;
import dev.heddle.manager.nodes.Drains;
import dev.heddle.manager.nodes.HostLists;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.nodes.Pace;
import dev.heddle.manager.nodes.Racks;
import dev.heddle.manager.nodes.TrackerService;
import dev.heddle.manager.notices.Post;
import dev.heddle.manager.operators.Active;
import dev.heddle.manager.operators.Observers;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.published.ReturningNodes;
import dev.heddle.manager.published.Uploads;
import dev.heddle.manager.queues.QueueFile;
import dev.heddle.manager.queues.QueueKeeper;
import dev.heddle.manager.retention.LogRetention;
import dev.heddle.manager.shell.ShellDesk;
import dev.heddle.manager.shell.ShellService;
import dev.heddle.manager.tokens.DelegationService;
import dev.heddle.manager.tokens.DelegationTokens;
import dev.heddle.manager.tokens.JobTokens;
import dev.heddle.manager.usage.Readings;
import dev.heddle.manager.usage.Sizer;
import dev.heddle.manager.usage.UsageService;
import dev.heddle.manager.usage.UsageViews;
import dev.heddle.manager.writer.AllCores;
import dev.heddle.manager.writer.Journal;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Threads;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.Workers;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.Change;
import dev.heddle.store.Snapshot;
import dev.heddle.store.Store;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.daemon.Parts;
import dev.heddle.yarn.daemon.Ports;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.token.AgentTokens;
import dev.heddle.yarn.token.MasterTokens;
import dev.heddle.yarn.wire.ApplicationReports;
import dev.heddle.yarn.wire.Sizes;
import dev.heddle.yarn.wire.Submissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One spell as the active manager: the core, rebuilt from the store, and everything that serves it. A manager that is alone
 * has one tenure; one of a pair has a new one after each election that it wins, and carries nothing over.
 */
final class Tenure implements AutoCloseable {
    private static final Duration CHORE_INTERVAL = Duration.ofSeconds(1);

    /**
     * What outlasts a tenure.
     *
     * @param proxyUrl under which {@code /proxy/ID/} leads to a master's page
     * @param onFault stops the manager
     */
    record Host(
            Settings site,
            ManagerConfig config,
            Addresses addresses,
            Gatekeeper gatekeeper,
            RpcGate gate,
            Ports ports,
            String proxyUrl,
            Archive archive,
            Post post,
            Consumer<Throwable> onFault) {}

    private final Host host;
    private final Parts parts;
    private final Change.Run run;
    private final Sizes sizes;
    private final Keyring keys;
    private final Published published;
    private final ReturningNodes returning;
    private final Journal journal;
    private final Writer writer;
    private final MasterSessions masters = new MasterSessions();
    private final NodeSessions nodes = new NodeSessions();
    private final MasterTokens masterTokens;
    private final AgentTokens agentTokens;
    private final DelegationTokens delegationTokens;
    private final JobTokens jobTokens;
    private final Pace pace;
    private final Drains drains;
    private final QueueKeeper queues;
    private final SizeUpdates updates;
    private final Readings readings = new Readings(nodes);
    private final Sizer sizer;
    private final Lookup lookup;
    private final Observers observers;
    private final ApplicationChanges applications;
    private final ShellDesk shells;
    private final PassDesk passes;
    private final AccessTokens accessTokens;
    private final Port clientPort;
    private final Port masterPort;
    private final Port agentPort;

    /** Returns once it serves. If it throws, nothing is left open. */
    static Tenure begin(Host host, Store store) {
        Parts parts = new Parts();
        parts.own(store);
        return parts.orClose(() -> {
            Snapshot stored = store.load();
            QueueFile queueFile = QueueFile.atStart(stored.queues(), host.site());
            Tenure tenure = new Tenure(host, parts, store, stored, queueFile);
            // Only now, with the ports bound, is the start certain enough to be written down.
            store.commit(List.of(tenure.run, tenure.keys.stored(), queueFile.stored()));
            tenure.recover(stored);
            tenure.serve();
            return tenure;
        });
    }

    private Tenure(Host host, Parts parts, Store store, Snapshot stored, QueueFile queueFile) {
        ManagerConfig config = host.config();
        this.host = host;
        this.parts = parts;
        run = config.epochs().after(stored.lastRun(), System.currentTimeMillis());
        ClusterConfig rules = config.cluster().withEpoch(run.epoch());
        sizes = new Sizes(rules.types());
        keys = Keyring.of(config.keys(), stored.masterKeys());
        published = new Published(run.clusterTimestamp(), stored.nodeSettings(), new Uploads(config.uploadsLogs()));
        returning = new ReturningNodes(stored.census().nodes().size(), rules.safeMode());
        journal = parts.own(new Journal(store, host.onFault()));
        writer = parts.own(new Writer(
                new Cluster(
                        rules,
                        queueFile.compiled().plan(),
                        stored.nodeSettings(),
                        config.parallelPlacement() ? AllCores.WORKERS : Workers.NONE),
                journal));
        masterTokens = new MasterTokens(keys.masters(), masters::isLive);
        agentTokens = new AgentTokens(keys.nodes(), keys.containers(), run.clusterTimestamp(), rules.grantExpiry());
        delegationTokens = new DelegationTokens(config.tokens(), writer, stored.delegationTokens());
        jobTokens = parts.own(new JobTokens(
                config.tokens(),
                config.login().keytab().map(keytab -> config.keys().masters().algorithm()),
                host.site().hadoop(),
                writer,
                published,
                delegationTokens));
        pace = new Pace(
                rules.heartbeat(), rules.nodeExpiry(), Runtime.getRuntime().availableProcessors());
        drains = new Drains(HostLists.atStart(host.site()), stored.census(), writer, published);
        queues = new QueueKeeper(queueFile, host.site().dir(), rules.types(), writer);

        updates = new SizeUpdates(published, nodes, agentTokens, sizes, config.sendsIncreases());
        sizer = new Sizer(writer, published, readings, stored.histories(), config.maxJobHistories());
        lookup = new Lookup(published, writer, host.archive(), new Chronicle(published));
        shells = new ShellDesk(
                writer,
                published,
                keys.containers(),
                host.gatekeeper(),
                readings::hasReported,
                lookup.chronicle()::shell);
        passes = new PassDesk(host.gatekeeper(), lookup, keys.containers(), new LenderPasses());

        accessTokens = new AccessTokens(stored.accessTokens(), writer);
        observers = parts.own(new Observers(config, lookup, readings, queues, host.post()));
        applications = new ApplicationChanges(
                lookup,
                journal,
                host.gatekeeper(),
                nodes,
                sizer,
                jobTokens,
                config.tags(),
                config.limits(),
                sizes,
                run.clusterTimestamp());
        UsageService usage = new UsageService(nodes, published, readings, sizer);
        Racks racks = new Racks(config.racks(), host.site().hadoop());
        TrackerService tracker =
                new TrackerService(writer, published, nodes, drains, racks, pace, agentTokens, jobTokens, sizes);
        MasterService masterService = new MasterService(
                writer, journal, published, masters, masterTokens, agentTokens, jobTokens, updates, sizes);
        RpcGate gate = host.gate();
        clientPort = host.ports()
                .bind(
                        host.addresses().clients(),
                        List.of(
                                clientService().protocol(gate.clients(delegationTokens::requireCurrent)),
                                new ShellService(shells)
                                        .protocol(gate.clients(delegationTokens::requireCurrent, Action.SHELL)),
                                passes.protocol(gate.clients(delegationTokens::requireCurrent, Action.READ_LOGS)),
                                new PasswordDesk(published, masterTokens)
                                        .protocol(gate.clients(
                                                delegationTokens::requireCurrent, Action.GET_MASTER_PASSWORD)),
                                new LoanService(
                                                writer,
                                                journal,
                                                published,
                                                host.gatekeeper(),
                                                agentTokens,
                                                passes,
                                                config.limits(),
                                                config.epochs().all(),
                                                sizes)
                                        .protocol(gate.clients(delegationTokens::requireCurrent))),
                        delegationTokens,
                        parts);
        masterPort = host.ports()
                .bind(
                        host.addresses().masters(),
                        List.of(masterService.protocol(
                                gate.masters(id -> published.application(id).map(ApplicationStatus::user)))),
                        masterTokens,
                        parts);
        agentPort = host.ports()
                .bind(
                        host.addresses().agents(),
                        List.of(
                                tracker.protocol(gate.nodes(config.nodePrincipal())),
                                usage.protocol(gate.nodes(config.nodePrincipal()))),
                        null,
                        parts);
    }

    private ClientService clientService() {
        Gatekeeper gatekeeper = host.gatekeeper();
        ApplicationQueries queries = new ApplicationQueries(
                lookup, gatekeeper, masterTokens, jobTokens, new ApplicationReports(sizes, host.proxyUrl()));
        return new ClientService(
                applications,
                queries,
                new ClusterQueries(published, returning, gatekeeper, queries, sizes),
                new DelegationService(delegationTokens));
    }

    private void recover(Snapshot stored) {
        stored.launches()
                .forEach(launch -> published.put(launch.application(), Submissions.storedPart(launch.context())));
        Launcher launcher = parts.own(new Launcher(
                host.config().launcher(),
                host.site().hadoop(),
                writer,
                journal,
                masters,
                nodes,
                jobTokens.fresh(),
                new LaunchPapers(published, masterTokens, agentTokens, sizes)));
        writer.start(
                new Dispatcher(
                        journal, published, returning, lookup.chronicle(), masters, nodes, launcher, updates, sizes),
                host.onFault());
        jobTokens.recover(stored.jobTokens());
        Writer.await(writer.submit(Lane.OWN, core -> core.recover(stored)));
        List<Command.Estimate> estimates = stored.applications().stream()
                .filter(application -> !application.state().ended())
                .flatMap(application -> sizer.admit(application.submission(), application.submittedMillis()).stream())
                .toList();
        Writer.await(writer.submit(
                Lane.OWN, core -> estimates.stream().map(core::apply).toList()));
        queues.catchUp(host.site(), host.config().pair().isPresent());
    }

    private void serve() {
        Borrower borrower = parts.own(new Borrower(
                host.site().dir(),
                host.config().epochs().all(),
                writer,
                journal,
                published,
                jobTokens,
                passes.lenders()));
        borrower.follow(host.config().borrowing());
        // One thread for each chore, so that a store or a disk that hangs cannot hold up the tick.
        ScheduledExecutorService chores = Executors.newScheduledThreadPool(8, Threads.named("chore"));
        parts.own(chores::shutdownNow);
        for (Runnable chore : List.<Runnable>of(
                new Ticker(writer, nodes, pace, agentPort::backlog),
                queues::watch,
                sizer::review,
                observers,
                delegationTokens::sweep,
                jobTokens::review,
                borrower,
                () -> keys.roll(writer))) {
            var unused = chores.scheduleWithFixedDelay(
                    () -> attempt(chore), CHORE_INTERVAL.toMillis(), CHORE_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        }
        parts.own(LogRetention.start(host.config().logRetention(), host.site(), published::application));
        List.of(agentPort, masterPort, clientPort).forEach(Port::start);
    }

    private void attempt(Runnable chore) {
        try {
            chore.run();
        } catch (RefusedException | RejectedExecutionException later) {
            // The store is failing, the writer is full or the tenure is ending. The next round tries again.
        } catch (RuntimeException | Error fault) {
            host.onFault().accept(fault);
        }
    }

    Active active() {
        return new Active(
                run.clusterTimestamp(),
                host.proxyUrl(),
                writer,
                published,
                nodes,
                drains,
                queues,
                new UsageViews(
                        published,
                        readings,
                        sizer,
                        () -> queues.inForce().compiled().plan().tuning().sizing()),
                applications,
                lookup,
                observers,
                shells,
                passes,
                accessTokens,
                sizes,
                host.ports()::readmit);
    }

    String describePorts() {
        return "clients %s, masters %s, agents %s".formatted(clientPort, masterPort, agentPort);
    }

    @Override
    public void close() {
        parts.close();
    }
}
