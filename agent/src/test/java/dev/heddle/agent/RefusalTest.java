package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.InvalidAuxServiceException;
import org.apache.hadoop.yarn.exceptions.InvalidContainerException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RefusalTest extends NodeTest {
    private Master master;

    @BeforeEach
    void startNode() throws IOException {
        master = node.start().application();
    }

    private void assertNothingStarted() throws IOException {
        assertThat(node.path("data/agent/containers")).isEmptyDirectory();
        assertThat(node.path("data/agent/applications")).isEmptyDirectory();
    }

    @Test
    void aForgedContainerTokenFailsTheWholeCall() throws Exception {
        StartContainerRequest forged = master.container("true").request();
        Token token = forged.getContainerToken();
        token.setPassword(ByteBuffer.allocate(20));
        forged.setContainerToken(token);
        StartContainersRequest both = StartContainersRequest.newInstance(
                List.of(master.container("true").request(), forged));

        assertThatThrownBy(() -> master.agent().startContainers(both))
                .isInstanceOf(InvalidToken.class)
                .hasMessageContaining("was not signed by the manager");
        assertNothingStarted();
    }

    @Test
    void aContainerTokenForAnotherNodeOrAnUnknownKeyIsInvalid() throws Exception {
        Master.Launch elsewhere = master.container("true");
        elsewhere.nodeId = "other:1";
        Master.Launch unknownKey = master.container("true");
        unknownKey.keyId = 77;

        assertThatThrownBy(elsewhere::send).isInstanceOf(InvalidToken.class).hasMessageContaining("is for other:1");
        assertThatThrownBy(unknownKey::send).isInstanceOf(InvalidToken.class).hasMessageContaining("does not have");
        assertNothingStarted();
    }

    @Test
    void aConnectionNeedsAGenuineNodeTokenForThisNode() throws Exception {
        StartContainersRequest start = StartContainersRequest.newInstance(
                List.of(master.container("true").request()));
        Configuration hadoop = new Configuration(false);
        ContainerManagementProtocol anonymous = (ContainerManagementProtocol) YarnRPC.create(hadoop)
                .getProxy(
                        ContainerManagementProtocol.class,
                        new InetSocketAddress("127.0.0.1", node.id().getPort()),
                        hadoop);

        assertThatThrownBy(() -> anonymous.startContainers(start)).isInstanceOf(AccessControlException.class);
        assertThatThrownBy(() -> master.agent(node.id(), 1, 2).startContainers(start))
                .hasMessageContaining("DIGEST-MD5");
        assertThatThrownBy(
                        () -> master.agent(NodeId.newInstance("other", 1), 1, 1).startContainers(start))
                .isInstanceOf(InvalidToken.class)
                .hasMessageContaining("is for other:1");
        assertNothingStarted();
    }

    @Test
    void anExpiredTokenAndOneFromAnEarlierManagerAreRefused() throws Exception {
        Master.Launch expired = master.container("true");
        expired.expiry = 1;
        Master.Launch stale = master.container("true");
        stale.manager = 0;

        assertThat(expired.refusal()).isExactlyInstanceOf(YarnException.class).hasMessageContaining("expired at 1970");
        assertThat(stale.refusal()).isInstanceOf(InvalidContainerException.class);
        assertNothingStarted();
    }

    @Test
    void aTokenWhoseGrantWasAlteredIsRefused() throws Exception {
        Master.Launch launch = master.container("true");
        ByteBuffer signature = launch.token().getPassword();
        launch.memoryMb *= 2;
        StartContainerRequest request = launch.request();
        Token altered = request.getContainerToken();
        altered.setPassword(signature);
        request.setContainerToken(altered);

        assertThatThrownBy(() -> master.agent().startContainers(StartContainersRequest.newInstance(List.of(request))))
                .isInstanceOf(InvalidToken.class);
        assertThatThrownBy(() -> master.agent().updateContainer(ContainerUpdateRequest.newInstance(List.of(altered))))
                .isInstanceOf(InvalidToken.class);
        assertNothingStarted();
    }

    @Test
    void aResizeWithAnExpiredTokenOrOneFromAnEarlierManagerIsRefused() throws Exception {
        Master.Launch launch = master.container(LINGER);
        node.output(launch.start());
        launch.version++;
        launch.manager = 0;
        Token stale = launch.token();
        launch.expiry = 1;
        Token expired = launch.token();

        assertThat(Stream.of(stale, expired))
                .map(token -> master.agent()
                        .updateContainer(ContainerUpdateRequest.newInstance(List.of(token)))
                        .getFailedRequests()
                        .get(launch.id)
                        .getMessage())
                .satisfiesExactly(
                        first -> assertThat(first).contains("before the manager restarted"),
                        second -> assertThat(second).contains("expired at 1970"));
    }

    /** A node token has no time in it. It ends when its key has been rolled twice. */
    @Test
    void aNodeTokenUnderARetiredKeyIsRefused() throws Exception {
        StopContainersRequest stop = StopContainersRequest.newInstance(List.of());
        master.agent(node.id(), 1, 1).stopContainers(stop);
        for (int key = 2; key <= 3; key++) {
            node.manager.keyId = key;
            eventually().until(() -> node.manager.keyIdKnownToAgent == node.manager.keyId);
        }

        assertThatThrownBy(() -> master.agent(node.id(), 1, 1).stopContainers(stop))
                .isInstanceOf(InvalidToken.class)
                .hasMessageContaining("too old");
    }

    @Test
    void thePolicyFileCanShutAHostOut() throws Exception {
        node.stop();
        Files.writeString(node.path("hadoop-policy.xml"), """
        <configuration><property>
        <name>security.containermanagement.protocol.hosts</name><value>192.0.2.0/24</value>
        </property></configuration>
        """);
        node.set("hadoop.security.authorization", true).start();

        assertThatThrownBy(() -> master.start("true")).hasMessageContaining("Host 127.0.0.1 is not authorized");
        assertNothingStarted();
    }

    @Test
    void aTokenStartsOneContainerOnce() throws Exception {
        Master.Launch launch = master.container("true");
        node.end(launch.start());
        node.manager.order(reply -> reply.addContainersToBeRemovedFromNM(List.of(launch.id)));
        node.finish(master);
        eventually()
                .until(() ->
                        TestNode.names(node.path("data/agent/applications")).isEmpty());

        assertThat(launch.refusal()).isExactlyInstanceOf(YarnException.class).hasMessageContaining("used before");
    }

    @Test
    void anApplicationCannotReachAnothersContainers() throws Exception {
        ContainerId id = master.start(LINGER);
        String pid = node.output(id);
        Master stranger = node.application("bob");
        Master.Launch borrowed = master.container("true");

        assertThat(List.of(
                        stranger.stop(id).getFailedRequests().get(id),
                        stranger.agent()
                                .getContainerStatuses(GetContainerStatusesRequest.newInstance(List.of(id)))
                                .getFailedRequests()
                                .get(id),
                        stranger.agent()
                                .startContainers(StartContainersRequest.newInstance(List.of(borrowed.request())))
                                .getFailedRequests()
                                .get(borrowed.id)))
                .allSatisfy(failure -> assertThat(failure.deSerialize()).hasMessageContaining("another application"));
        assertThatThrownBy(() -> stranger.agent()
                        .signalToContainer(
                                SignalContainerRequest.newInstance(id, SignalContainerCommand.FORCEFUL_SHUTDOWN)))
                .hasMessageContaining("another application");
        assertThat(TestNode.isRunning(pid)).isTrue();
    }

    @Test
    void anUnknownContainerIsRefusedInTheWordsThatTheStockManagerMatches() throws Exception {
        ContainerId id = master.container("true").id;

        assertThat(master.stop(id).getFailedRequests().get(id).deSerialize())
                .hasMessage("Container " + id + " is not handled by this NodeManager");
    }

    @Test
    void aMissingServiceNamesTheSetting() throws Exception {
        Master.Launch launch = master.container("true");
        launch.serviceData.put("mapreduce_shuffle", ByteBuffer.allocate(4));

        assertThat(launch.refusal())
                .isInstanceOf(InvalidAuxServiceException.class)
                .hasMessageContaining("Add mapreduce_shuffle to yarn.nodemanager.aux-services");
        assertNothingStarted();
    }

    @Test
    void aRequestThatCannotBeRunAsAskedIsRefusedWithItsReason() throws Exception {
        Master.Launch variable = master.container("true");
        variable.environment.put("a.b", "1");
        Master.Launch link = master.container("true")
                .with(
                        "lib/../../x",
                        node.path("yarn-site.xml"),
                        LocalResourceType.FILE,
                        LocalResourceVisibility.PRIVATE);
        Master.Launch tokens = master.container("true");
        tokens.tokens = ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5});

        Master.Launch pattern = master.container("true");
        pattern.logs = LogAggregationContext.newInstance("(", "");

        assertThat(variable.refusal()).hasMessageContaining("'a.b' cannot name an environment variable");
        assertThat(link.refusal()).hasMessageContaining("not a path inside the working folder");
        assertThat(tokens.refusal()).hasMessageContaining("credentials format");

        assertThat(pattern.refusal()).hasMessageContaining("not a regular expression");
        assertThatThrownBy(() -> node.application("..").start("true"))
                .hasMessageContaining("cannot be the name of a folder");
        assertNothingStarted();
    }

    @Test
    void aCallThatIsNotSupportedSaysSo() throws Exception {
        ContainerId id = master.container("true").id;

        assertThatThrownBy(() -> master.agent().restartContainer(id))
                .isInstanceOf(YarnException.class)
                .hasMessageContaining("does not support restartContainer");
    }

    @Test
    void withItsDataFolderBrokenTheAgentRefusesNewWorkAndFinishesTheOld() throws Exception {
        ContainerId running = master.start(waitFor("go") + "exit 3");
        node.output(running);
        Files.move(node.path("data/agent/containers"), node.path("moved"));

        assertThat(master.container("true").refusal()).hasMessageContaining("cannot store it");
        Files.createFile(node.path("go"));
        assertThat(node.end(running).getExitStatus()).isEqualTo(3);
    }
}
