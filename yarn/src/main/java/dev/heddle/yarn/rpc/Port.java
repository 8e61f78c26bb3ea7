package dev.heddle.yarn.rpc;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolPB;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.StandbyException;
import org.apache.hadoop.security.SaslRpcServer;
import org.apache.hadoop.security.authorize.PolicyProvider;
import org.apache.hadoop.security.authorize.Service;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YARNFeatureNotEnabledException;
import org.jspecify.annotations.Nullable;

/** One socket and its protocols. It is bound when it is made, and takes calls once it is started. */
public final class Port implements AutoCloseable {
    /**
     * Where and how a port listens.
     *
     * @param address as clients know it
     * @param bindHost the interface to listen on instead of the address's
     */
    public record Config(Setting<InetSocketAddress> address, Optional<String> bindHost, int handlers) {}

    /**
     * A protocol.
     *
     * @param aclKey names its access list in {@code hadoop-policy.xml}
     */
    public record Protocol(Class<?> type, String aclKey, Endpoint endpoint) {}

    private static final String MAX_CALL_KEY = CommonConfigurationKeys.IPC_MAXIMUM_DATA_LENGTH;

    /** Hadoop's 128 MiB would be set aside for any caller who merely announces that much. */
    private static final int USUAL_MAX_CALL_BYTES = 32 << 20;

    private final RPC.Server server;
    private final List<Protocol> protocols;
    private boolean started;

    private Port(RPC.Server server, List<Protocol> protocols) {
        this.server = server;
        this.protocols = protocols;
    }

    /**
     * Binds the socket.
     *
     * @param hadoop a copy that the port keeps
     * @param tokens if given, a caller must hold a token that it accepts, unless those are delegation tokens: they only stand in for a login
     * @throws ConfigException if the address cannot be bound
     */
    public static Port bind(
            Config config, List<Protocol> protocols, Configuration hadoop, @Nullable SecretManager<?> tokens) {
        if (Arrays.equals(hadoop.getPropertySources(MAX_CALL_KEY), new String[] {"core-default.xml"})) {
            hadoop.setInt(MAX_CALL_KEY, USUAL_MAX_CALL_BYTES);
        }
        if (tokens != null && !(tokens.createIdentifier() instanceof AbstractDelegationTokenIdentifier)) {
            hadoop.set(
                    CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHENTICATION,
                    SaslRpcServer.AuthMethod.TOKEN.name());
        }
        protocols.forEach(protocol -> RPC.setProtocolEngine(hadoop, protocol.type(), ProtobufRpcEngine2.class));
        Protocol first = protocols.get(0);
        InetSocketAddress address = config.address().value();
        RPC.Server server;
        try {
            server = new RPC.Builder(hadoop)
                    .setProtocol(first.type())
                    .setInstance(first.endpoint())
                    .setBindAddress(config.bindHost().orElse(address.getHostString()))
                    .setPort(address.getPort())
                    .setNumHandlers(config.handlers())
                    .setSecretManager(tokens)
                    .build();
        } catch (IOException e) {
            throw cannotListen(config.address(), e);
        }
        protocols.stream()
                .skip(1)
                .forEach(other -> server.addProtocol(RPC.RpcKind.RPC_PROTOCOL_BUFFER, other.type(), other.endpoint()));
        // Routine: a client that polls, and a master that meets a restarted manager.
        server.addSuppressedLoggingExceptions(
                ApplicationNotFoundException.class,
                ApplicationMasterNotRegisteredException.class,
                YARNFeatureNotEnabledException.class,
                StandbyException.class);
        return new Port(server, protocols);
    }

    /** The refusal of an address that could not be bound. */
    public static ConfigException cannotListen(Setting<InetSocketAddress> address, Throwable failure) {
        if (failure.getCause() != null) {
            return cannotListen(address, failure.getCause());
        }
        return address.invalid(
                String.valueOf(failure.getMessage()).contains("already in use")
                        ? "the port is in use. Stop what listens there, or choose another port."
                        : "cannot listen there (%s). Name an address of this machine.".formatted(failure));
    }

    /** Sets who may connect, which matters only with {@code hadoop.security.authorization}. */
    public void admit(Configuration policy) {
        server.refreshServiceAclWithLoadedConfiguration(policy, new PolicyProvider() {
            @Override
            public Service[] getServices() {
                return protocols.stream()
                        .map(protocol -> new Service(protocol.aclKey(), knownAs(protocol.type())))
                        .toArray(Service[]::new);
            }
        });
    }

    /** Hadoop looks for the access list under the class that a caller names, which for this one protocol is not the class that is served. */
    private static Class<?> knownAs(Class<?> protocol) {
        return protocol == HAServiceProtocolPB.class ? HAServiceProtocol.class : protocol;
    }

    public synchronized void start() {
        if (!started) {
            started = true;
            server.start();
        }
    }

    public List<Protocol> protocols() {
        return protocols;
    }

    /** How many calls wait for a handler. */
    public int backlog() {
        return server.getCallQueueLen();
    }

    /** As {@code host:port}, with the port that was bound. */
    @Override
    public String toString() {
        InetSocketAddress bound = server.getListenerAddress();
        return bound.getAddress().getHostAddress() + ":" + bound.getPort();
    }

    @Override
    public void close() { // Only the listener's thread gives the socket back.
        start();
        server.stop();
    }
}
