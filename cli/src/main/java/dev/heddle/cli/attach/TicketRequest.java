package dev.heddle.cli.attach;

import dev.heddle.api.ShellTicket;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.yarn.shell.ShellProtocol;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.RpcNoSuchProtocolException;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Asks the manager for a shell, as the user that Hadoop takes this process for. */
public final class TicketRequest {
    private static final int TIMEOUT_MILLIS = 10_000;

    private TicketRequest() {}

    /** Of a pair, only the active manager listens for clients, so each is tried once. */
    public static ShellTicket send(Configuration site, ContainerKey container) throws IOException {
        Configuration hadoop = new Configuration(site);
        UserGroupInformation.setConfiguration(hadoop);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 0);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY, 0);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_TIMEOUT_KEY, TIMEOUT_MILLIS);
        hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_RPC_TIMEOUT_KEY, TIMEOUT_MILLIS);
        RPC.setProtocolEngine(hadoop, ShellProtocol.class, ProtobufRpcEngine2.class);
        List<String> silent = new ArrayList<>();
        for (InetSocketAddress address : managers(hadoop)) {
            ShellProtocol manager = RPC.getProxy(ShellProtocol.class, ShellProtocol.VERSION, address, hadoop);
            try {
                String[] reply = manager.open(null, BytesValue.of(ByteString.copyFromUtf8(container.toString())))
                        .getValue()
                        .toStringUtf8()
                        .split(" ", 2);
                return new ShellTicket(reply[0], reply[1]);
            } catch (ServiceException e) {
                if (e.getCause() instanceof RemoteException refusal) {
                    throw new Failure(explain(refusal));
                }
                silent.add(NetUtils.getHostPortString(address));
            } finally {
                RPC.stopProxy(manager);
            }
        }
        throw new Failure("No manager answers at %s. Start it, or check %s."
                .formatted(String.join(" or ", silent), YarnConfiguration.RM_ADDRESS));
    }

    private static String explain(RemoteException refusal) {
        return List.of(RpcNoSuchProtocolException.class.getName(), RPC.VersionMismatch.class.getName())
                        .contains(refusal.getClassName())
                ? "This manager offers no shells to this command: it is a stock ResourceManager, or another version of Heddle."
                : Failure.messageOf(refusal);
    }

    private static List<InetSocketAddress> managers(Configuration hadoop) {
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
