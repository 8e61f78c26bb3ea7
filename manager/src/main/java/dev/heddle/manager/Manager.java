package dev.heddle.manager;

import dev.heddle.api.Encryption;
import dev.heddle.api.FleetView;
import dev.heddle.api.OperatorToken;
import dev.heddle.console.Console;
import dev.heddle.console.MasterProxy;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.access.RpcGate;
import dev.heddle.manager.access.WebGate;
import dev.heddle.manager.config.Addresses;
import dev.heddle.manager.config.ManagerConfig;
import dev.heddle.manager.election.Election;
import dev.heddle.manager.election.PairService;
import dev.heddle.manager.history.Archive;
import dev.heddle.manager.nodes.HostLists;
import dev.heddle.manager.notices.Post;
import dev.heddle.manager.operators.Active;
import dev.heddle.manager.operators.AdminService;
import dev.heddle.manager.operators.Facilities;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.store.SqliteStore;
import dev.heddle.store.Store;
import dev.heddle.store.StoreException;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.daemon.Daemon;
import dev.heddle.yarn.daemon.DataFolder;
import dev.heddle.yarn.daemon.Parts;
import dev.heddle.yarn.daemon.Ports;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Identities;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.security.Tls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The running manager: what stays up whether or not it is the active one, which is its console, its history, its webhooks, its admin port and its part
 * in the election. The rest is a {@link Tenure}. Any thread may call it.
 */
public final class Manager implements Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Manager.class);

    private final Parts parts;
    private final DataFolder folder;
    private final Console console;
    private final Port adminPort;
    private final Tenure.Host host;
    private final @Nullable Election election;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private @Nullable Tenure tenure;
    private volatile Optional<Active> active = Optional.empty();
    private boolean closed;

    /**
     * Returns once a manager that is alone serves, or once one of a pair has entered the election.
     *
     * @throws ConfigException for whatever the operator can mend in the settings; nothing is then left open
     * @throws StoreException if the store cannot be used
     */
    public static Manager start(Settings site) {
        return start(site, () -> FleetView.NONE);
    }

    /** The same, with a fleet for the console to show. */
    public static Manager start(Settings site, Supplier<FleetView> fleet) {
        ManagerConfig config = ManagerConfig.read(site);
        Parts parts = new Parts();
        return parts.orClose(() -> {
            Manager manager = new Manager(site, config, parts, fleet);
            manager.begin();
            return manager;
        });
    }

    private Manager(Settings site, ManagerConfig config, Parts parts, Supplier<FleetView> fleet) {
        this.parts = parts;
        String id = config.ownId();
        Addresses addresses = config.addressesOf(id);
        ResourceTypes types = config.cluster().types();
        folder = parts.own(DataFolder.lock(site.dataDir(id.isEmpty() ? "manager" : "manager-" + id), "manager"));
        parts.own(Login.start(config.login(), site.hadoop(), config.login().isKerberos() ? addresses.hostName() : ""));
        Identities.refreshNames(site);
        Identities.refreshProxyUsers(site);

        Gatekeeper gatekeeper =
                new Gatekeeper(config.access(), ownUser(config), site.hadoop(), parts.own(new Audit(folder.path())));
        RpcGate rpcGate = new RpcGate(gatekeeper, config.limits());
        Facilities facilities = new Facilities(() -> active, gatekeeper, config, site, fleet);
        WebGate webGate = new WebGate(
                config.signIn(),
                addresses.console().value().getHostString(),
                config.limits(),
                issueToken(folder.path()),
                () -> facilities.active().accessTokens(),
                gatekeeper,
                facilities::forCaller);
        Optional<Encryption> encryption = Tls.server(site)
                .map(server -> new Encryption(
                        server.context(), server.parameters(), Tls.client(site).orElseThrow()));
        MasterProxy proxy = parts.own(listen(
                addresses.proxy(), () -> MasterProxy.start(addresses.proxy().value(), encryption, webGate)));
        console = parts.own(listen(
                addresses.console(),
                () -> Console.start(addresses.consoleSocket(), encryption, webGate, proxy, peers(config, id))));

        String consoleUrl = addresses.consoleUrl(console.address().getPort());
        String proxyUrl = addresses
                .standAloneProxy()
                .map(address -> addresses.scheme() + "://" + address)
                .orElse(consoleUrl);
        Archive archive = parts.own(new Archive(config.history(), folder.path(), types));
        Post post = parts.own(new Post(config.notices(), consoleUrl));
        Ports ports = new Ports(site, config.checksProtocolAccess());
        host = new Tenure.Host(
                site,
                config,
                addresses,
                gatekeeper,
                rpcGate,
                ports,
                proxyUrl,
                archive,
                post,
                ended::completeExceptionally);

        List<Port.Protocol> protocols = new ArrayList<>();
        protocols.add(new AdminService(() -> active, gatekeeper, site.dir()).protocol(rpcGate.administrators()));
        election = config.pair()
                .map(pair -> parts.own(new Election(pair, id, types, new Office())))
                .orElse(null);
        if (election != null) {
            protocols.add(new PairService(
                            election, () -> active.flatMap(now -> now.writer().storeTrouble()))
                    .protocol(rpcGate.administrators()));
        }
        adminPort = ports.bind(addresses.admin(), protocols, null, parts);
    }

    private void begin() {
        String role = "on standby";
        if (election == null) {
            role = takeOffice(
                    new SqliteStore(folder.path(), host.config().cluster().types()));
        } else {
            // A malformed file is refused now, while an operator watches, and not at the takeover.
            HostLists.atStart(host.site());
        }
        adminPort.start();
        LOG.info(
                "Manager ready: {}, admin {}, console {}:{}",
                role,
                adminPort,
                console.address().getHostString(),
                console.address().getPort());
        if (election != null) {
            election.start();
        }
    }

    private static String ownUser(ManagerConfig config) {
        try {
            return config.login().isKerberos()
                    ? UserGroupInformation.getLoginUser().getShortUserName()
                    : System.getProperty("user.name");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<URI> peers(ManagerConfig config, String ownId) {
        return config.addresses().keySet().stream()
                .filter(id -> !id.equals(ownId))
                .map(config::addressesOf)
                .map(peer -> URI.create(peer.consoleUrl(peer.console().value().getPort())))
                .toList();
    }

    private static OperatorToken issueToken(Path folder) {
        try {
            return OperatorToken.issue(folder);
        } catch (IOException e) {
            throw new StoreException(
                    "The data folder %s cannot be written (%s). Free some space, or mend its permissions."
                            .formatted(folder, e),
                    e);
        }
    }

    private interface Listener<T> {
        T start() throws IOException;
    }

    private static <T> T listen(Setting<InetSocketAddress> address, Listener<T> listener) {
        try {
            return listener.start();
        } catch (IOException e) {
            throw Port.cannotListen(address, e);
        }
    }

    /** Returns where it serves. */
    private synchronized String takeOffice(Store store) {
        if (closed) {
            throw new IllegalStateException("the manager has stopped");
        }
        tenure = Tenure.begin(host, store);
        active = Optional.of(tenure.active());
        return tenure.describePorts();
    }

    /** Operators' refreshes reach only the active manager, so a standby would come into office with the lists of its start. */
    private void refreshAccess() {
        try {
            Settings now = Settings.load(host.site().dir());
            Identities.refreshNames(now);
            Identities.refreshProxyUsers(now);
            host.gatekeeper().refreshGroups(now);
            host.gatekeeper().refreshAdministrators(now);
            if (host.config().checksProtocolAccess()) {
                host.ports().readmit(now);
            }
        } catch (ConfigException e) {
            LOG.warn("The access settings cannot be read again, so earlier ones stay in force. {}", e.getMessage());
        }
    }

    /** Returns whether it was in office. */
    private synchronized boolean leaveOffice() {
        Tenure ending = tenure;
        tenure = null;
        active = Optional.empty();
        if (ending != null) {
            ending.close();
        }
        return ending != null;
    }

    /** The console's routes, each as its method and its path. With {@link #protocols}, this is all that a caller can reach. */
    public List<String> routes() {
        return console.routes();
    }

    /** Of the RPC ports that are open now. */
    public List<Class<?>> protocols() {
        return host.ports().protocols();
    }

    /** Blocks until the manager has been closed, or throws what made it unable to go on. */
    @Override
    public void awaitEnd() throws InterruptedException {
        try {
            ended.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException fault ? fault : new IllegalStateException(e.getCause());
        }
    }

    /** Running work goes on, and the next manager finds it. */
    @Override
    public synchronized void close() {
        closed = true;
        ended.complete(null);
        leaveOffice();
        parts.close();
    }

    private final class Office implements Election.Office {
        @Override
        public void take(Store store) {
            refreshAccess();
            LOG.info("This manager is now active: {}", takeOffice(store));
        }

        @Override
        public void leave() {
            if (leaveOffice()) {
                LOG.warn("This manager is now on standby");
            }
        }

        @Override
        public void fail(Throwable fault) {
            ended.completeExceptionally(fault);
        }
    }
}
