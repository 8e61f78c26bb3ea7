package dev.heddle.agent.protocol;

import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.RefusedException;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.launch.NodeAddress;
import dev.heddle.agent.logs.LogKeeper;
import dev.heddle.agent.meter.Meter;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.security.Audit;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the agent says to the manager, and what it does about the replies. Only the {@link ManagerLink} calls it. */
public final class Conversation {
    private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);
    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(1);

    /** Who asked the manager is in its own audit log. */
    private static final Audit.Who MANAGER = new Audit.Who("", "manager", null, "");

    /** The parts of the agent that a heartbeat reports on. */
    public record Subjects(
            Supervisor supervisor, NodeHealth health, Meter meter, LogKeeper logs, TokenExchange tokens, Audit audit) {}

    private final NodeAddress node;
    private final Capacity capacity;
    private final AtomicLong memoryMb;
    private final Subjects subjects;
    private final Supervisor supervisor;
    private final UsageLink usage;
    private final Keys keys;
    private final Registration registration;

    private boolean registered;
    private boolean everRegistered;
    private int responseId;

    /** After a call that failed, the next reply may be a replay, made without reading what that call says. */
    private boolean lastCallFailed;

    /**
     * Begins unregistered.
     *
     * @param memoryMb follows the node's memory, which an operator can change at the manager
     */
    public Conversation(
            NodeAddress node,
            Capacity capacity,
            AtomicLong memoryMb,
            Subjects subjects,
            Keys keys,
            Registration registration) {
        this.node = node;
        this.capacity = capacity;
        this.memoryMb = memoryMb;
        this.subjects = subjects;
        this.supervisor = subjects.supervisor();
        this.usage = new UsageLink(node.id(), subjects.meter());
        this.keys = keys;
        this.registration = registration;
    }

    /**
     * Makes the one call that is due.
     *
     * @return how long until the next; nothing if the manager has dismissed this node
     * @throws ConfigException if the manager refuses the node
     */
    Optional<Duration> step(Tracker manager) throws IOException, YarnException {
        if (registered) {
            // First, so that a container's last reading is there before its application can end.
            usage.report(manager);
            return heartbeat(manager.client());
        }
        register(manager.client());
        usage.registered();
        subjects.tokens().registered();
        return Optional.of(Duration.ZERO);
    }

    private void register(ResourceTracker manager) throws IOException, YarnException {
        OptionalLong identifier = OptionalLong.empty();
        registration.begin();
        try {
            RegisterNodeManagerRequest request = RegisterNodeManagerRequest.newInstance(
                    node.id(),
                    node.httpPort(),
                    capacity.toWire(),
                    YarnVersionInfo.getVersion(),
                    supervisor.containers().stream().map(Wire::recoveryStatus).toList(),
                    List.copyOf(supervisor.applications().keySet()));
            responseId = 0;
            request.setNodeStatus(status(supervisor.news()));
            RegisterNodeManagerResponse reply = manager.registerNodeManager(request);
            if (reply.getNodeAction() == NodeAction.SHUTDOWN) {
                throw new ConfigException("The manager refused this node: " + reply.getDiagnosticsMessage());
            }
            keys.accept(reply.getContainerTokenMasterKey(), reply.getNMTokenMasterKey());
            adoptSize(reply.getResource());
            identifier = OptionalLong.of(reply.getRMIdentifier());
        } finally {
            registration.end(identifier);
        }
        supervisor.repeatEnds();
        registered = true;
        lastCallFailed = false;
        if (everRegistered) {
            LOG.info("Registered with the manager again");
        } else {
            LOG.info(
                    "Agent ready at {} with {} MB and {} cores; HTTP on port {}",
                    node.id(),
                    memoryMb,
                    capacity.cores(),
                    node.httpPort());
        }
        everRegistered = true;
    }

    private Optional<Duration> heartbeat(ResourceTracker manager) throws IOException, YarnException {
        Supervisor.News news = supervisor.news();
        List<LogKeeper.Report> uploads = subjects.logs().reports();
        NodeHeartbeatRequest request = Records.newRecord(NodeHeartbeatRequest.class);
        request.setNodeStatus(status(news));
        request.setLastKnownContainerTokenMasterKey(keys.newestContainerKey());
        request.setLastKnownNMTokenMasterKey(keys.newestNodeKey());
        request.setLogAggregationReportsForApps(
                uploads.stream().map(Wire::upload).toList());
        subjects.tokens().addTo(request);

        boolean mayBeReplay = lastCallFailed;
        lastCallFailed = true;
        NodeHeartbeatResponse reply = manager.nodeHeartbeat(request);
        lastCallFailed = false;

        if (reply.getNodeAction() == NodeAction.SHUTDOWN) {
            LOG.warn("The manager has dismissed this node: {}", reply.getDiagnosticsMessage());
            forgetRegistration();
            return Optional.empty();
        }
        if (reply.getNodeAction() == NodeAction.RESYNC) {
            LOG.info("The manager asks this node to register again: {}", reply.getDiagnosticsMessage());
            forgetRegistration();
            return Optional.of(Duration.ZERO);
        }
        responseId = reply.getResponseId();
        subjects.tokens().take(request, reply);
        if (!mayBeReplay) {
            supervisor.delivered(news);
            subjects.logs().delivered(uploads);
        }
        obey(reply);
        long interval = reply.getNextHeartBeatInterval();
        return Optional.of(mayBeReplay ? Duration.ZERO : interval > 0 ? Duration.ofMillis(interval) : DEFAULT_INTERVAL);
    }

    private void forgetRegistration() {
        registered = false;
        registration.lose();
    }

    private NodeStatus status(Supervisor.News news) {
        Meter.Loads loads = subjects.meter().loads();
        return NodeStatus.newInstance(
                node.id(),
                responseId,
                news.containers().stream().map(Wire::status).toList(),
                List.of(),
                Wire.health(subjects.health().verdict()),
                Wire.utilization(loads.containers()),
                Wire.utilization(loads.machine()),
                news.grown().stream().map(Wire::growth).toList());
    }

    private void obey(NodeHeartbeatResponse reply) {
        keys.accept(reply.getContainerTokenMasterKey(), reply.getNMTokenMasterKey());
        adoptSize(reply.getResource());
        reply.getContainersToBeRemovedFromNM().forEach(supervisor::acknowledge);
        reply.getContainersToCleanup().forEach(this::stop);
        reply.getApplicationsToCleanup().forEach(supervisor::finish);
        keys.unpin(reply.getApplicationsToCleanup()::contains);
        reply.getContainersToSignalList().forEach(this::signal);

        List<Container> resized = new ArrayList<>(reply.getContainersToUpdate());
        resized.addAll(reply.getContainersToDecrease());
        resized.forEach(this::resize);
    }

    private void adoptSize(@Nullable Resource size) {
        if (size != null) {
            memoryMb.set(size.getMemorySize());
        }
    }

    private void stop(ContainerId id) {
        if (supervisor.stop(id, Ending.STOPPED_BY_MANAGER)) {
            subjects.audit().allowed(MANAGER, "stop", id.toString());
        }
    }

    private void signal(SignalContainerRequest request) {
        subjects.audit().allowed(MANAGER, "signal", request.getContainerId().toString());
        Optional<ContainerProcess> process =
                supervisor.container(request.getContainerId()).flatMap(ContainerView::process);
        try {
            if (process.isPresent()) {
                process.get().signal(Wire.signal(request.getCommand()));
            }
        } catch (IOException e) {
            LOG.warn("Cannot signal {}: {}", request.getContainerId(), e.toString());
        }
    }

    private void resize(Container container) {
        try {
            supervisor.resize(keys.verify(container.getContainerToken()));
        } catch (IOException | RefusedException e) {
            LOG.info("Ignored an update of {}: {}", container.getId(), e.getMessage());
        }
    }

    boolean isRegistered() {
        return registered;
    }

    /** Delivers the last news, and takes the node out of the cluster. */
    void leave(ResourceTracker manager) throws IOException, YarnException {
        if (heartbeat(manager).isPresent()) {
            manager.unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(node.id()));
        }
    }
}
