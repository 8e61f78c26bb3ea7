package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.yarn.config.ConfigException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.InvalidContainerException;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.junit.jupiter.api.Test;

class HeartbeatTest extends NodeTest {
    @Test
    void theNodeOffersWhatIsConfiguredInEachTypesUnit() throws Exception {
        node.set("yarn.nodemanager.resource.memory-mb", 3000)
                .set("yarn.nodemanager.resource.cpu-vcores", 3)
                .set("yarn.resource-types", "scratch,licences")
                .set("yarn.resource-types.scratch.units", "Mi")
                .set("yarn.nodemanager.resource-type.scratch", "2Gi")
                .set("yarn.nodemanager.resource-type.licences", " 5 ")
                .start();

        Resource offered = node.registration().getResource();
        assertThat(offered.getMemorySize()).isEqualTo(3000);
        assertThat(offered.getVirtualCores()).isEqualTo(3);
        assertThat(offered.getResourceValue("scratch")).isEqualTo(2048);
        assertThat(offered.getResourceValue("licences")).isEqualTo(5);
    }

    @Test
    void anEndIsReportedAtOnceAndOnlyOnce() throws Exception {
        node.manager.intervalMillis = Duration.ofHours(1).toMillis();
        Master master = node.start().application();
        ContainerId first = master.start("true");
        node.end(first);
        ContainerId second = master.start("true");
        node.end(second);

        assertThat(node.manager.completions)
                .extracting(ContainerStatus::getContainerId)
                .containsExactly(first, second);
    }

    @Test
    void anEndSurvivesALostReplyAndItsReplay() throws Exception {
        node.manager.loseReplyToNextEnd = true;

        assertThat(node.end(node.start().application().start("exit 5")).getExitStatus())
                .isEqualTo(5);
    }

    @Test
    void aRestartedManagerIsToldAllThatItNeedsAndContainersRunOn() throws Exception {
        Master master = node.start().application();
        ContainerId running = master.start(LINGER);
        ContainerId acknowledged = master.start("true");
        ContainerId endsMeanwhile = master.start(waitFor("go") + "exit 4");
        node.end(acknowledged);
        node.manager.order(reply -> reply.addContainersToBeRemovedFromNM(List.of(acknowledged)));
        awaitHeartbeats(3);
        Master.Launch grantedBefore = master.container("true");

        node.manager.close();
        Files.createFile(node.path("go"));
        node.manager.restart();

        assertThat(node.end(endsMeanwhile).getExitStatus()).isEqualTo(4);
        assertThat(node.registration().getRunningApplications()).containsExactly(master.id);
        assertThat(node.registration().getNMContainerStatuses())
                .extracting(NMContainerStatus::getContainerId)
                .containsExactly(running, endsMeanwhile);
        NMContainerStatus reported =
                node.registration().getNMContainerStatuses().get(0);
        assertThat(reported.getAllocationTags()).containsExactly("a-tag");
        assertThat(reported.getAllocationRequestId()).isEqualTo(42);
        assertThat(reported.getPriority().getPriority()).isEqualTo(7);
        assertThat(TestNode.isRunning(node.output(running))).isTrue();
        assertThat(grantedBefore.refusal()).isInstanceOf(InvalidContainerException.class);
        assertThat(node.end(master.start("true")).getExitStatus()).isZero();
    }

    @Test
    void keysRollAndAnOldMasterKeepsItsOwn() throws Exception {
        Master old = node.start().application();
        ContainerId id = old.start(LINGER);
        Master.Launch signedBeforeTheRoll = old.container("true");
        StartContainersRequest late = StartContainersRequest.newInstance(List.of(signedBeforeTheRoll.request()));
        Master.Launch signedTooLongAgo = old.container("true");
        StopContainersRequest stop = StopContainersRequest.newInstance(List.of(id));

        roll();
        assertThat(old.agent(node.id(), 1, 1).startContainers(late).getFailedRequests())
                .isEmpty();
        roll();

        assertThatThrownBy(signedTooLongAgo::send).isInstanceOf(InvalidToken.class);
        assertThatThrownBy(() -> node.application().agent(node.id(), 1, 1).stopContainers(stop))
                .isInstanceOf(InvalidToken.class);
        assertThat(old.agent(node.id(), 1, 1).stopContainers(stop).getSuccessfullyStoppedContainers())
                .containsExactly(id);
    }

    @Test
    void aContainerGrowsWithANewerTokenAndTheManagerHearsOfIt() throws Exception {
        Master master = node.start().application();
        Master.Launch launch = master.container(LINGER);
        launch.start();
        launch.version = 1;
        launch.memoryMb = 2048;
        ContainerUpdateRequest update = ContainerUpdateRequest.newInstance(List.of(launch.token()));

        assertThat(master.agent().updateContainer(update).getSuccessfullyUpdatedContainers())
                .containsExactly(launch.id);
        assertThat(master.agent().updateContainer(update).getFailedRequests()).containsKey(launch.id);

        awaitHeartbeats(3);
        assertThat(node.manager.heartbeats.stream().flatMap(status -> status.getIncreasedContainers().stream()))
                .singleElement()
                .satisfies(
                        grown -> assertThat(grown.getResource().getMemorySize()).isEqualTo(2048));
    }

    @Test
    void theAgentTriesEachManagerOfAStandbyPair() throws Exception {
        ScriptedManager down = new ScriptedManager();
        down.close();
        node.set("yarn.resourcemanager.ha.enabled", true)
                .set("yarn.resourcemanager.ha.rm-ids", "a,b")
                .set("yarn.resourcemanager.resource-tracker.address.a", "127.0.0.1:" + down.port())
                .set("yarn.resourcemanager.resource-tracker.address.b", "127.0.0.1:" + node.manager.port())
                .start();

        assertThat(node.manager.registrations).hasSize(1);
    }

    @Test
    void anActiveManagerThatFallsSilentIsLeftForTheOther() throws Exception {
        // The kernel accepts connections for it, as for a paused process.
        try (ServerSocket paused = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            node.set("yarn.resourcemanager.ha.enabled", true)
                    .set("yarn.resourcemanager.ha.rm-ids", "a,b")
                    .set("yarn.resourcemanager.resource-tracker.address.a", "127.0.0.1:" + paused.getLocalPort())
                    .set("yarn.resourcemanager.resource-tracker.address.b", "127.0.0.1:" + node.manager.port())
                    .set("ipc.client.rpc-timeout.ms", 1000)
                    .start();
        }

        assertThat(node.end(node.application().start("exit 3")).getExitStatus()).isEqualTo(3);
    }

    @Test
    void theIntervalStretchesAndShrinksAsTheManagerSays() throws Exception {
        Master master = node.start().application();

        node.manager.order(
                reply -> reply.setNextHeartBeatInterval(Duration.ofHours(1).toMillis()));
        eventually().until(node.manager::hasSentEveryOrder);
        int stretchedAt = node.manager.heartbeats.size();
        ContainerId id = master.start(waitFor("go"));
        node.output(id);
        eventually().during(Duration.ofMillis(300)).until(() -> node.manager.heartbeats.size() == stretchedAt);

        // An end does not wait, and its reply brings the short interval back.
        Files.createFile(node.path("go"));
        node.end(id);
        awaitHeartbeats(3);
    }

    @Test
    void anAgentThatIsWaitingForItsManagerStopsOnSigterm() throws Exception {
        node.manager.close();
        Process agent = node.launchProcess();
        eventually().until(() -> Files.exists(node.path("data/agent/node/run")));

        agent.destroy();

        assertThat(agent.waitFor(30, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void aRefusedAgentEndsWithTheManagersReason() throws Exception {
        node.manager.refusal = "this host is excluded";

        assertThatThrownBy(node.launch()::awaitEnd)
                .isInstanceOf(ConfigException.class)
                .hasMessage("The manager refused this node: this host is excluded");
    }

    @Test
    void aDismissedAgentKillsItsContainersAndEnds() throws Exception {
        Agent agent = node.unset("yarn.nodemanager.recovery.supervised").launch();
        awaitHeartbeats(1);
        String pid = node.output(node.application().start(LINGER));

        node.manager.order(reply -> reply.setNodeAction(NodeAction.SHUTDOWN));
        agent.awaitEnd();

        assertThat(TestNode.isRunning(pid)).isFalse();
    }

    @Test
    void anAgentWithNoSuccessorUnregistersAndKillsItsContainers() throws Exception {
        ContainerId id = node.start().application().start(LINGER);
        String pid = node.output(id);

        node.stop();

        assertThat(TestNode.isRunning(pid)).isFalse();
        assertThat(node.manager.departures).containsExactly(node.id());
    }

    private void roll() {
        node.manager.keyId++;
        eventually().until(() -> node.manager.keyIdKnownToAgent == node.manager.keyId);
    }

    private void awaitHeartbeats(int more) {
        int wanted = node.manager.heartbeats.size() + more;
        eventually().until(() -> node.manager.heartbeats.size() >= wanted);
    }
}
