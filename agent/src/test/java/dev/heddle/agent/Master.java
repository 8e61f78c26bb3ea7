package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.jspecify.annotations.Nullable;

/** One application's master, calling the agent through Hadoop's own client with tokens as the manager would sign them. */
final class Master {
    final ApplicationId id;
    final ApplicationAttemptId attempt;

    private final TestNode node;
    private final String user;
    private int containers;

    Master(TestNode node, ApplicationId id, String user) {
        this.node = node;
        this.id = id;
        this.attempt = ApplicationAttemptId.newInstance(id, 1);
        this.user = user;
    }

    /** A container that is granted and not yet started. A test changes what it likes. */
    final class Launch {
        final ContainerId id = ContainerId.newContainerId(attempt, ++containers);
        final Map<String, String> environment = new HashMap<>();
        final Map<String, LocalResource> resources = new HashMap<>();
        final Map<String, ByteBuffer> serviceData = new HashMap<>();
        final Map<ApplicationAccessType, String> acls = new HashMap<>();
        String command;
        String nodeId = node.id().toString();
        int memoryMb = 1024;
        int cores = 1;
        String tag = "a-tag";
        ContainerType type = ContainerType.TASK;
        int version;
        int keyId = node.manager.keyId;
        long manager = node.manager.identifier;
        long expiry = System.currentTimeMillis() + 600_000;

        @Nullable
        ByteBuffer tokens;

        @Nullable
        LogAggregationContext logs;

        /** The script travels in a file, so that tests need not quote for two rounds of parsing. */
        private Launch(String script) throws IOException {
            Path file = Files.writeString(node.path(id + ".sh"), script);
            command = "exec /bin/bash " + file + " 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr";
        }

        Launch with(String name, Path source, LocalResourceType type, LocalResourceVisibility visibility)
                throws IOException {
            long modified = Files.getLastModifiedTime(source).toMillis();
            resources.put(name, LocalResource.newInstance(url(source), type, visibility, 1, modified));
            return this;
        }

        Token token() {
            ContainerTokenIdentifier grant = new ContainerTokenIdentifier(
                    id,
                    version,
                    nodeId,
                    user,
                    Resource.newInstance(memoryMb, cores),
                    expiry,
                    keyId,
                    manager,
                    Priority.newInstance(7),
                    1,
                    logs,
                    "",
                    type,
                    ExecutionType.GUARANTEED,
                    42,
                    Set.of(tag));
            return Token.newInstance(grant.getBytes(), "ContainerToken", ScriptedManager.sign(grant, keyId), "");
        }

        StartContainerRequest request() {
            return StartContainerRequest.newInstance(
                    ContainerLaunchContext.newInstance(
                            resources, environment, List.of(command), serviceData, tokens, acls),
                    token());
        }

        StartContainersResponse send() throws IOException, YarnException {
            return agent().startContainers(StartContainersRequest.newInstance(List.of(request())));
        }

        ContainerId start() throws IOException, YarnException {
            StartContainersResponse reply = send();
            if (!reply.getFailedRequests().isEmpty()) {
                throw new AssertionError(reply.getFailedRequests().get(id).deSerialize());
            }
            return id;
        }

        void resize(int newMemoryMb) throws IOException, YarnException {
            version++;
            memoryMb = newMemoryMb;
            assertThat(agent().updateContainer(ContainerUpdateRequest.newInstance(List.of(token())))
                            .getFailedRequests())
                    .isEmpty();
        }

        /** Why the agent would not start it, as a stock client sees that. */
        Throwable refusal() throws IOException, YarnException {
            return send().getFailedRequests().get(id).deSerialize();
        }
    }

    static URL url(Path file) {
        return URL.fromPath(new org.apache.hadoop.fs.Path(file.toUri()));
    }

    Launch container(String script) throws IOException {
        return new Launch(script);
    }

    ContainerId start(String script) throws IOException, YarnException {
        return container(script).start();
    }

    StopContainersResponse stop(ContainerId container) throws IOException, YarnException {
        return agent().stopContainers(StopContainersRequest.newInstance(List.of(container)));
    }

    ContainerManagementProtocol agent() {
        return agent(node.id(), node.manager.keyId, node.manager.keyId);
    }

    /** A new connection, with a node token that names one key and is signed with another, or the same. */
    ContainerManagementProtocol agent(NodeId named, int keyId, int signingKeyId) {
        InetSocketAddress address = new InetSocketAddress("127.0.0.1", node.id().getPort());
        NMTokenIdentifier token = new NMTokenIdentifier(attempt, named, user, keyId);
        Text service = SecurityUtil.buildTokenService(address);
        UserGroupInformation caller = UserGroupInformation.createRemoteUser(attempt.toString());
        caller.addToken(new org.apache.hadoop.security.token.Token<>(
                token.getBytes(), ScriptedManager.sign(token, signingKeyId), token.getKind(), service));
        Configuration hadoop = new Configuration(false);
        hadoop.setInt("ipc.client.connection.maxidletime", 0);
        return caller.doAs((PrivilegedAction<ContainerManagementProtocol>) () -> (ContainerManagementProtocol)
                YarnRPC.create(hadoop).getProxy(ContainerManagementProtocol.class, address, hadoop));
    }
}
