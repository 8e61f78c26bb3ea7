package dev.heddle.cli.run;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.client.NMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** Starts the command in granted containers. It holds the master's node tokens, and only the master's thread calls it. */
final class Launcher {
    private static final long AGENT_PATIENCE_MILLIS = 20_000;

    private final MasterOrders orders;
    private final Configuration hadoop;
    private final Map<NodeId, Token> tokens = new HashMap<>();

    Launcher(MasterOrders orders, Configuration hadoop) {
        this.orders = orders;
        this.hadoop = new Configuration(hadoop);
        this.hadoop.setLong(YarnConfiguration.CLIENT_NM_CONNECT_MAX_WAIT_MS, AGENT_PATIENCE_MILLIS);
        // Each launch dials as a user of its own, so an idle connection would never be used again.
        this.hadoop.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECTION_MAXIDLETIME_KEY, 0);
    }

    void remember(List<NMToken> issued) {
        issued.forEach(token -> tokens.put(token.getNodeId(), token.getToken()));
    }

    void launch(Container container, int index) throws IOException, YarnException {
        Token token = tokens.get(container.getNodeId());
        if (token == null) {
            throw new YarnException("The manager gave no token for " + container.getNodeId());
        }
        InetSocketAddress address =
                NetUtils.createSocketAddr(container.getNodeId().toString());
        UserGroupInformation caller = UserGroupInformation.createRemoteUser(
                container.getId().getApplicationAttemptId().toString());
        caller.addToken(ConverterUtils.convertFromYarn(token, address));
        ContainerLaunchContext context = ContainerLaunchContext.newInstance(
                Map.of(),
                environment(index),
                List.of("exec 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr; exec -- " + orders.command()),
                null,
                JobTokens.forTask(),
                null);
        ContainerManagementProtocol agent = NMProxy.createNMProxy(
                hadoop, ContainerManagementProtocol.class, caller, YarnRPC.create(hadoop), address);
        try {
            SerializedException refusal = agent.startContainers(StartContainersRequest.newInstance(
                            List.of(StartContainerRequest.newInstance(context, container.getContainerToken()))))
                    .getFailedRequests()
                    .get(container.getId());
            if (refusal != null) {
                throw new YarnException(refusal.getMessage());
            }
        } finally {
            RPC.stopProxy(agent);
        }
    }

    private Map<String, String> environment(int index) {
        Map<String, String> variables = new HashMap<>();
        variables.put("HEDDLE_INDEX", String.valueOf(index));
        variables.put("HEDDLE_COUNT", String.valueOf(orders.count()));
        if (orders.image() != null) {
            variables.put("YARN_CONTAINER_RUNTIME_TYPE", "docker");
            variables.put("YARN_CONTAINER_RUNTIME_DOCKER_IMAGE", orders.image());
        }
        return variables;
    }
}
