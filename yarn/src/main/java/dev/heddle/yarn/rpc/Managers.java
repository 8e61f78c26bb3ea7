package dev.heddle.yarn.rpc;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.StandbyException;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.RPCUtil;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/**
 * A cluster's manager, or its pair of them, for a daemon that calls it. Hadoop's own proxies try for a quarter of an hour. Here each
 * manager is tried once, the last that answered first, and the caller decides what silence means. Any thread may call it.
 */
public final class Managers {
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;

    /** One call of a protocol. */
    public interface Call<P, R> {
        R on(P manager) throws ServiceException;
    }

    /** No manager answered. The call may have taken effect even so. */
    public static final class Silence extends IOException {
        private static final long serialVersionUID = 1;

        Silence(String message) {
            super(message);
        }
    }

    private interface Dialler<P> {
        P dial(InetSocketAddress address) throws IOException;
    }

    private final Configuration hadoop;
    private final List<InetSocketAddress> clientPorts;
    private final List<InetSocketAddress> masterPorts;
    private volatile int active;

    /** Connects to nothing yet. */
    public Managers(Settings site) {
        clientPorts = ports(site, YarnConfiguration.RM_ADDRESS, YarnConfiguration.DEFAULT_RM_PORT);
        masterPorts = ports(site, YarnConfiguration.RM_SCHEDULER_ADDRESS, YarnConfiguration.DEFAULT_RM_SCHEDULER_PORT);
        hadoop = site.hadoop();
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 0);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY, 0);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_TIMEOUT_KEY, CONNECT_TIMEOUT_MILLIS);
        RPC.setProtocolEngine(hadoop, ApplicationClientProtocolPB.class, ProtobufRpcEngine2.class);
        RPC.setProtocolEngine(hadoop, ApplicationMasterProtocolPB.class, ProtobufRpcEngine2.class);
    }

    /** The ids of a pair. None for a manager that runs alone. */
    public static List<String> ids(Settings site) {
        if (!site.flag(YarnConfiguration.RM_HA_ENABLED, false).value()) {
            return List.of();
        }
        Setting<List<String>> ids = site.list(YarnConfiguration.RM_HA_IDS);
        if (ids.value().isEmpty()) {
            throw ids.invalid("no manager is named, though %s is true. List their ids."
                    .formatted(YarnConfiguration.RM_HA_ENABLED));
        }
        return ids.value();
    }

    private static List<InetSocketAddress> ports(Settings site, String key, int usualPort) {
        List<String> ids = ids(site);
        List<String> suffixes =
                ids.isEmpty() ? List.of("") : ids.stream().map(id -> "." + id).toList();
        return suffixes.stream()
                .map(suffix -> site.address(
                                key + suffix,
                                site.text(YarnConfiguration.RM_HOSTNAME + suffix, "0.0.0.0")
                                        .value(),
                                usualPort)
                        .value())
                .toList();
    }

    /** Unresolved. */
    public List<InetSocketAddress> clientPorts() {
        return clientPorts;
    }

    /** Unresolved. */
    public List<InetSocketAddress> masterPorts() {
        return masterPorts;
    }

    /** This process as it acts for a user. Under Kerberos the far side must allow that, in its {@code hadoop.proxyuser} keys. */
    public static UserGroupInformation actingFor(String user) throws IOException {
        if (!UserGroupInformation.isSecurityEnabled()) {
            return UserGroupInformation.createRemoteUser(user);
        }
        UserGroupInformation own = UserGroupInformation.getLoginUser();
        return own.getShortUserName().equals(user) ? own : UserGroupInformation.createProxyUser(user, own);
    }

    /** Hadoop keeps a connection for each {@code caller} object, so a line is worth keeping. */
    public Line<ApplicationClientProtocolPB> asClient(UserGroupInformation caller, Duration patience) {
        return new Line<>(clientPorts, address -> dial(ApplicationClientProtocolPB.class, address, caller, patience));
    }

    /**
     * For a protocol of Heddle's own on the clients' port. The connection is opened in the name of YARN's client protocol, whose principal,
     * tokens and access list then apply. Under its own name it would fail wherever {@code hadoop.security.authorization} is on, because
     * Hadoop takes that for the name of a class.
     */
    public <P> Line<P> asClient(Class<P> protocol, UserGroupInformation caller, Duration patience) {
        RPC.setProtocolEngine(hadoop, protocol, ProtobufRpcEngine2.class);
        return new Line<>(
                clientPorts,
                address -> RPC.getProtocolProxy(
                                protocol,
                                RPC.getProtocolVersion(protocol),
                                RPC.getConnectionIdForProxy(
                                        dial(ApplicationClientProtocolPB.class, address, caller, patience)),
                                hadoop,
                                NetUtils.getDefaultSocketFactory(hadoop))
                        .getProxy());
    }

    public Line<ApplicationMasterProtocolPB> asMaster(AttemptKey attempt, TokenProto token, Duration patience) {
        return new Line<>(masterPorts, address -> {
            UserGroupInformation caller = UserGroupInformation.createRemoteUser(attempt.toString());
            caller.addToken(new Token<>(
                    token.getIdentifier().toByteArray(),
                    token.getPassword().toByteArray(),
                    AMRMTokenIdentifier.KIND_NAME,
                    SecurityUtil.buildTokenService(address)));
            return dial(ApplicationMasterProtocolPB.class, address, caller, patience);
        });
    }

    private <P> P dial(Class<P> protocol, InetSocketAddress address, UserGroupInformation caller, Duration patience)
            throws IOException {
        return RPC.getProxy(protocol, 1, address, caller, hadoop, NetUtils.getDefaultSocketFactory(hadoop), (int)
                patience.toMillis());
    }

    /** One caller's way to the active manager. It needs no closing: Hadoop hangs up a connection that is idle. */
    public final class Line<P> {
        private final List<InetSocketAddress> ports;
        private final Dialler<P> dialler;
        private final Map<Integer, P> proxies = new ConcurrentHashMap<>();

        private Line(List<InetSocketAddress> ports, Dialler<P> dialler) {
            this.ports = ports;
            this.dialler = dialler;
        }

        /** Throws what the manager threw, or {@link Silence}. */
        public <R> R call(Call<P, R> call) throws YarnException, IOException {
            List<String> excuses = new ArrayList<>();
            int first = active;
            for (int step = 0; step < ports.size(); step++) {
                int index = (first + step) % ports.size();
                Throwable failure;
                try {
                    R answer = call.on(proxy(index));
                    active = index;
                    return answer;
                } catch (ServiceException e) {
                    failure = ExceptionUtils.throwableOfType(e, RemoteException.class);
                    if (failure instanceof RemoteException refusal
                            && !refusal.getClassName().equals(StandbyException.class.getName())) {
                        RPCUtil.unwrapAndThrowException(new ServiceException(refusal));
                    }
                    failure = e;
                } catch (IOException e) {
                    failure = e;
                }
                excuses.add("%s (%s)".formatted(NetUtils.getHostPortString(ports.get(index)), inOneLine(failure)));
            }
            throw new Silence(String.join(", ", excuses));
        }

        private P proxy(int index) throws IOException {
            P proxy = proxies.get(index);
            if (proxy == null) {
                InetSocketAddress named = ports.get(index);
                InetSocketAddress address = NetUtils.createSocketAddrForHost(named.getHostString(), named.getPort());
                if (address.isUnresolved()) {
                    throw new UnknownHostException("unknown host");
                }
                P fresh = dialler.dial(address);
                proxy = Objects.requireNonNullElse(proxies.putIfAbsent(index, fresh), fresh);
            }
            return proxy;
        }
    }

    private static String inOneLine(Throwable failure) {
        Throwable root = ExceptionUtils.getRootCause(failure);
        return root instanceof SocketTimeoutException
                ? "no answer in time"
                : Objects.toString(root.getMessage(), root.getClass().getSimpleName())
                        .lines()
                        .findFirst()
                        .orElse("");
    }
}
