package dev.heddle.manager.nodes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.manager.writer.Threads;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import dev.heddle.yarn.wire.Listing;
import dev.heddle.yarn.wire.Sizes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeHealthStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeStatusProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NodeHeartbeatResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SignalContainerRequestProto;
import org.jspecify.annotations.Nullable;

/**
 * One registration of one node. Handler threads take its heartbeats, and the writer fills its outbox. It remembers which
 * containers the node last listed, so that only changes reach the writer.
 */
public final class NodeSession {
    private static final int MAX_SIGNALS = 1_000;

    final long registeredMillis = Threads.steadyMillis();

    private final Command.RegisterNode registration;
    private final CompletableFuture<Void> confirmed = new CompletableFuture<>();
    private volatile long contactMillis = Threads.steadyMillis();
    private NodeHeartbeatResponseProto lastReply = NodeHeartbeatResponseProto.getDefaultInstance();

    private Set<ContainerKey> running = new LinkedHashSet<>();
    private long runningDigest;
    private long tokenVersion;
    private @Nullable CompletableFuture<Void> tokenNews;
    private boolean healthy = true;
    private String healthReport = "";
    private Resources capacity;

    private NodeHeartbeatResponseProto.Builder outbox = NodeHeartbeatResponseProto.newBuilder();

    NodeSession(Command.RegisterNode registration) {
        this.registration = registration;
        this.capacity = registration.capacity();
        for (ContainerInfo container : registration.running()) {
            running.add(container.id());
            runningDigest += digest(container.id());
        }
    }

    NodeKey id() {
        return registration.address().id();
    }

    Command.RegisterNode registration() {
        return registration;
    }

    /** When it was last heard from, on the steady clock. */
    public long contactMillis() {
        return contactMillis;
    }

    /** Completes at the first heartbeat, which shows that the agent has the keys that it was sent. */
    public CompletableFuture<Void> confirmed() {
        return confirmed.copy();
    }

    /** Completes at the heartbeat which shows that the agent has this version of the fresh tokens, or a later one. */
    public synchronized CompletableFuture<Void> hasTokens(long version) {
        if (tokenVersion >= version) {
            return completedFuture(null);
        }
        if (tokenNews == null) {
            tokenNews = new CompletableFuture<>();
        }
        return tokenNews.thenCompose(news -> hasTokens(version));
    }

    /** Returns whether a launch waits for a later version. */
    synchronized boolean takeTokenVersion(long version) {
        CompletableFuture<Void> waiting = tokenNews;
        if (version > tokenVersion) {
            tokenVersion = version;
            tokenNews = null;
            if (waiting != null) {
                waiting.complete(null);
            }
        }
        return tokenNews != null;
    }

    /**
     * Takes a heartbeat.
     *
     * @param news passes a command to the writer. If it throws, the same news is found again in the next heartbeat.
     * @param finish adds to the reply what does not come from the outbox
     * @return null if the heartbeat is out of sequence
     */
    synchronized @Nullable NodeHeartbeatResponseProto heartbeat(
            NodeStatusProto status,
            Listing listing,
            Consumer<Command> news,
            Consumer<NodeHeartbeatResponseProto.Builder> finish) {
        boolean repeated = Ids.nextResponseId(status.getResponseId()) == lastReply.getResponseId();
        if (!repeated && status.getResponseId() != lastReply.getResponseId()) {
            return null;
        }
        contactMillis = Threads.steadyMillis();
        // A repeat may be older than what has been heard since.
        // Its ends are true all the same, and may never come again.
        takeContainers(listing, !repeated, news);
        if (!repeated) {
            takeHealth(status, news);
            finish.accept(outbox.setResponseId(Ids.nextResponseId(lastReply.getResponseId())));
            lastReply = outbox.build();
            outbox = NodeHeartbeatResponseProto.newBuilder();
            confirmed.complete(null);
        }
        return lastReply;
    }

    private void takeContainers(Listing listing, boolean current, Consumer<Command> news) {
        List<Exit> exited = new ArrayList<>(listing.exited());
        long listedDigest = 0;
        for (ContainerKey container : listing.running()) {
            listedDigest += digest(container);
        }
        if (!current || listedDigest == runningDigest) {
            if (!exited.isEmpty()) {
                news.accept(new Command.NodeNews(id(), List.of(), exited));
            }
            return;
        }
        Set<ContainerKey> listed = new LinkedHashSet<>(2 * listing.running().size());
        List<ContainerKey> started = new ArrayList<>();
        for (ContainerKey container : listing.running()) {
            if (listed.add(container) && !running.contains(container)) {
                started.add(container);
            }
        }
        addVanished(listed, listed.size() - started.size(), exited);
        news.accept(new Command.NodeNews(id(), started, exited));
        running = listed;
        runningDigest = listedDigest;
    }

    private void addVanished(Set<ContainerKey> listed, int stillListed, List<Exit> exited) {
        if (stillListed == running.size()) {
            return;
        }
        Set<ContainerKey> ended = new HashSet<>();
        exited.forEach(exit -> ended.add(exit.container()));
        for (ContainerKey container : running) {
            if (!listed.contains(container) && !ended.contains(container)) {
                exited.add(new Exit(
                        container, Exit.ABORTED, "The agent on %s no longer lists this container.".formatted(id())));
            }
        }
    }

    /** These are summed, so that the order of the list does not matter. */
    private static long digest(ContainerKey id) {
        ApplicationKey application = id.application();
        return mix(mix(mix(application.clusterTimestamp())
                        + ((long) application.number() << 32)
                        + id.attempt().number())
                + id.number());
    }

    private static long mix(long value) {
        long mixed = (value ^ (value >>> 31)) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 29)) * 0xD6E8FEB86659FD93L;
        return mixed ^ (mixed >>> 32);
    }

    synchronized void takeHealth(NodeStatusProto status, Consumer<Command> news) {
        NodeHealthStatusProto health = status.getNodeHealthStatus();
        if (!health.hasIsNodeHealthy()
                || (healthy
                        && health.getIsNodeHealthy()
                        && healthReport.isEmpty()
                        && health.getHealthReportBytes().isEmpty())) {
            return;
        }
        String report = Limits.abridged(health.getHealthReport(), Limits.CONTAINER_DIAGNOSTICS_CHARS);
        if (healthy != health.getIsNodeHealthy() || !report.equals(healthReport)) {
            news.accept(new Command.NodeHealth(id(), health.getIsNodeHealthy(), report));
            healthy = health.getIsNodeHealthy();
            healthReport = report;
        }
    }

    public synchronized void stop(ContainerKey container) {
        outbox.addContainersToCleanup(Ids.onWire(container));
    }

    public synchronized void update(ContainerProto container) {
        outbox.addContainersToUpdate(container);
    }

    public synchronized void acknowledgeExit(ContainerKey container) {
        outbox.addContainersToBeRemovedFromNm(Ids.onWire(container));
    }

    public synchronized void cleanUp(ApplicationKey application) {
        outbox.addApplicationsToCleanup(Ids.onWire(application));
    }

    public synchronized void signal(SignalContainerRequestProto request) {
        Limits.atMost(MAX_SIGNALS, outbox.getContainersToSignalCount() + 1, "signals waiting for one node");
        outbox.addContainersToSignal(request);
    }

    /** Tells the agent if an operator has given its node another size. */
    public synchronized void resize(Resources size, Sizes sizes) {
        if (!size.equals(capacity)) {
            capacity = size;
            outbox.setResource(sizes.onWire(size));
        }
    }
}
