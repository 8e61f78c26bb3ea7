package dev.heddle.router.web;

import dev.heddle.api.Encryption;
import dev.heddle.api.OperatorToken;
import dev.heddle.api.merge.MergedManagement;
import dev.heddle.console.Console;
import dev.heddle.router.config.RouterConfig;
import dev.heddle.router.homes.Routing;
import dev.heddle.router.members.Members;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Tls;
import dev.heddle.yarn.security.WebSignIn;
import dev.heddle.yarn.web.WebAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The router's web port. It decides nothing itself: each member judges each caller. */
public final class RouterConsole implements AutoCloseable {
    private final Console console;
    private final Audit audit;

    /** The settings of the port. Reading them opens no socket. */
    public record Config(Setting<InetSocketAddress> address, Optional<String> bindHost, WebSignIn.Config signIn) {
        public static Config read(Settings site) {
            return new Config(
                    WebAddress.routersPort(site),
                    site.optionalText(YarnConfiguration.ROUTER_BIND_HOST).value(),
                    WebSignIn.Config.read(site, YarnConfiguration.ROUTER_PREFIX));
        }

        /** For {@code heddle check}, and for daemons that share the file: reads them if the file is a router's. */
        public static void check(Settings site) {
            if (site.isSet(NamedClusters.NAMES)
                    && !site.keysUnder(YarnConfiguration.ROUTER_PREFIX).isEmpty()) {
                read(site);
            }
        }
    }

    private RouterConsole(Console console, Audit audit) {
        this.console = console;
        this.audit = audit;
    }

    /**
     * Starts serving. The router must have logged in.
     *
     * @throws ConfigException if the port or the data folder cannot be used
     */
    public static RouterConsole start(Settings site, Members members, Routing routing) {
        Config config = Config.read(site);
        RouterConfig router = RouterConfig.read(site);
        InetSocketAddress named = config.address().value();
        Optional<Encryption> encryption = Tls.server(site)
                .map(server -> new Encryption(
                        server.context(), server.parameters(), Tls.client(site).orElseThrow()));
        Path folder = site.dataDir(WebAddress.ofRouter(site).dataFolder());
        OperatorToken token = issueToken(folder);
        Audit audit = new Audit(folder);
        try {
            Roll roll = new Roll(members, site.dataDir("router"), router.deadline());
            String scheme = Tls.scheme(site);
            String host = named.getHostString().equals("0.0.0.0") ? NetUtils.getLocalHostname() : named.getHostString();
            FrontDesk.Self self = new FrontDesk.Self(
                    scheme, "%s://%s:%d".formatted(scheme, host, named.getPort()), System.currentTimeMillis());
            RouterGate gate = new RouterGate(
                    config,
                    router.limits(),
                    token,
                    audit,
                    caller -> new MergedManagement(roll.fanFor(caller), new FrontDesk(self, routing, roll, caller)));
            return new RouterConsole(
                    Console.startOverMany(
                            InetSocketAddress.createUnresolved(
                                    config.bindHost().orElse(named.getHostString()), named.getPort()),
                            encryption,
                            gate),
                    audit);
        } catch (IOException e) {
            audit.close();
            throw Port.cannotListen(config.address(), e);
        } catch (RuntimeException e) {
            audit.close();
            throw e;
        }
    }

    private static OperatorToken issueToken(Path folder) {
        try {
            return OperatorToken.issue(Files.createDirectories(folder));
        } catch (IOException e) {
            throw new ConfigException(
                    "The data folder %s cannot be written (%s). Free some space, or mend its permissions."
                            .formatted(folder, e),
                    e);
        }
    }

    @Override
    public void close() {
        console.close();
        audit.close();
    }

    @Override
    public String toString() {
        return console.address().getHostString() + ":" + console.address().getPort();
    }
}
