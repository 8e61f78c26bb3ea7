package dev.heddle.manager.masters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.published.Uploads;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.token.AgentTokens;
import dev.heddle.yarn.token.MasterTokens;
import dev.heddle.yarn.token.RollingKey;
import dev.heddle.yarn.wire.Secrets;
import dev.heddle.yarn.wire.Sizes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.ContainerTokenIdentifierProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.StartContainerRequestProto;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LaunchPapersTest {
    private static final ApplicationKey ID = new ApplicationKey(1_000, 7);
    private static final ContainerInfo MASTER = new ContainerInfo(
            new ContainerKey(ID.attempt(2), 1),
            new NodeAddress(new NodeKey("worker", 1), 2, "/rack"),
            new AskKey(0, -1),
            Resources.ofMibAndCores(1024, 1),
            "",
            List.of(),
            List.of(),
            true,
            0,
            0);

    private final RollingKey key =
            new RollingKey(new RollingKey.Policy("HmacSHA256", 64, ofDays(1), ofHours(1)), List.of(), 0);
    private final Published published = new Published(ID.clusterTimestamp(), NodeSettings.NONE, new Uploads(false));
    private final LaunchPapers papers = new LaunchPapers(
            published,
            new MasterTokens(key, attempt -> true),
            new AgentTokens(key, key, ID.clusterTimestamp(), ofHours(1)),
            new Sizes(ResourceTypes.STANDARD));

    @BeforeEach
    void submit() {
        ApplicationSubmissionContextProto.Builder launch = ApplicationSubmissionContextProto.newBuilder();
        launch.getAmContainerSpecBuilder()
                .addCommand("run")
                .addEnvironmentBuilder()
                .setKey("OWN")
                .setValue("kept");
        published.put(ID, launch.build());
        published.put(ApplicationStatus.ended(
                new ApplicationRecord(
                        Submission.unmanaged(ID, "ana", "etl"),
                        "root.etl",
                        0,
                        5_000,
                        0,
                        ApplicationState.ACCEPTED,
                        Verdict.UNDEFINED,
                        "",
                        0,
                        ResourceSeconds.NONE),
                List.of()));
    }

    @Test
    void aMasterStartsAsItsOwnerWithItsTokenAndTheVariablesThatEnginesExpect() throws IOException {
        StartContainerRequestProto request = papers.request(MASTER);
        ContainerLaunchContextProto context = request.getContainerLaunchContext();
        Credentials credentials = Secrets.read(context);

        assertThat(context.getCommandList()).containsExactly("run");
        assertThat(context.getEnvironmentList())
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .containsExactly(
                        "OWN=kept",
                        "APP_SUBMIT_TIME_ENV=5000",
                        "APPLICATION_WEB_PROXY_BASE=/proxy/application_1000_0007");
        assertThat(MasterTokens.attemptOf(
                        (AMRMTokenIdentifier) credentials.getToken(new Text("")).decodeIdentifier()))
                .isEqualTo(ID.attempt(2));
        assertThat(credentials.getSecretKey(new Text(Secrets.CONTAINER_SECRET)))
                .asString(UTF_8)
                .isEqualTo("container_1000_0007_02_000001");
        assertThat(ContainerTokenIdentifierProto.parseFrom(
                                request.getContainerToken().getIdentifier())
                        .getAppSubmitter())
                .isEqualTo("ana");
    }

    @Test
    void theAgentIsCalledAsTheAttemptWithATokenForTheAddressThatIsDialled() throws IOException {
        UserGroupInformation caller = papers.caller(MASTER, new InetSocketAddress("127.0.0.1", 1));
        Token<?> token = caller.getTokens().iterator().next();
        NMTokenIdentifier identifier = (NMTokenIdentifier) token.decodeIdentifier();

        assertThat(caller.getUserName()).isEqualTo("appattempt_1000_0007_000002");
        assertThat(token.getService()).hasToString("127.0.0.1:1");
        assertThat(identifier.getNodeId()).hasToString("worker:1");
        assertThat(identifier.getApplicationSubmitter()).isEqualTo("ana");
    }
}
