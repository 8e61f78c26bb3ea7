package dev.heddle.manager;

import static dev.heddle.manager.Site.eventually;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Why;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.loan.LoanCall;
import dev.heddle.yarn.loan.LoanProtocol;
import dev.heddle.yarn.rpc.Managers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two real managers with a node of 8 GB each, and a master that knows only its home. */
class BorrowingTest {
    private static final String EPOCH = "yarn.resourcemanager.epoch";

    @TempDir
    Path folder;

    Site home;
    Site lender;
    final FakeNode homeNode = new FakeNode("127.0.0.2");
    final FakeNode lenderNode = new FakeNode("127.0.0.3");
    FakeMaster master;

    @BeforeEach
    void configure() throws IOException {
        home = member("east", 0).set("heddle.borrow.enabled=true");
        lender = member("west", 1000);
    }

    @AfterEach
    void stop() {
        home.close();
        lender.close();
    }

    @Test
    void theMasterGetsTheLendersContainerWithItsTokensAndHearsOfItsEnd() throws Exception {
        fillHomeAndAskForOneMore();
        AllocateResponse reply = eventually()
                .until(master::poll, each -> !each.getAllocatedContainers().isEmpty());
        Container borrowed = reply.getAllocatedContainers().get(0);

        ContainerTokenIdentifier token = BuilderUtils.newContainerTokenIdentifier(borrowed.getContainerToken());
        assertThat(borrowed.getId().toString()).startsWith("container_e1000_");
        assertThat(token.getMasterKeyId()).isEqualTo(lenderNode.containerKey.getKeyId());
        assertThat(token.getApplicationSubmitter()).isEqualTo(Site.OWNER);
        assertThat(reply.getNMTokens()).extracting(NMToken::getNodeId).containsExactly(lenderNode.id);
        assertThat(lender.report(master.application).getApplicationType()).isEqualTo("heddle-loan");
        assertThat(why()).contains("borrowed 1 container from cluster west");
        eventually()
                .untilAsserted(() -> assertThat(home.report(master.application).getDiagnostics())
                        .contains("borrowed 1 container"));
        assertThat(home.json("/api/v1/usage").at("/cluster/containers").asInt())
                .as("its use is the lender's")
                .isEqualTo(8);

        lenderNode.run(List.of(borrowed));
        lenderNode.heartbeat(ContainerStatus.newInstance(borrowed.getId(), ContainerState.COMPLETE, "oh", 3));
        assertThat(awaitEnd())
                .extracting(
                        ContainerStatus::getContainerId,
                        ContainerStatus::getExitStatus,
                        ContainerStatus::getDiagnostics)
                .containsExactly(borrowed.getId(), 3, "oh");

        master.finish(FinalApplicationStatus.SUCCEEDED, "");
        eventually()
                .until(() -> lenderNode.heartbeat().getApplicationsToCleanup().contains(master.application));
        assertThat(lender.report(master.application).getFinalApplicationStatus())
                .isEqualTo(FinalApplicationStatus.SUCCEEDED);
    }

    @Test
    void theHomeReportsABorrowedContainerAndNamesTheClusterThatCanSignalIt() throws Exception {
        fillHomeAndAskForOneMore();
        ContainerId borrowed = awaitGrant().getId();
        SignalContainerRequest signal =
                SignalContainerRequest.newInstance(borrowed, SignalContainerCommand.OUTPUT_THREAD_DUMP);

        assertThat(home.client()
                        .getContainerReport(GetContainerReportRequest.newInstance(borrowed))
                        .getContainerReport()
                        .getAssignedNode())
                .isEqualTo(lenderNode.id);
        assertThatThrownBy(() -> home.client().signalToContainer(signal)).hasMessageContaining("--cluster west");
        lender.client().signalToContainer(signal);
        assertThat(lenderNode.heartbeat().getContainersToSignalList()).hasSize(1);
    }

    @Test
    void aSubmissionUnderAStandInsIdIsNotTakenForARepeat() throws Exception {
        fillHomeAndAskForOneMore();
        awaitGrant();
        ApplicationSubmissionContext submission = lender.submission("default");
        submission.setApplicationId(master.application);

        assertThatThrownBy(() -> lender.submit(submission)).hasMessageContaining("which borrows here");
    }

    @Test
    void aLenderThatHidesApplicationsAnswersOnlyItsAdministrators() throws Exception {
        lender.set("yarn.acl.enable=true", "yarn.admin.acl=nobody", "yarn.webapp.filter-entity-list-by-user=true");
        fillHomeAndAskForOneMore();
        awaitGrant();
        BytesValue rollCall =
                new LoanCall(new LoanRequest("east", true, LoanRequest.Bookmark.START, List.of()), Map.of()).encode();
        var stranger = new Managers(Settings.load(folder.resolve("west")))
                .asClient(LoanProtocol.class, UserGroupInformation.createRemoteUser("carol"), ofSeconds(10));

        assertThatThrownBy(() -> stranger.call(manager -> manager.borrow(null, rollCall)))
                .hasMessageContainingAll("may not list", "yarn.admin.acl");
    }

    @Test
    void aLoanOutlastsARestartOfEachManager() throws Exception {
        fillHomeAndAskForOneMore();
        Container borrowed = awaitGrant();
        lenderNode.run(List.of(borrowed));

        lender.restart();
        lenderNode.register(lender);
        home.restart();
        homeNode.register(home);
        master.connect(home).register();
        eventually().untilAsserted(() -> assertThat(why()).contains("borrowed 1 container"));

        master.ask(1, 1024);
        assertThat(awaitGrant().getId().toString()).startsWith("container_e1001_");
        lenderNode.heartbeat(ContainerStatus.newInstance(borrowed.getId(), ContainerState.COMPLETE, "", 0));
        assertThat(awaitEnd().getContainerId()).isEqualTo(borrowed.getId());
    }

    @Test
    void aManagerThatOnlyNamesClustersBorrowsNothing() throws Exception {
        home.set("heddle.borrow.enabled=false");
        fillHomeAndAskForOneMore();
        assertThat(why()).contains("Nothing more is borrowed from west. Borrowing is off.");
        eventually()
                .during(ofSeconds(1))
                .until(() -> master.poll().getAllocatedContainers().isEmpty());
    }

    @Test
    void anotherDataCentreLendsOnlyOnceARuleNamesItAndNotWhileItDrains() throws Exception {
        home.set("heddle.cluster.west.data-centre=far");
        fillHomeAndAskForOneMore();
        assertThat(why()).contains("another data centre", "heddle.borrow.data-centres");

        home.set("heddle.borrow.data-centres=far", "heddle.cluster.west.draining=true");
        eventually().untilAsserted(() -> assertThat(why()).contains("It is draining."));
        assertThat(master.poll().getAllocatedContainers()).isEmpty();

        home.set("heddle.cluster.west.draining=false");
        assertThat(awaitGrant().getNodeId()).isEqualTo(lenderNode.id);
    }

    @Test
    void overlappingEpochsAreNamed() throws Exception {
        lender.set(EPOCH + "=0", EPOCH + ".range=0");
        fillHomeAndAskForOneMore();
        eventually().untilAsserted(() -> assertThat(why()).contains("overlap those of east", EPOCH + ".range"));
        assertThat(master.poll().getAllocatedContainers()).isEmpty();
    }

    @Test
    void aLenderThatIsDownIsNamedAndServesOnceItIsUp() throws Exception {
        homeNode.register(home.start());
        master = new FakeMaster(home, home.submit("default")).register();
        master.ask(9, 1024);
        eventually()
                .untilAsserted(() -> assertThat(why())
                        .contains(
                                "The last call failed",
                                lender.keys.get("yarn.resourcemanager.address").split(":")[1]));
        lenderNode.register(lender.start());
        assertThat(awaitGrant().getNodeId()).isEqualTo(lenderNode.id);
    }

    @Test
    void wrongSettingsStopTheStart() throws IOException {
        home.set("heddle.borrow.data-centres=mars");
        assertThatThrownBy(home::start).hasMessageContaining("no cluster is in \"mars\"");
        home.set("yarn.resourcemanager.cluster-id=north");
        assertThatThrownBy(home::start)
                .hasMessageContainingAll("yarn.resourcemanager.cluster-id", "Known: east, west.");
    }

    @Test
    void aCallThatIsCutShortAnywhereIsRefused() throws IOException {
        ApplicationKey id = new ApplicationKey(5, 6);
        LoanRequest request = new LoanRequest(
                "east",
                true,
                LoanRequest.Bookmark.START,
                List.of(new LoanRequest.Order(
                        id.attempt(2),
                        "ana",
                        new LoanRequest.Terms("job", "root.a", 3, true),
                        List.of(AskRow.anywhere(new AskKey(20, -1), Resources.ofMibAndCores(512, 1), 4)),
                        List.of("host"),
                        List.of(new ContainerKey(id.attempt(1), 7)),
                        true,
                        Verdict.KILLED)));
        ByteString whole = LoanCall.of(request, any -> ApplicationSubmissionContextProto.getDefaultInstance())
                .encode()
                .getValue();

        assertThat(LoanCall.decode(BytesValue.of(whole)).request()).isEqualTo(request);
        for (int length = 0; length < whole.size(); length++) {
            BytesValue part = BytesValue.of(whole.substring(0, length));
            assertThatThrownBy(() -> LoanCall.decode(part)).isInstanceOf(IOException.class);
        }
    }

    private Site member(String name, int epoch) throws IOException {
        return new Site(
                folder.resolve(name),
                "yarn.resourcemanager.cluster-id=" + name,
                EPOCH + "=" + epoch,
                EPOCH + ".range=1000",
                "heddle.clusters=east,west",
                "heddle.cluster.east.conf=../east",
                "heddle.cluster.west.conf=../west");
    }

    private void fillHomeAndAskForOneMore() throws Exception {
        lenderNode.register(lender.start());
        homeNode.register(home.start());
        master = new FakeMaster(home, home.submit("default")).register();
        List<Container> own = master.ask(9, 1024).getAllocatedContainers();
        assertThat(own).hasSize(8);
        homeNode.run(own);
    }

    private Container awaitGrant() {
        return eventually()
                .until(() -> master.poll().getAllocatedContainers(), granted -> !granted.isEmpty())
                .get(0);
    }

    private ContainerStatus awaitEnd() {
        return eventually()
                .until(() -> master.poll().getCompletedContainersStatuses(), ended -> !ended.isEmpty())
                .get(0);
    }

    private String why() {
        return home.operations().why(master.application.toString()).reasons().stream()
                .map(Why.Reason::message)
                .collect(joining("\n"));
    }
}
