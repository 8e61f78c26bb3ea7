package dev.heddle.manager.masters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.yarn.token.AgentTokens;
import dev.heddle.yarn.token.MasterTokens;
import dev.heddle.yarn.wire.Secrets;
import dev.heddle.yarn.wire.Sizes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.StringStringMapProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.StartContainerRequestProto;

/** Writes and signs what an agent needs to start a master. Any thread may call it. */
public record LaunchPapers(Published published, MasterTokens masterTokens, AgentTokens agentTokens, Sizes sizes) {
    StartContainerRequestProto request(ContainerInfo master) throws IOException {
        ApplicationStatus application = published.require(master.id().application());
        ApplicationSubmissionContextProto launch = published.launch(application.id());
        return StartContainerRequestProto.newBuilder()
                .setContainerLaunchContext(context(
                        launch.getAmContainerSpec(),
                        master.id(),
                        application.stored().submittedMillis()))
                .setContainerToken(agentTokens
                        .grant(master, application.user(), launch, sizes, System.currentTimeMillis())
                        .getContainerToken())
                .build();
    }

    /** The attempt, with its token for the agent at this address. */
    UserGroupInformation caller(ContainerInfo master, InetSocketAddress agent) {
        AttemptKey attempt = master.id().attempt();
        String user = published.require(attempt.application()).user();
        Token<?> nodeToken =
                token(agentTokens.forNode(attempt, user, master.node().id()).getToken());
        SecurityUtil.setTokenService(nodeToken, agent);
        UserGroupInformation caller = UserGroupInformation.createRemoteUser(attempt.toString());
        caller.addToken(nodeToken);
        return caller;
    }

    /** The user's own context, with the master's token and the two variables that masters expect. */
    private ContainerLaunchContextProto context(
            ContainerLaunchContextProto submitted, ContainerKey master, long submittedMillis) throws IOException {
        AttemptKey attempt = master.attempt();
        Credentials credentials = Secrets.read(submitted);
        Token<?> token = token(masterTokens.issue(attempt));
        credentials.addToken(token.getService(), token);
        // Heddle's agents do this for every container, but a stock NodeManager does not.
        credentials.addSecretKey(
                new Text(Secrets.CONTAINER_SECRET), master.toString().getBytes(UTF_8));

        Map<String, String> environment = new LinkedHashMap<>();
        submitted.getEnvironmentList().forEach(variable -> environment.put(variable.getKey(), variable.getValue()));
        environment.put(ApplicationConstants.APP_SUBMIT_TIME_ENV, String.valueOf(submittedMillis));
        environment.put(ApplicationConstants.APPLICATION_WEB_PROXY_BASE_ENV, "/proxy/" + attempt.application());
        ContainerLaunchContextProto.Builder context =
                submitted.toBuilder().setTokens(Secrets.onWire(credentials)).clearEnvironment();
        environment.forEach((name, value) -> context.addEnvironment(
                StringStringMapProto.newBuilder().setKey(name).setValue(value)));
        return context.build();
    }

    private static Token<?> token(TokenProto wire) {
        return new Token<>(
                wire.getIdentifier().toByteArray(),
                wire.getPassword().toByteArray(),
                new Text(wire.getKind()),
                new Text(wire.getService()));
    }
}
