package dev.heddle.manager;

import static dev.heddle.manager.Site.OPERATOR;
import static dev.heddle.manager.Site.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.NodeView;
import dev.heddle.api.Page;
import dev.heddle.api.QueueView;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.protocolrecords.GetLabelsToNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNodesToAttributesRequest;
import org.apache.hadoop.yarn.api.records.DecommissionType;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.AddToClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.AttributeMappingOperationType;
import org.apache.hadoop.yarn.server.api.protocolrecords.CheckForDecommissioningNodesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeToAttributes;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodesToAttributesMappingRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshAdminAclsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RemoveFromClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReplaceLabelsOnNodeRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdminProtocolTest {
    @TempDir
    Path folder;

    private Site site;

    @AfterEach
    void stop() {
        site.close();
    }

    private void capacities(String queues, String... capacities) throws IOException {
        Configuration file = new Configuration(false);
        file.set("yarn.scheduler.capacity.root.queues", queues);
        Stream.of(capacities)
                .map(each -> each.split("="))
                .forEach(pair -> file.set("yarn.scheduler.capacity.root." + pair[0] + ".capacity", pair[1]));
        try (OutputStream out = Files.newOutputStream(folder.resolve("capacity-scheduler.xml"))) {
            file.writeXml(out);
        }
    }

    private void refreshQueues() throws IOException, YarnException {
        site.admin(OPERATOR).refreshQueues(RefreshQueuesRequest.newInstance());
    }

    @Test
    void aRefusedReloadChangesNothingAndTheCorrectedOneSucceeds() throws Exception {
        capacities("a", "a=100");
        site = new Site(folder).start();
        QueueView before = site.operations().queues();

        capacities("a,b", "a=60");
        assertThatThrownBy(this::refreshQueues)
                .isInstanceOf(YarnException.class)
                .hasMessageContainingAll("capacity-scheduler.xml", "60");
        assertThat(site.operations().queues()).isEqualTo(before);
        site.restart();
        assertThat(site.operations().queues()).isEqualTo(before);

        capacities("a,b", "a=60", "b=40");
        refreshQueues();
        assertThat(site.report(site.submit("b")).getYarnApplicationState()).isEqualTo(YarnApplicationState.ACCEPTED);
    }

    @Test
    void aQueueFileIsImportedWhenItChangesAndAtTheNextStart() throws Exception {
        site = new Site(folder).queues("<queue name='a'/>").start();
        site.queues("<queue name='b'/>");
        eventually()
                .untilAsserted(
                        () -> assertThat(site.leaves()).contains("root.b").doesNotContain("root.a"));

        site.close();
        assertThat(site.queues("<queue name='c'/>").start().leaves()).contains("root.c");
    }

    @Test
    void onlyAnAdministratorIsServedAndTheListCanBeRefreshed() throws Exception {
        site = new Site(folder, "yarn.admin.acl=boss").start();
        ThrowableAssert.ThrowingCallable refresh =
                () -> site.admin("ana").refreshQueues(RefreshQueuesRequest.newInstance());
        assertThatThrownBy(refresh).hasMessageContaining("yarn.admin.acl");
        site.set("yarn.admin.acl=ana").admin("boss").refreshAdminAcls(RefreshAdminAclsRequest.newInstance());
        assertThatCode(refresh).doesNotThrowAnyException();
    }

    @Test
    void labelsAttributesAndSizesAreSetCentrallyAndStored() throws Exception {
        site = new Site(folder).start();
        FakeNode node = new FakeNode("127.0.0.2");
        node.register(site);
        var admin = site.admin(OPERATOR);
        ReplaceLabelsOnNodeRequest label =
                ReplaceLabelsOnNodeRequest.newInstance(Map.of(NodeId.newInstance("127.0.0.2", 0), Set.of("ssd")));
        assertThatThrownBy(() -> admin.replaceLabelsOnNode(label)).hasMessageContaining("addToClusterNodeLabels");

        admin.addToClusterNodeLabels(
                AddToClusterNodeLabelsRequest.newInstance(List.of(NodeLabel.newInstance("ssd", false))));
        admin.replaceLabelsOnNode(label);
        NodeAttribute os = NodeAttribute.newInstance("os", NodeAttributeType.STRING, "new");
        admin.mapAttributesToNodes(NodesToAttributesMappingRequest.newInstance(
                AttributeMappingOperationType.ADD,
                List.of(NodeToAttributes.newInstance("127.0.0.2", List.of(os))),
                true));
        admin.updateNodeResource(UpdateNodeResourceRequest.newInstance(
                Map.of(node.id, ResourceOption.newInstance(Resource.newInstance(2048, 2), -1))));
        site.restart();
        node.register(site);

        assertThat(node.heartbeat().getResource()).isEqualTo(Resource.newInstance(2048, 2));
        assertThat(site.client()
                        .getLabelsToNodes(GetLabelsToNodesRequest.newInstance())
                        .getLabelsToNodes()
                        .get("ssd"))
                .contains(node.id);
        assertThat(site.client()
                        .getNodesToAttributes(GetNodesToAttributesRequest.newInstance(Set.of()))
                        .getNodeToAttributes())
                .containsEntry("127.0.0.2", Set.of(os));

        site.admin(OPERATOR).removeFromClusterNodeLabels(RemoveFromClusterNodeLabelsRequest.newInstance(Set.of("ssd")));
        assertThat(site.operations().node("127.0.0.2:1").partition()).isEmpty();
    }

    @Test
    void theHostFilesKeepNodesOutAtOnceOrByADrain() throws Exception {
        Path include =
                Files.writeString(folder.resolve("include"), "\uFEFF# workers\r\n127.0.0.2  127.0.0.3 # old\r\n");
        Path exclude = folder.resolve("exclude");
        site = new Site(
                        folder,
                        "yarn.resourcemanager.nodes.include-path=" + include,
                        "yarn.resourcemanager.nodes.exclude-path=" + exclude)
                .start();
        assertThat(new FakeNode("127.0.0.4").register(site).getNodeAction()).isEqualTo(NodeAction.SHUTDOWN);
        FakeNode busy = new FakeNode("127.0.0.2");
        busy.register(site);
        FakeMaster master = new FakeMaster(site, site.submit("default")).register();
        busy.run(master.ask(1, 1024).getAllocatedContainers());
        FakeNode idle = new FakeNode("127.0.0.3");
        idle.register(site);

        Files.writeString(exclude, "127.0.0.2\n127.0.0.3\n");
        var admin = site.admin(OPERATOR);
        admin.refreshNodes(RefreshNodesRequest.newInstance(DecommissionType.GRACEFUL, 600));
        assertThat(idle.heartbeat().getNodeAction()).isEqualTo(NodeAction.SHUTDOWN);
        assertThat(busy.heartbeat().getNodeAction()).isEqualTo(NodeAction.NORMAL);
        assertThat(admin.checkForDecommissioningNodes(CheckForDecommissioningNodesRequest.newInstance())
                        .getDecommissioningNodes())
                .containsExactly(busy.id);

        admin.refreshNodes(RefreshNodesRequest.newInstance(DecommissionType.FORCEFUL));
        assertThat(busy.heartbeat().getNodeAction()).isEqualTo(NodeAction.SHUTDOWN);
        assertThat(master.poll().getCompletedContainersStatuses()).hasSize(1);

        Files.writeString(exclude, "");
        admin.refreshNodes(RefreshNodesRequest.newInstance(DecommissionType.NORMAL));
        assertThat(idle.register(site).getNodeAction()).isEqualTo(NodeAction.NORMAL);
    }

    @Test
    void aDrainedNodeCanBeLetBackInAfterARestart() throws Exception {
        site = new Site(folder).start();
        FakeNode node = new FakeNode("127.0.0.2");
        node.register(site);
        assertThat(site.operations().drain("127.0.0.2:1", ofSeconds(3600)).state())
                .isEqualTo(NodeView.State.DECOMMISSIONED);
        site.restart();
        assertThat(Page.collect(site.operations()::nodes))
                .extracting(NodeView::state)
                .containsExactly(NodeView.State.DECOMMISSIONED);
        site.operations().cancelDrain("127.0.0.2:1");
        assertThat(node.register(site).getNodeAction()).isEqualTo(NodeAction.NORMAL);
    }

    @Test
    void aQueueFileIsFollowedThroughChangesToWhatItIncludes() throws Exception {
        String include = "<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='%s.xml'/>";
        Files.writeString(folder.resolve("old.xml"), "<queue name='old'/>");
        site = new Site(folder).queues(include.formatted("old")).start();
        Files.delete(folder.resolve("old.xml"));
        Files.writeString(folder.resolve("new.xml"), "<queue name='new'/>");
        site.queues(include.formatted("new"));
        eventually().untilAsserted(() -> assertThat(site.leaves()).contains("root.new"));
    }

    @Test
    void aGracefulRefreshSparesABusyNodeThatHasYetToReportAfterARestart() throws Exception {
        Path exclude = Files.writeString(folder.resolve("exclude"), "");
        site = new Site(folder, "yarn.resourcemanager.nodes.exclude-path=" + exclude).start();
        FakeNode busy = new FakeNode("127.0.0.2");
        busy.register(site);
        busy.run(new FakeMaster(site, site.submit("default"))
                .register()
                .ask(1, 1024)
                .getAllocatedContainers());
        eventually()
                .until(() -> Files.readString(folder.resolve("data/manager/state.db"), StandardCharsets.ISO_8859_1)
                        .contains("127.0.0.2"));
        site.restart();
        Files.writeString(exclude, "127.0.0.2");
        site.admin(OPERATOR).refreshNodes(RefreshNodesRequest.newInstance(DecommissionType.GRACEFUL, 600));
        assertThat(busy.register(site).getNodeAction()).isEqualTo(NodeAction.NORMAL);
        assertThat(site.operations().node("127.0.0.2:1").state()).isEqualTo(NodeView.State.DRAINING);
    }

    @Test
    void aBusyQueueThatLeavesAFairFileStaysAsOneMadeOnDemand() throws Exception {
        site = new Site(folder)
                .queues("<queue name='a'/>")
                .set("yarn.scheduler.fair.allow-undeclared-pools=true")
                .start();
        new FakeNode("127.0.0.2").register(site);
        FakeMaster master = new FakeMaster(site, site.submit("a")).register();
        master.ask(1, 1024);
        Files.writeString(folder.resolve("fair-scheduler.xml"), "<allocations><queue name='b'/></allocations>");
        refreshQueues();
        assertThat(site.leaves()).contains("root.a", "root.b");
        assertThat(site.operations().queues().used().memoryMb()).isEqualTo(1024);
    }
}
