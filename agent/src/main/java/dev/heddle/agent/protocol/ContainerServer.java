package dev.heddle.agent.protocol;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.ContainerManagementProtocolPB;
import org.apache.hadoop.yarn.api.impl.pb.service.ContainerManagementProtocolPBServiceImpl;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.ContainerManagementProtocol.ContainerManagementProtocolService;

/** The port of the container protocol. It is bound at once, which fixes the node's id, and answers once started. */
public final class ContainerServer implements AutoCloseable {
    /** Hadoop's default of 100 for each handler suits its 20 handlers, and the agent has fewer. */
    private static final int QUEUED_CALLS_PER_HANDLER = 500;

    private final RPC.Server server;

    public ContainerServer(
            InetSocketAddress address, int handlers, Configuration hadoop, ContainerEndpoint endpoint, Keys keys)
            throws IOException {
        Configuration tokensOnly = new Configuration(hadoop);
        tokensOnly.set(CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHENTICATION, "token");
        // With this on and no policy to consult, Hadoop's server refuses everybody.
        tokensOnly.setBoolean(CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHORIZATION, false);
        RPC.setProtocolEngine(tokensOnly, ContainerManagementProtocolPB.class, ProtobufRpcEngine2.class);
        server = new RPC.Builder(tokensOnly)
                .setProtocol(ContainerManagementProtocolPB.class)
                .setInstance(ContainerManagementProtocolService.newReflectiveBlockingService(
                        new ContainerManagementProtocolPBServiceImpl(endpoint)))
                .setBindAddress(address.getHostString())
                .setPort(address.getPort())
                .setNumHandlers(handlers)
                .setQueueSizePerHandler(QUEUED_CALLS_PER_HANDLER)
                .setSecretManager(keys)
                .build();
        server.addTerseExceptions(YarnException.class, NMNotYetReadyException.class, InvalidToken.class);
    }

    public int port() {
        return server.getPort();
    }

    public void start() {
        server.start();
    }

    @Override
    public void close() {
        server.stop();
    }
}
