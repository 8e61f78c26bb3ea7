package dev.heddle.agent.protocol;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.authorize.PolicyProvider;
import org.apache.hadoop.security.authorize.Service;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.ContainerManagementProtocolPB;
import org.apache.hadoop.yarn.api.impl.pb.service.ContainerManagementProtocolPBServiceImpl;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.ContainerManagementProtocol.ContainerManagementProtocolService;

/** The port of the container protocol. It is bound at once, which fixes the node's id, and answers once started. */
public final class ContainerServer implements AutoCloseable {
    /** Hadoop's default of 100 for each handler suits its 20 handlers, and the agent has fewer. */
    private static final int QUEUED_CALLS_PER_HANDLER = 500;

    /**
     * How it serves.
     *
     * @param policy who may connect, if the site says
     */
    public record Config(int handlers, int maxMessageBytes, Optional<Configuration> policy) {}

    private final RPC.Server server;

    public ContainerServer(
            InetSocketAddress address, Config config, Configuration hadoop, ContainerEndpoint endpoint, Keys keys)
            throws IOException {
        Configuration tokensOnly = new Configuration(hadoop);
        tokensOnly.set(CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHENTICATION, "token");
        tokensOnly.setInt(CommonConfigurationKeys.IPC_MAXIMUM_DATA_LENGTH, config.maxMessageBytes());
        RPC.setProtocolEngine(tokensOnly, ContainerManagementProtocolPB.class, ProtobufRpcEngine2.class);
        server = new RPC.Builder(tokensOnly)
                .setProtocol(ContainerManagementProtocolPB.class)
                .setInstance(ContainerManagementProtocolService.newReflectiveBlockingService(
                        new ContainerManagementProtocolPBServiceImpl(endpoint)))
                .setBindAddress(address.getHostString())
                .setPort(address.getPort())
                .setNumHandlers(config.handlers())
                .setQueueSizePerHandler(QUEUED_CALLS_PER_HANDLER)
                .setSecretManager(keys)
                .build();
        server.addTerseExceptions(YarnException.class, NMNotYetReadyException.class, InvalidToken.class);
        config.policy()
                .ifPresent(policy -> server.refreshServiceAclWithLoadedConfiguration(policy, new PolicyProvider() {
                    @Override
                    public Service[] getServices() {
                        return new Service[] {
                            new Service(
                                    YarnConfiguration.YARN_SECURITY_SERVICE_AUTHORIZATION_CONTAINER_MANAGEMENT_PROTOCOL,
                                    ContainerManagementProtocolPB.class)
                        };
                    }
                }));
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
