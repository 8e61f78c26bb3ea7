package dev.heddle.agent.protocol;

import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.container.RefusedException;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.disk.Layout;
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
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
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
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.api.records.impl.pb.ContainerLaunchContextPBImpl;
import org.apache.hadoop.yarn.exceptions.InvalidAuxServiceException;
import org.apache.hadoop.yarn.exceptions.InvalidContainerException;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.apache.hadoop.yarn.util.Records;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The calls that masters and the manager make, on Hadoop's handler threads. A caller reaches only its own application. */
public final class ContainerEndpoint implements ContainerManagementProtocol {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerEndpoint.class);
    private static final int MAX_CONTAINERS_IN_A_CALL = 4096;
    private static final String REPORT = "report on";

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
        Batch batch = new Batch(request.getStartContainerRequests().size());
        // A bad token fails the whole call, so all are verified before anything starts.
        List<Grant> grants = batch.verify(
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
            batch.attempt("start", grant.id(), () -> {
                start(grant, start);
                keys.pin(batch.caller);
            });
        }
        // MapReduce reads the shuffle's port from every reply.
        Map<String, ByteBuffer> metadata = new HashMap<>();
        serviceMetadata.forEach((service, bytes) -> metadata.put(service, ByteBuffer.wrap(bytes.toByteArray())));
        return StartContainersResponse.newInstance(metadata, batch.done, batch.failed);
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
            if (!registration
                    .awaitManager()
                    .equals(OptionalLong.of(grant.token().getRMIdentifier()))) {
                throw new InvalidContainerException(grant.id()
                        + " was granted before the manager restarted. Ask the manager for another container.");
            }
            supervisor.start(grant, launch);
        }
    }

    @Override
    public StopContainersResponse stopContainers(StopContainersRequest request) throws YarnException, IOException {
        Batch batch = new Batch(request.getContainerIds().size());
        for (ContainerId id : request.getContainerIds()) {
            batch.attempt("stop", id, () -> {
                if (!supervisor.stop(id, Ending.STOPPED_BY_MASTER)) {
                    throw unknown(id);
                }
            });
        }
        return StopContainersResponse.newInstance(batch.done, batch.failed);
    }

    @Override
    public GetContainerStatusesResponse getContainerStatuses(GetContainerStatusesRequest request)
            throws YarnException, IOException {
        Batch batch = new Batch(request.getContainerIds().size());
        List<ContainerStatus> statuses = new ArrayList<>();
        for (ContainerId id : request.getContainerIds()) {
            batch.attempt(REPORT, id, () -> statuses.add(Wire.status(container(id))));
        }
        return GetContainerStatusesResponse.newInstance(statuses, batch.failed);
    }

    @Override
    public SignalContainerResponse signalToContainer(SignalContainerRequest request) throws YarnException, IOException {
        ContainerId id = request.getContainerId();
        Batch batch = new Batch(1);
        batch.perform("signal", id, () -> {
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
        Batch batch = new Batch(request.getContainersToUpdate().size());
        for (Grant grant : batch.verify("update", request.getContainersToUpdate())) {
            batch.attempt("update", grant.id(), () -> {
                requireUnexpired(grant);
                if (!registration
                        .awaitManager()
                        .equals(OptionalLong.of(grant.token().getRMIdentifier()))) {
                    throw new InvalidContainerException(
                            grant.id() + " was resized before the manager restarted. Ask the manager again.");
                }
                supervisor.resize(grant);
                keys.pin(batch.caller);
            });
        }
        return ContainerUpdateResponse.newInstance(batch.done, batch.failed);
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

    private static void requireUnexpired(Grant grant) throws YarnException {
        Instant expiry = Instant.ofEpochMilli(grant.token().getExpiryTimeStamp());
        Instant now = Instant.now();
        if (expiry.isBefore(now)) {
            throw new YarnException(
                    "The token of %s expired at %s, and this node's time is %s. Check the clocks, and ask the manager for another container."
                            .formatted(grant.id(), expiry, now));
        }
    }

    private static NMTokenIdentifier caller() throws YarnException, IOException {
        return UserGroupInformation.getCurrentUser().getTokenIdentifiers().stream()
                .filter(NMTokenIdentifier.class::isInstance)
                .map(NMTokenIdentifier.class::cast)
                .findAny()
                .orElseThrow(() -> new YarnException("The connection carries no node token."));
    }

    private interface Step {
        void run() throws YarnException, RefusedException;
    }

    /** One call about several containers, each of which succeeds or fails alone. */
    private final class Batch {
        final NMTokenIdentifier caller = caller();
        final Audit.Who who = new Audit.Who(
                caller.getApplicationSubmitter(),
                "token",
                caller.getApplicationAttemptId().toString(),
                Server.getRemoteAddress());
        final List<ContainerId> done = new ArrayList<>();
        final Map<ContainerId, SerializedException> failed = new HashMap<>();

        Batch(int size) throws YarnException, IOException {
            if (size > MAX_CONTAINERS_IN_A_CALL) {
                throw new YarnException("The call names %d containers, and the limit is %d. Split it."
                        .formatted(size, MAX_CONTAINERS_IN_A_CALL));
            }
        }

        List<Grant> verify(String verb, List<Token> tokens) throws InvalidToken {
            List<Grant> grants = new ArrayList<>();
            try {
                for (Token token : tokens) {
                    grants.add(keys.verify(token));
                }
            } catch (InvalidToken e) {
                audit.refused(who, verb, "a container", String.valueOf(e.getMessage()));
                throw e;
            }
            return grants;
        }

        void attempt(String verb, ContainerId id, Step step) {
            try {
                perform(verb, id, step);
                done.add(id);
            } catch (YarnException e) {
                fail(id, e);
            }
        }

        /** Every call about a container comes through here. Masters ask for reports too often for those to be noted. */
        void perform(String verb, ContainerId id, Step step) throws YarnException {
            if (!caller.getApplicationAttemptId().getApplicationId().equals(Layout.applicationOf(id))) {
                String why = "%s may not %s %s, which belongs to another application."
                        .formatted(caller.getApplicationAttemptId(), verb, id);
                audit.refused(who, verb, id.toString(), why);
                throw new YarnException(why);
            }
            boolean isNoted = !verb.equals(REPORT);
            try {
                step.run();
            } catch (RefusedException | IllegalArgumentException | YarnException e) {
                YarnException refusal = e instanceof YarnException own
                        ? own
                        : new YarnException("Cannot %s %s: %s.".formatted(verb, id, e.getMessage()));
                if (isNoted) {
                    audit.failed(who, verb, id.toString(), String.valueOf(refusal.getMessage()));
                }
                throw refusal;
            }
            if (isNoted) {
                audit.allowed(who, verb, id.toString());
            }
        }

        /** Clients rebuild the exception by its class name, so it must be one of Hadoop's. */
        private void fail(ContainerId id, YarnException refusal) {
            LOG.info("Refused a call from {}: {}", caller.getApplicationAttemptId(), refusal.getMessage());
            failed.put(id, SerializedException.newInstance(refusal));
        }
    }
}
