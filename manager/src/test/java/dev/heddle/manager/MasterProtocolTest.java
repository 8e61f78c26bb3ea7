package dev.heddle.manager;

import static dev.heddle.manager.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.AMRMTokenIdentifierProto;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MasterProtocolTest {
    @TempDir
    Path folder;

    private Site site;
    private final FakeNode node = new FakeNode("127.0.0.2");

    private FakeMaster start(String... settings) throws Exception {
        site = new Site(folder, settings).start();
        node.register(site);
        return new FakeMaster(site, site.submit("default"));
    }

    @AfterEach
    void stop() {
        site.close();
    }

    private static ContainerTokenIdentifier identifier(Container container) throws IOException {
        return BuilderUtils.newContainerTokenIdentifier(container.getContainerToken());
    }

    private static ByteBuffer signature(MasterKey key, ByteBuffer identifier) throws GeneralSecurityException {
        byte[] secret = new byte[key.getBytes().remaining()];
        key.getBytes().duplicate().get(secret);
        Mac mac = Mac.getInstance("HmacSHA1");
        mac.init(new SecretKeySpec(secret, "HmacSHA1"));
        mac.update(identifier.duplicate());
        return ByteBuffer.wrap(mac.doFinal());
    }

    @Test
    void grantsComeInTheSameReplyWithTokensThatTheNodeCanCheck() throws Exception {
        FakeMaster master = start().register();
        AllocateResponse reply = master.ask(2, 1500);

        assertThat(reply.getAllocatedContainers()).hasSize(2).allSatisfy(container -> {
            assertThat(container.getResource().getMemorySize()).isEqualTo(2048);
            assertThat(container.getPriority().getPriority()).isEqualTo(20);
            assertThat(identifier(container).getNmHostAddress()).isEqualTo("127.0.0.2:1");
            // An agent signs the identifier as Hadoop's own class writes it again, not the bytes that it was sent.
            assertThat(container.getContainerToken().getPassword())
                    .isEqualTo(signature(
                            node.containerKey,
                            ByteBuffer.wrap(identifier(container).getBytes())));
        });
        assertThat(reply.getNMTokens())
                .singleElement()
                .satisfies(token -> assertThat(token.getToken().getPassword())
                        .isEqualTo(signature(node.nodeKey, token.getToken().getIdentifier())));
        assertThat(reply.getAvailableResources().getMemorySize()).isEqualTo(4096);
        assertThat(master.ask(1, 1024).getNMTokens()).isEmpty();
    }

    @Test
    void aRepeatedCallGetsTheSameReplyAndAnyOtherIdIsRefused() throws Exception {
        FakeMaster master = start();
        assertThatThrownBy(master::poll).isInstanceOf(ApplicationMasterNotRegisteredException.class);
        List<Container> granted = master.register().ask(1, 1024).getAllocatedContainers();
        master.responseId--;
        assertThat(master.ask(5, 1024).getAllocatedContainers()).isEqualTo(granted);

        assertThatThrownBy(() -> master.ask(1, 9000)).isInstanceOf(InvalidResourceRequestException.class);
        assertThat(master.poll().getAllocatedContainers()).isEmpty();
        assertThatThrownBy(master::register).isInstanceOf(InvalidApplicationMasterRequestException.class);
        master.responseId = 77;
        assertThatThrownBy(master::poll).isInstanceOf(InvalidApplicationMasterRequestException.class);
    }

    @Test
    void anExitReachesTheMasterAndAReleaseReachesTheNode() throws Exception {
        FakeMaster master = start().register();
        List<Container> granted = master.ask(2, 1024).getAllocatedContainers();
        node.run(granted);
        node.heartbeat(ContainerStatus.newInstance(granted.get(0).getId(), ContainerState.COMPLETE, "oops", 3));

        assertThat(master.allocate(List.of(), List.of(granted.get(1).getId())).getCompletedContainersStatuses())
                .extracting(ContainerStatus::getExitStatus)
                .containsExactly(3, ContainerExitStatus.ABORTED);
        master.poll();
        NodeHeartbeatResponse orders = node.heartbeat();
        assertThat(orders.getContainersToCleanup())
                .containsExactly(granted.get(1).getId());
        assertThat(orders.getContainersToBeRemovedFromNM())
                .containsExactly(granted.get(0).getId());
    }

    @Test
    void aForgedTokenAndThatOfAnEndedAttemptAreRefused() throws Exception {
        FakeMaster master = start().register();
        FakeMaster forger = new FakeMaster(site, master.application);
        forger.token.setPassword(ByteBuffer.wrap(new byte[20]));
        assertThatThrownBy(forger.connect(site)::register).hasMessageContaining("DIGEST-MD5");

        assertThat(master.manager
                        .finishApplicationMaster(
                                FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", ""))
                        .getIsUnregistered())
                .isTrue();
        assertThatThrownBy(master::poll).isInstanceOf(ApplicationAttemptNotFoundException.class);
        assertThatThrownBy(master.connect(site)::poll).isInstanceOf(InvalidToken.class);
    }

    @Test
    void aMastersPasswordIsGoodForNoOtherApplicationOrAttempt() throws Exception {
        FakeMaster master = start().register();
        ApplicationAttemptId other = site.report(site.submit("default")).getCurrentApplicationAttemptId();
        assertThatThrownBy(posingAs(other, master)::register).hasMessageContaining("DIGEST-MD5");
        assertThatThrownBy(posingAs(ApplicationAttemptId.newInstance(master.application, 2), master)::register)
                .isInstanceOf(InvalidToken.class);
        assertThat(posingAs(ApplicationAttemptId.newInstance(master.application, 1), master)
                        .poll()
                        .getResponseId())
                .isOne();
    }

    private FakeMaster posingAs(ApplicationAttemptId attempt, FakeMaster master) throws Exception {
        FakeMaster poser = new FakeMaster(site, master.application);
        int keyId = AMRMTokenIdentifierProto.parseFrom(
                        poser.token.getIdentifier().duplicate())
                .getKeyId();
        poser.token.setIdentifier(ByteBuffer.wrap(new AMRMTokenIdentifier(attempt, keyId).getBytes()));
        return poser.connect(site);
    }

    @Test
    void aMastersTokenIsRefusedOnceItsKeyHasExpired() throws Exception {
        FakeMaster master = start("yarn.resourcemanager.am-rm-tokens.master-key-rolling-interval-secs=4");
        Site.eventually()
                .untilAsserted(() -> assertThatThrownBy(master.connect(site)::poll)
                        .isInstanceOf(InvalidToken.class)
                        .hasMessageContaining("a key that has expired"));
    }

    @Test
    void keysRollAndWhoeverKeepsInTouchGetsTheNewOnes() throws Exception {
        FakeMaster master = start(
                        "yarn.resourcemanager.am-rm-tokens.master-key-rolling-interval-secs=10",
                        "yarn.resourcemanager.container-tokens.master-key-rolling-interval-secs=10")
                .register();
        FakeMaster sleeper = new FakeMaster(site, site.submit("default")).register();
        int firstKey = node.containerKey.getKeyId();
        eventually().untilAsserted(() -> {
            node.heartbeat();
            master.token = Objects.requireNonNullElse(master.poll().getAMRMToken(), master.token);
            assertThatThrownBy(sleeper.connect(site)::poll)
                    .isInstanceOf(InvalidToken.class)
                    .hasMessageContaining("key that has expired");
        });
        node.heartbeat();

        Container granted =
                master.connect(site).ask(1, 1024).getAllocatedContainers().get(0);
        assertThat(identifier(granted).getMasterKeyId()).isEqualTo(firstKey + 1);
        assertThat(node.containerKey.getKeyId()).isNotEqualTo(firstKey);
    }

    @Test
    void aNodeOutOfSequenceIsToldToRegisterAgain() throws Exception {
        start();
        node.heartbeat();
        node.responseId = 9;
        assertThat(node.heartbeat().getNodeAction()).isEqualTo(NodeAction.RESYNC);
    }

    @Test
    void aMasterThatCannotBeLaunchedFailsItsApplicationWithTheCause() throws Exception {
        start("yarn.client.nodemanager-connect.max-wait-ms=1");
        node.heartbeat();
        ApplicationSubmissionContext submission = site.submission("default");
        submission.setUnmanagedAM(false);
        ApplicationId id = site.submit(submission);
        eventually()
                .untilAsserted(() -> assertThat(site.report(id).getDiagnostics())
                        .contains("could not be started on 127.0.0.2:1", "refused"));
    }

    @Test
    void aContainerGrowsAndShrinksWithNewTokensAndStocksErrors() throws Exception {
        FakeMaster master = start().register();
        Container container = master.ask(1, 2048).getAllocatedContainers().get(0);
        node.run(List.of(container));

        Container grown = master.resize(container, ContainerUpdateType.INCREASE_RESOURCE, 4096)
                .getUpdatedContainers()
                .get(0)
                .getContainer();
        assertThat(identifier(grown).getVersion()).isOne();
        assertThat(identifier(grown).getResource().getMemorySize()).isEqualTo(4096);
        assertThat(grown.getContainerToken().getPassword())
                .isEqualTo(signature(
                        node.containerKey, ByteBuffer.wrap(identifier(grown).getBytes())));
        assertThat(node.heartbeat().getContainersToUpdate())
                .as("the master carries an increase")
                .isEmpty();

        assertThat(master.resize(container, ContainerUpdateType.DECREASE_RESOURCE, 1024)
                        .getUpdateErrors())
                .extracting(UpdateContainerError::getReason, UpdateContainerError::getCurrentContainerVersion)
                .containsExactly(tuple("INCORRECT_CONTAINER_VERSION_ERROR", 1));
        assertThat(master.resize(grown, ContainerUpdateType.INCREASE_RESOURCE, 1 << 20)
                        .getUpdateErrors())
                .extracting(UpdateContainerError::getReason)
                .containsExactly("RESOURCE_OUTSIDE_ALLOWED_RANGE");

        assertThat(master.resize(grown, ContainerUpdateType.DECREASE_RESOURCE, 1024)
                        .getUpdatedContainers())
                .hasSize(1);
        assertThat(identifier(node.heartbeat().getContainersToUpdate().get(0))
                        .getResource()
                        .getMemorySize())
                .isEqualTo(1024);
    }

    @Test
    void aSiteMayHaveTheManagerCarryAnIncreaseToTheNode() throws Exception {
        FakeMaster master =
                start("yarn.resourcemanager.auto-update.containers=true").register();
        Container container = master.ask(1, 2048).getAllocatedContainers().get(0);
        node.run(List.of(container));

        master.resize(container, ContainerUpdateType.INCREASE_RESOURCE, 4096);

        assertThat(identifier(node.heartbeat().getContainersToUpdate().get(0))
                        .getResource()
                        .getMemorySize())
                .isEqualTo(4096);
    }
}
