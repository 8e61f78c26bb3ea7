package dev.heddle.acceptance;

import dev.heddle.yarn.wire.Secrets;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.ServerRMProxy;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** Calls that a test makes itself to a cluster's manager, as somebody, through stock's own clients. */
final class StockCalls implements AutoCloseable {
    private final Configuration hadoop;
    private final Queue<Object> proxies = new ConcurrentLinkedQueue<>();

    StockCalls(TestCluster cluster) {
        hadoop = new YarnConfiguration(cluster.hadoop());
        hadoop.setInt("yarn.resourcemanager.connect.retry-interval.ms", 200);
    }

    Configuration hadoop() {
        return hadoop;
    }

    static UserGroupInformation holderOf(Token<?> token) {
        UserGroupInformation holder = UserGroupInformation.createRemoteUser("holder");
        holder.addToken(token);
        return holder;
    }

    /** With the same token, and another password. */
    static Token<?> forged(Token<?> token) {
        return new Token<>(
                token.getIdentifier(), new byte[token.getPassword().length], token.getKind(), token.getService());
    }

    /** Edits one of a running daemon's files. */
    static void set(Path file, String key, String value) throws IOException {
        Configuration values = new Configuration(false);
        values.addResource(new ByteArrayInputStream(Files.readAllBytes(file)));
        values.set(key, value);
        try (OutputStream out = Files.newOutputStream(file)) {
            values.writeXml(out);
        }
    }

    static <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> action) throws Exception {
        return user.doAs(action);
    }

    /** It finds the active manager, and tries again as stock's clients do. */
    <T> T connect(UserGroupInformation user, Class<T> protocol) throws Exception {
        T proxy = as(
                user,
                () -> protocol == ResourceTracker.class
                        ? ServerRMProxy.createRMProxy(hadoop, protocol)
                        : ClientRMProxy.createRMProxy(hadoop, protocol));
        proxies.add(proxy);
        return proxy;
    }

    /** It makes each call once, at one port of a manager that is alone. */
    <T> T dial(UserGroupInformation user, Class<T> protocol, String port) throws Exception {
        T proxy = protocol.cast(as(user, () -> YarnRPC.create(hadoop).getProxy(protocol, address(port), hadoop)));
        proxies.add(proxy);
        return proxy;
    }

    InetSocketAddress address(String port) {
        return NetUtils.createSocketAddr(hadoop.get("yarn.resourcemanager." + port));
    }

    ApplicationClientProtocol client(UserGroupInformation user) throws Exception {
        return connect(user, ApplicationClientProtocol.class);
    }

    /** With an unmanaged master, which nothing starts. */
    ApplicationId submit(UserGroupInformation user, Consumer<ApplicationSubmissionContext> change, Token<?>... tokens)
            throws Exception {
        Credentials credentials = new Credentials();
        Stream.of(tokens).forEach(token -> credentials.addToken(token.getService(), token));
        ApplicationClientProtocol client = client(user);
        ApplicationId id =
                client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
        ContainerLaunchContext launch = ContainerLaunchContext.newInstance(
                Map.of(), Map.of(), List.of(), null, Secrets.onWire(credentials).asReadOnlyByteBuffer(), Map.of());
        ApplicationSubmissionContext job = ApplicationSubmissionContext.newInstance(
                id, "job", "default", null, launch, true, true, 1, Resource.newInstance(256, 1));
        change.accept(job);
        client.submitApplication(SubmitApplicationRequest.newInstance(job));
        return id;
    }

    ApplicationId submit(UserGroupInformation user, Token<?>... tokens) throws Exception {
        return submit(user, job -> {}, tokens);
    }

    ApplicationReport report(UserGroupInformation user, ApplicationId id) throws Exception {
        return client(user)
                .getApplicationReport(GetApplicationReportRequest.newInstance(id))
                .getApplicationReport();
    }

    /** The user that the manager takes a caller for. */
    String nameOf(UserGroupInformation user) throws Exception {
        return report(user, submit(user)).getUser();
    }

    void kill(UserGroupInformation user, ApplicationId id) throws Exception {
        client(user).forceKillApplication(KillApplicationRequest.newInstance(id));
    }

    Token<?> delegationToken(UserGroupInformation user, String renewer) throws Exception {
        return ConverterUtils.convertFromYarn(
                client(user)
                        .getDelegationToken(GetDelegationTokenRequest.newInstance(renewer))
                        .getRMDelegationToken(),
                ClientRMProxy.getRMDelegationTokenService(hadoop));
    }

    /** Gives the key that signs containers' tokens, if the manager does. */
    static RegisterNodeManagerResponse register(ResourceTracker tracker, NodeId node, ApplicationId... running)
            throws Exception {
        return tracker.registerNodeManager(RegisterNodeManagerRequest.newInstance(
                node, 2, Resource.newInstance(8192, 8), "3.5.0", List.of(), List.of(running)));
    }

    static NodeHeartbeatRequest heartbeat(NodeId node, int responseId, ApplicationId... keptAlive) {
        NodeStatus status = NodeStatus.newInstance(
                node,
                responseId,
                List.of(),
                List.of(keptAlive),
                NodeHealthStatus.newInstance(true, "", 0),
                null,
                null,
                null);
        return NodeHeartbeatRequest.newInstance(status, null, null, null);
    }

    @Override
    public void close() {
        proxies.forEach(RPC::stopProxy);
    }
}
