package dev.heddle.cli.reach;

import dev.heddle.api.Line;
import dev.heddle.cli.shell.Failure;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.logs.AgentClient;
import dev.heddle.yarn.logs.PassProtocol;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.security.Tls;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.function.FailableSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Heddle's own calls on the manager's port for clients, made as the user that Hadoop takes this process for. */
public final class ManagerCall {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final Duration BETWEEN_TRIES = Duration.ofMillis(250);

    /** A protocol's one call. */
    public interface Method<P> {
        BytesValue call(P manager, BytesValue argument) throws ServiceException;
    }

    private ManagerCall() {}

    /** Throws {@link Failure} if the cluster wants Kerberos, and this process has nothing to show. */
    public static void logIn(Settings site) throws IOException {
        Login.configure(site);
        UserGroupInformation user = UserGroupInformation.getCurrentUser();
        if (UserGroupInformation.isSecurityEnabled()
                && !user.hasKerberosCredentials()
                && user.getTokens().isEmpty()) {
            throw new Failure("This cluster uses Kerberos, and you have no ticket. Run kinit.");
        }
    }

    /** For reading an application's logs from its agents. Where the manager gives no pass, the agents judge for themselves. */
    public static AgentClient agentsOf(Settings site, String application) throws IOException {
        Configuration hadoop = site.hadoop();
        return new AgentClient(
                hadoop, Tls.client(site), UserGroupInformation.getCurrentUser().getShortUserName(), () -> {
                    try {
                        return Optional.of(
                                send(hadoop, PassProtocol.class, (manager, id) -> manager.pass(null, id), application));
                    } catch (IOException noPass) {
                        return Optional.empty();
                    }
                });
    }

    /**
     * Of a pair, only the active manager listens for clients, so each is tried in turn.
     *
     * @throws RemoteException if the manager refuses
     * @throws ConnectException if none answers
     */
    public static <P> String send(Configuration site, Class<P> protocol, Method<P> method, String argument)
            throws IOException {
        Configuration hadoop = impatient(site);
        return throughElection(hadoop, () -> sendToEach(hadoop, protocol, method, argument));
    }

    private static <P> String sendToEach(Configuration hadoop, Class<P> protocol, Method<P> method, String argument)
            throws IOException {
        List<String> silent = new ArrayList<>();
        for (InetSocketAddress address : managers(hadoop)) {
            P manager = connect(protocol, address, hadoop);
            try {
                return method.call(manager, BytesValue.of(ByteString.copyFromUtf8(argument)))
                        .getValue()
                        .toStringUtf8();
            } catch (ServiceException e) {
                if (e.getCause() instanceof RemoteException refusal) {
                    throw refusal;
                }
                silent.add(NetUtils.getHostPortString(address));
            } finally {
                RPC.stopProxy(manager);
            }
        }
        throw new ConnectException("No manager answers at %s. Start it, or check %s."
                .formatted(String.join(" or ", silent), YarnConfiguration.RM_ADDRESS));
    }

    /**
     * The connection is opened in the name of YARN's client protocol, whose principal, tokens and access list then apply. Under its own
     * name it would fail wherever {@code hadoop.security.authorization} is on, because Hadoop takes that for the name of a class.
     */
    private static <P> P connect(Class<P> protocol, InetSocketAddress address, Configuration hadoop)
            throws IOException {
        RPC.setProtocolEngine(hadoop, ApplicationClientProtocolPB.class, ProtobufRpcEngine2.class);
        RPC.setProtocolEngine(hadoop, protocol, ProtobufRpcEngine2.class);
        ApplicationClientProtocolPB clients = RPC.getProxy(ApplicationClientProtocolPB.class, 1, address, hadoop);
        try {
            return RPC.getProtocolProxy(
                            protocol,
                            RPC.getProtocolVersion(protocol),
                            RPC.getConnectionIdForProxy(clients),
                            hadoop,
                            NetUtils.getDefaultSocketFactory(hadoop))
                    .getProxy();
        } finally {
            RPC.stopProxy(clients);
        }
    }

    /** A client of one of YARN's protocols. Left alone, Hadoop's retries in silence for a quarter of an hour. */
    public static <P> P proxy(Configuration site, Class<P> protocol) throws IOException {
        Configuration hadoop = impatient(site);
        hadoop.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 0);
        hadoop.setInt(YarnConfiguration.CLIENT_FAILOVER_MAX_ATTEMPTS, 4);
        hadoop.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, BETWEEN_TRIES.toMillis());
        P manager = ClientRMProxy.createRMProxy(hadoop, protocol);
        return protocol.cast(Proxy.newProxyInstance(
                protocol.getClassLoader(),
                new Class<?>[] {protocol},
                (self, method, arguments) -> throughElection(hadoop, () -> {
                    try {
                        return method.invoke(manager, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                })));
    }

    /** Between a manager's death and its standby's takeover, both refuse connections. Hadoop's retries count tries, not time. */
    private static <T, E extends Throwable> T throughElection(Configuration hadoop, FailableSupplier<T, E> call)
            throws E {
        Instant deadline = Instant.now().plus(HAUtil.isHAEnabled(hadoop) ? Line.LONGEST_ELECTION : Duration.ZERO);
        while (true) {
            try {
                return call.get();
            } catch (Throwable e) {
                if (!(e instanceof ConnectException)
                        || !Instant.now().isBefore(deadline)
                        || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
            }
        }
    }

    /** A copy under which a connection is tried once, and a call ends within seconds. */
    private static Configuration impatient(Configuration site) {
        Configuration hadoop = new Configuration(site);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 0);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY, 0);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_TIMEOUT_KEY, TIMEOUT_MILLIS);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_RPC_TIMEOUT_KEY, TIMEOUT_MILLIS);
        return hadoop;
    }

    /** Every manager's port for clients. */
    public static List<InetSocketAddress> managers(Configuration hadoop) {
        if (!HAUtil.isHAEnabled(hadoop)) {
            return List.of(clientPort(new YarnConfiguration(hadoop)));
        }
        return hadoop.getTrimmedStringCollection(YarnConfiguration.RM_HA_IDS).stream()
                .map(id -> {
                    YarnConfiguration one = new YarnConfiguration(hadoop);
                    one.set(YarnConfiguration.RM_HA_ID, id);
                    return clientPort(one);
                })
                .toList();
    }

    private static InetSocketAddress clientPort(YarnConfiguration hadoop) {
        return hadoop.getSocketAddr(
                YarnConfiguration.RM_ADDRESS, YarnConfiguration.DEFAULT_RM_ADDRESS, YarnConfiguration.DEFAULT_RM_PORT);
    }
}
