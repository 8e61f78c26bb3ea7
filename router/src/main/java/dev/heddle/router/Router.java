package dev.heddle.router;

import dev.heddle.router.config.RouterConfig;
import dev.heddle.router.homes.Routing;
import dev.heddle.router.members.Members;
import dev.heddle.router.rpc.ApplicationCalls;
import dev.heddle.router.rpc.Callers;
import dev.heddle.router.rpc.Listings;
import dev.heddle.router.rpc.MasterRelay;
import dev.heddle.router.web.RouterConsole;
import dev.heddle.store.StoreException;
import dev.heddle.store.homes.HomeStore;
import dev.heddle.store.homes.SqliteHomes;
import dev.heddle.store.homes.ZooKeeperHomes;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.daemon.Daemon;
import dev.heddle.yarn.daemon.Parts;
import dev.heddle.yarn.daemon.Ports;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.security.Identities;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.zookeeper.Ensemble;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.curator.framework.CuratorFramework;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running router. Any thread may call it. */
public final class Router implements Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);
    private static final int ZOOKEEPER_CONNECT_MILLIS = 3_000;
    private static final Duration ZOOKEEPER_RETRY = Duration.ofMillis(500);

    private final Parts parts;
    private final CountDownLatch ended = new CountDownLatch(1);

    /**
     * Returns once it serves, whether or not its members do.
     *
     * @throws ConfigException for whatever the operator can mend in the settings; nothing is then left open
     * @throws StoreException if the homes cannot be used
     */
    public static Router start(Settings site) {
        RouterConfig config = RouterConfig.read(site);
        Parts parts = new Parts();
        return parts.orClose(() -> new Router(site, config, parts));
    }

    private Router(Settings site, RouterConfig config, Parts parts) {
        this.parts = parts;
        String host = config.clients().address().value().getHostString();
        parts.own(Login.start(
                config.login(),
                site.hadoop(),
                config.login().isKerberos() ? new InetSocketAddress(host, 0).getHostName() : ""));
        Identities.refreshNames(site);
        Identities.refreshProxyUsers(site);
        Members members = parts.own(new Members(site, config));
        Routing routing = new Routing(
                members,
                parts.own(config.zooKeeper()
                        .map(ensemble -> inZooKeeper(ensemble, Ensemble.parent(site) + "/_router"))
                        .orElseGet(() -> new SqliteHomes(site.dataDir("router")))));
        Ports ports = new Ports(site, config.checksProtocolAccess());
        Port clients = ports.bind(
                config.clients(),
                new ApplicationCalls(routing)
                        .protocols(
                                new Listings(members, config.givesPartialAnswers()), Callers.heldTo(config.limits())),
                null,
                parts);
        MasterRelay relay = new MasterRelay(routing, config.deadline());
        Port masters = ports.bind(config.masters(), List.of(relay.protocol()), relay, parts);
        clients.start();
        masters.start();
        RouterConsole console = parts.own(RouterConsole.start(site, members, routing));
        LOG.info("Router ready: clients {}, masters {}, console {}, members {}", clients, masters, console, members);
    }

    private HomeStore inZooKeeper(Ensemble ensemble, String root) {
        CuratorFramework zooKeeper = parts.own(ensemble.client(ZOOKEEPER_CONNECT_MILLIS, ZOOKEEPER_RETRY));
        zooKeeper.start();
        HomeStore homes = new ZooKeeperHomes(zooKeeper, root);
        try {
            ensemble.protect(zooKeeper, root);
        } catch (IOException e) {
            throw new StoreException.Unreachable(String.valueOf(e.getMessage()), e);
        }
        return homes;
    }

    /** Blocks until the router has been closed. */
    @Override
    public void awaitEnd() throws InterruptedException {
        ended.await();
    }

    /** Applications go on, and their clients and masters find the next router. */
    @Override
    public synchronized void close() {
        parts.close();
        ended.countDown();
    }
}
