package dev.heddle.agent.protocol;

import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.container.RefusedException;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.agent.services.ServiceConfig;
import dev.heddle.yarn.security.Audit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.CommitResponse;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetLocalizationStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetLocalizationStatusesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceRequest;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceResponse;
import org.apache.hadoop.yarn.api.protocolrecords.ReInitializeContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ReInitializeContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.ResourceLocalizationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ResourceLocalizationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RestartContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RollbackResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersResponse;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.impl.pb.ContainerLaunchContextPBImpl;
import org.apache.hadoop.yarn.exceptions.InvalidAuxServiceException;
import org.apache.hadoop.yarn.exceptions.InvalidContainerException;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** The calls that masters and the manager make, on Hadoop's handler threads. Each reaches its containers through a {@link Call}. */
public final class ContainerEndpoint implements ContainerManagementProtocol {
    private final Supervisor supervisor;
    private final Keys keys;
    private final Registration registration;
    private final Audit audit;
    private final Map<String, ByteString> serviceMetadata;

    public ContainerEndpoint(
            Supervisor supervisor,
            Keys keys,
            Registration registration,
            Map<String, ByteString> serviceMetadata,
            Audit audit) {
        this.supervisor = supervisor;
        this.keys = keys;
        this.registration = registration;
        this.serviceMetadata = serviceMetadata;
        this.audit = audit;
    }

    @Override
    public StartContainersResponse startContainers(StartContainersRequest request) throws YarnException, IOException {
        Call call = new Call(request.getStartContainerRequests().size(), keys, audit);
        // A bad token fails the whole call, so all are verified before anything starts.
        List<Grant> grants = call.verify(
                "start",
                request.getStartContainerRequests().stream()
                        .map(StartContainerRequest::getContainerToken)
                        .toList());
        if (registration.awaitManager().isEmpty()) {
            throw new NMNotYetReadyException("This agent is not registered with a manager at the moment.");
        }
        for (int i = 0; i < grants.size(); i++) {
            Grant grant = grants.get(i);
            StartContainerRequest start = request.getStartContainerRequests().get(i);
            call.attempt("start", grant.id(), () -> {
                start(grant, start);
                keys.pin(call.caller);
            });
        }
        // MapReduce reads the shuffle's port from every reply.
        Map<String, ByteBuffer> metadata = new HashMap<>();
        serviceMetadata.forEach((service, bytes) -> metadata.put(service, ByteBuffer.wrap(bytes.toByteArray())));
        return StartContainersResponse.newInstance(metadata, call.done, call.failed);
    }

    private void start(Grant grant, StartContainerRequest start) throws YarnException, RefusedException {
        requireUnexpired(grant);
        if (!(start.getContainerLaunchContext() instanceof ContainerLaunchContextPBImpl context)) {
            throw new IllegalArgumentException("it has no launch context");
        }
        LaunchRequest launch = LaunchRequest.decode(context.getProto().toByteString());
        for (String service : launch.serviceData().keySet()) {
            if (!serviceMetadata.containsKey(service)) {
                throw new InvalidAuxServiceException(
                        "%s needs the auxiliary service %s, which this node does not run. Add %s to %s in the node's yarn-site.xml."
                                .formatted(grant.id(), service, service, ServiceConfig.NAMES));
            }
        }
        // Either the next registration reports this container, or it is refused: no manager must miss it.
        synchronized (registration) {
            if (!isFromPresentManager(grant)) {
                throw new InvalidContainerException(grant.id()
                        + " was granted before the manager restarted. Ask the manager for another container.");
            }
            supervisor.start(grant, launch);
        }
    }

    @Override
    public StopContainersResponse stopContainers(StopContainersRequest request) throws YarnException, IOException {
        Call call = new Call(request.getContainerIds().size(), keys, audit);
        for (ContainerId id : request.getContainerIds()) {
            call.attempt("stop", id, () -> {
                if (!supervisor.stop(id, Ending.STOPPED_BY_MASTER)) {
                    throw unknown(id);
                }
            });
        }
        return StopContainersResponse.newInstance(call.done, call.failed);
    }

    @Override
    public GetContainerStatusesResponse getContainerStatuses(GetContainerStatusesRequest request)
            throws YarnException, IOException {
        Call call = new Call(request.getContainerIds().size(), keys, audit);
        List<ContainerStatus> statuses = new ArrayList<>();
        for (ContainerId id : request.getContainerIds()) {
            call.attempt(Call.REPORT, id, () -> statuses.add(Wire.status(container(id))));
        }
        return GetContainerStatusesResponse.newInstance(statuses, call.failed);
    }

    @Override
    public SignalContainerResponse signalToContainer(SignalContainerRequest request) throws YarnException, IOException {
        ContainerId id = request.getContainerId();
        Call call = new Call(1, keys, audit);
        call.perform("signal", id, () -> {
            Optional<ContainerProcess> process = container(id).process();
            try {
                if (process.isPresent()) {
                    process.get().signal(Wire.signal(request.getCommand()));
                }
            } catch (IOException e) {
                throw new YarnException("Cannot signal %s: %s".formatted(id, e.getMessage()), e);
            }
        });
        return Records.newRecord(SignalContainerResponse.class);
    }

    @Override
    public ContainerUpdateResponse updateContainer(ContainerUpdateRequest request) throws YarnException, IOException {
        Call call = new Call(request.getContainersToUpdate().size(), keys, audit);
        for (Grant grant : call.verify("update", request.getContainersToUpdate())) {
            call.attempt("update", grant.id(), () -> {
                requireUnexpired(grant);
                if (!isFromPresentManager(grant)) {
                    throw new InvalidContainerException(
                            grant.id() + " was resized before the manager restarted. Ask the manager again.");
                }
                supervisor.resize(grant);
                keys.pin(call.caller);
            });
        }
        return ContainerUpdateResponse.newInstance(call.done, call.failed);
    }

    @Override
    @Deprecated
    public IncreaseContainersResourceResponse increaseContainersResource(IncreaseContainersResourceRequest request)
            throws YarnException, IOException {
        ContainerUpdateResponse response =
                updateContainer(ContainerUpdateRequest.newInstance(request.getContainersToIncrease()));
        return IncreaseContainersResourceResponse.newInstance(
                response.getSuccessfullyUpdatedContainers(), response.getFailedRequests());
    }

    @Override
    public ResourceLocalizationResponse localize(ResourceLocalizationRequest request) throws YarnException {
        throw unsupported("localize");
    }

    @Override
    public GetLocalizationStatusesResponse getLocalizationStatuses(GetLocalizationStatusesRequest request)
            throws YarnException {
        throw unsupported("getLocalizationStatuses");
    }

    @Override
    public ReInitializeContainerResponse reInitializeContainer(ReInitializeContainerRequest request)
            throws YarnException {
        throw unsupported("reInitializeContainer");
    }

    @Override
    public RestartContainerResponse restartContainer(ContainerId id) throws YarnException {
        throw unsupported("restartContainer");
    }

    @Override
    public RollbackResponse rollbackLastReInitialization(ContainerId id) throws YarnException {
        throw unsupported("rollbackLastReInitialization");
    }

    @Override
    public CommitResponse commitLastReInitialization(ContainerId id) throws YarnException {
        throw unsupported("commitLastReInitialization");
    }

    private static YarnException unsupported(String call) {
        return new YarnException("Heddle's agent does not support " + call + ". Start a new container instead.");
    }

    private ContainerView container(ContainerId id) throws YarnException {
        return supervisor.container(id).orElseThrow(() -> unknown(id));
    }

    /** The stock ResourceManager looks for these words. */
    private static YarnException unknown(ContainerId id) {
        return new YarnException("Container " + id + " is not handled by this NodeManager");
    }

    private boolean isFromPresentManager(Grant grant) {
        return registration.awaitManager().equals(OptionalLong.of(grant.token().getRMIdentifier()));
    }

    private static void requireUnexpired(Grant grant) throws YarnException {
        Instant expiry = Instant.ofEpochMilli(grant.token().getExpiryTimeStamp());
        Instant now = Instant.now();
        if (expiry.isBefore(now)) {
            throw new YarnException(
                    "The token of %s expired at %s, and this node's time is %s. Check the clocks, and ask the manager for another container."
                            .formatted(grant.id(), expiry, now));
        }
    }
}
