package dev.heddle.agent.protocol;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Tls;
import dev.heddle.yarn.usage.UsageProtocol;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.ResourceTrackerPB;
import org.apache.hadoop.yarn.server.api.impl.pb.client.ResourceTrackerPBClientImpl;
import org.jspecify.annotations.Nullable;

/**
 * The connection to the manager, or to one of a standby group. It never retries: Hadoop's own proxy would, at 30 s steps and
 * deaf to shutdown. For the link's thread only.
 */
public final class Tracker {
    private static final String MANAGER = "yarn.resourcemanager.";
    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
    private static final int DEFAULT_CALL_TIMEOUT_MILLIS = 15_000;

    /**
     * Where the manager may be.
     *
     * @param callTimeoutMillis how long a manager that is paused or cut off holds the agent up
     */
    public record Managers(List<Manager> all, String scheme, int callTimeoutMillis) {
        public static Managers read(Settings site) {
            // Hadoop's own default is two minutes, and 0 means for ever.
            int timeout = site.integer(CommonConfigurationKeys.IPC_CLIENT_RPC_TIMEOUT_KEY, 0)
                    .orElse(DEFAULT_CALL_TIMEOUT_MILLIS);
            return new Managers(
                    readAddresses(site), Tls.scheme(site), timeout > 0 ? timeout : DEFAULT_CALL_TIMEOUT_MILLIS);
        }
    }

    record Manager(InetSocketAddress tracker, InetSocketAddress console) {}

    private final List<Manager> managers;
    private final String scheme;
    private final Configuration hadoop;
    private volatile int current;
    private @Nullable ResourceTrackerPBClientImpl client;
    private @Nullable UsageProtocol usage;

    public Tracker(Managers managers, Configuration site) {
        this.managers = managers.all();
        this.scheme = managers.scheme();
        this.hadoop = new Configuration(site);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 0);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY, 0);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_TIMEOUT_KEY, CONNECT_TIMEOUT_MILLIS);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_RPC_TIMEOUT_KEY, managers.callTimeoutMillis());
    }

    private static List<Manager> readAddresses(Settings site) {
        if (!site.flag(MANAGER + "ha.enabled", false).value()) {
            return List.of(withConsole(
                    site,
                    "",
                    site.address(MANAGER + "resource-tracker.address", "0.0.0.0", 8031)
                            .value()));
        }
        Setting<List<String>> ids = site.list(MANAGER + "ha.rm-ids");
        if (ids.value().isEmpty()) {
            throw ids.invalid("no manager is named, though " + MANAGER + "ha.enabled is true. List their ids.");
        }
        return ids.value().stream().map(id -> readAddress(site, id)).toList();
    }

    private static Manager readAddress(Settings site, String id) {
        Setting<String> host = site.text(MANAGER + "hostname." + id, "0.0.0.0");
        Setting<InetSocketAddress> address =
                site.address(MANAGER + "resource-tracker.address." + id, host.value(), 8031);
        if (!host.isSet() && !address.isSet()) {
            throw host.invalid("the manager %s has no address. Set this, or %s.".formatted(id, address.key()));
        }
        return withConsole(site, "." + id, address.value());
    }

    private static Manager withConsole(Settings site, String suffix, InetSocketAddress tracker) {
        InetSocketAddress named = (Tls.isOn(site)
                        ? site.address(MANAGER + "webapp.https.address" + suffix, "0.0.0.0", 8090)
                        : site.address(MANAGER + "webapp.address" + suffix, "0.0.0.0", 8088))
                .value();
        String host = (named.getHostString().equals("0.0.0.0") ? tracker : named).getHostString();
        return new Manager(tracker, InetSocketAddress.createUnresolved(host, named.getPort()));
    }

    /** The console of the manager that is being talked to. Any thread may ask. */
    public String consoleUrl() {
        InetSocketAddress console = managers.get(current).console();
        return "%s://%s:%d".formatted(scheme, console.getHostString(), console.getPort());
    }

    ResourceTracker client() throws IOException {
        if (client == null) {
            client = new ResourceTrackerPBClientImpl(1, resolved(), hadoop);
        }
        return client;
    }

    /** On the heartbeats' connection: Hadoop would open another for each protocol, which at 40,000 nodes is 40,000 more. */
    UsageProtocol usage() throws IOException {
        if (usage == null) {
            RPC.setProtocolEngine(hadoop, ResourceTrackerPB.class, ProtobufRpcEngine2.class);
            RPC.setProtocolEngine(hadoop, UsageProtocol.class, ProtobufRpcEngine2.class);
            ResourceTrackerPB heartbeats = RPC.getProxy(ResourceTrackerPB.class, 1, resolved(), hadoop);
            usage = RPC.getProtocolProxy(
                            UsageProtocol.class,
                            1,
                            RPC.getConnectionIdForProxy(heartbeats),
                            hadoop,
                            NetUtils.getDefaultSocketFactory(hadoop))
                    .getProxy();
            RPC.stopProxy(heartbeats);
        }
        return usage;
    }

    /** Resolved each time, because a manager may come back at another address. */
    private InetSocketAddress resolved() {
        return new InetSocketAddress(
                managers.get(current).tracker().getHostString(),
                managers.get(current).tracker().getPort());
    }

    /** Hangs up, and turns to the next manager if there are several. */
    void drop() {
        if (client != null) {
            client.close();
            client = null;
        }
        if (usage != null) {
            RPC.stopProxy(usage);
            usage = null;
        }
        current = (current + 1) % managers.size();
    }

    int managerCount() {
        return managers.size();
    }

    String address() {
        return managers.get(current).tracker().getHostString() + ":"
                + managers.get(current).tracker().getPort();
    }
}
