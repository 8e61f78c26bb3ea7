package dev.heddle.manager;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** An unmanaged master that makes one call when the test tells it to. */
final class FakeMaster {
    final ApplicationId application;
    org.apache.hadoop.yarn.api.records.Token token;
    ApplicationMasterProtocol manager;
    int responseId;

    FakeMaster(Site site, ApplicationId application) throws IOException, YarnException {
        this.application = application;
        token = site.report(application).getAMRMToken();
        connect(site);
    }

    FakeMaster connect(Site site) {
        UserGroupInformation user = UserGroupInformation.createRemoteUser("master");
        user.addToken(ConverterUtils.convertFromYarn(token, site.address("scheduler.address")));
        manager = site.connect(ApplicationMasterProtocol.class, "scheduler.address", user);
        return this;
    }

    FakeMaster register() throws IOException, YarnException {
        manager.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, ""));
        responseId = 0;
        return this;
    }

    AllocateResponse ask(int count, int memoryMb) throws IOException, YarnException {
        return allocate(
                List.of(ResourceRequest.newInstance(
                        Priority.newInstance(20), "*", Resource.newInstance(memoryMb, 1), count)),
                List.of());
    }

    AllocateResponse resize(Container container, ContainerUpdateType type, int memoryMb)
            throws IOException, YarnException {
        AllocateResponse reply = manager.allocate(AllocateRequest.newBuilder()
                .responseId(responseId)
                .updateRequests(List.of(UpdateContainerRequest.newInstance(
                        container.getVersion(), container.getId(), type, Resource.newInstance(memoryMb, 1), null)))
                .build());
        responseId = reply.getResponseId();
        return reply;
    }

    void finish(FinalApplicationStatus verdict, String diagnostics) throws IOException, YarnException {
        manager.finishApplicationMaster(FinishApplicationMasterRequest.newInstance(verdict, diagnostics, ""));
    }

    /** Has containers granted and run on the node, where each then ends with its status. */
    void runAndEnd(FakeNode node, String diagnostics, int... statuses) throws IOException, YarnException {
        List<Container> containers = ask(statuses.length, 1024).getAllocatedContainers();
        node.run(containers);
        for (int i = 0; i < statuses.length; i++) {
            node.heartbeat(ContainerStatus.newInstance(
                    containers.get(i).getId(), ContainerState.COMPLETE, diagnostics, statuses[i]));
        }
        List<ContainerStatus> ended = new ArrayList<>();
        Site.eventually().until(() -> {
            ended.addAll(poll().getCompletedContainersStatuses());
            return ended.size() == statuses.length;
        });
    }

    AllocateResponse poll() throws IOException, YarnException {
        return allocate(List.of(), List.of());
    }

    AllocateResponse allocate(List<ResourceRequest> asks, List<ContainerId> releases)
            throws IOException, YarnException {
        AllocateResponse reply = manager.allocate(AllocateRequest.newInstance(responseId, 0, asks, releases, null));
        responseId = reply.getResponseId();
        return reply;
    }
}
