package dev.heddle.manager.config;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.security.Tls;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.apache.hadoop.net.NetUtils;

/**
 * Where one manager listens.
 *
 * @param proxy where masters' pages are relayed
 * @param standAloneProxy the address of Hadoop's own proxy server, if the site runs one
 */
public record Addresses(
        Port.Config clients,
        Port.Config masters,
        Port.Config agents,
        Port.Config admin,
        Setting<InetSocketAddress> console,
        Setting<InetSocketAddress> proxy,
        Optional<String> standAloneProxy,
        String scheme) {
    private static final String MANAGER = ManagerConfig.MANAGER;
    private static final String ANY_HOST = "0.0.0.0";

    /** No handler waits for the writer, so a few do the work of YARN's fifty. */
    private static final int USUAL_HANDLERS = 4;

    static Addresses read(Settings site, String id) {
        Reader keys = new Reader(site, id.isEmpty() ? "" : "." + id);
        Port.Config clients = keys.port("address", 8032, "client");
        // Sites set both, and the policy chooses.
        Setting<InetSocketAddress> plain = keys.address("webapp.address", 8088);
        Setting<InetSocketAddress> encrypted = keys.address("webapp.https.address", 8090);
        Setting<InetSocketAddress> console = Tls.isOn(site) ? encrypted : plain;
        return new Addresses(
                clients,
                keys.port("scheduler.address", 8030, "scheduler.client"),
                keys.port("resource-tracker.address", 8031, "resource-tracker.client"),
                keys.port("admin.address", 8033, "admin.client"),
                console,
                site.address(
                        keys.own("heddle.proxy.address"),
                        clients.bindHost().orElse(console.value().getHostString()),
                        0),
                site.optionalText("yarn.web-proxy.address").value(),
                Tls.scheme(site));
    }

    /** The console's address on the interface that it listens on. */
    public InetSocketAddress consoleSocket() {
        InetSocketAddress named = console.value();
        return InetSocketAddress.createUnresolved(clients.bindHost().orElse(named.getHostString()), named.getPort());
    }

    /** The console as others reach it, given the port that it has. */
    public String consoleUrl(int port) {

        String host = console.value().getHostString();
        return "%s://%s:%d".formatted(scheme, host.equals(ANY_HOST) ? NetUtils.getLocalHostname() : host, port);
    }

    /** What {@code _HOST} stands for in the manager's principal, as its clients work it out. May wait for DNS. */
    public String hostName() {
        return new InetSocketAddress(clients.address().value().getHostString(), 0).getHostName();
    }

    boolean areLocal() {
        InetSocketAddress address =
                new InetSocketAddress(clients.address().value().getHostString(), 0);
        return !address.isUnresolved() && NetUtils.isLocalAddress(address.getAddress());
    }

    /** In a pair, each manager's keys end in its id. */
    private record Reader(Settings site, String suffix) {
        Port.Config port(String ending, int usualPort, String callers) {
            Setting<Integer> handlers = site.integer(MANAGER + callers + ".thread-count", USUAL_HANDLERS);
            return new Port.Config(
                    address(ending, usualPort),
                    site.optionalText(own(MANAGER + "bind-host")).value(),
                    handlers.atLeast(1).atMost(1000).orElse(USUAL_HANDLERS));
        }

        Setting<InetSocketAddress> address(String ending, int usualPort) {
            String key = MANAGER + ending + suffix;
            Setting<String> host = site.text(MANAGER + "hostname" + suffix, ANY_HOST);
            if (!suffix.isEmpty() && !host.isSet() && !site.isSet(key) && ending.equals("address")) {
                throw host.invalid("each manager of a pair needs a host. Set this key, or " + key + ".");
            }
            return site.address(key, host.value(), usualPort);
        }

        String own(String key) {
            return site.isSet(key + suffix) ? key + suffix : key;
        }
    }
}
