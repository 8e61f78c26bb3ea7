package dev.heddle.manager.masters;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.tokens.FreshTokens;
import dev.heddle.manager.writer.Journal;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Threads;
import dev.heddle.manager.writer.Writer;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.wire.Limits;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.apache.hadoop.yarn.api.ContainerManagementProtocolPB;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.StartContainerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.StartContainersRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.StartContainersResponseProto;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts masters on their nodes, on threads of its own, and tells the writer how it went. */
public final class Launcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Launcher.class);
    private static final Duration CONFIRMATION_LIMIT = Duration.ofSeconds(10);
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
    private static final int CALL_TIMEOUT_MILLIS = 60_000;

    /**
     * The site's settings.
     *
     * @param patience how long an agent that cannot be reached is tried again
     */
    public record Config(int threads, Duration patience) {
        public static Config read(Settings site) {
            // YARN's default of three minutes would hold a job up for that long on each dead node.
            Setting<Duration> patience = site.millis("yarn.client.nodemanager-connect.max-wait-ms", 0);
            return new Config(
                    site.integer("yarn.resourcemanager.amlauncher.thread-count", 50)
                            .atLeast(1)
                            .atMost(1000)
                            .value(),
                    patience.orElse(Duration.ofSeconds(20)));
        }
    }

    private final Duration patience;
    private final Configuration hadoop;
    private final ExecutorService threads;
    private final Writer writer;
    private final Journal journal;
    private final MasterSessions masters;
    private final NodeSessions nodes;
    private final FreshTokens fresh;
    private final LaunchPapers papers;

    public Launcher(
            Config config,
            Configuration hadoop,
            Writer writer,
            Journal journal,
            MasterSessions masters,
            NodeSessions nodes,
            FreshTokens fresh,
            LaunchPapers papers) {
        this.patience = config.patience();
        this.hadoop = hadoop;
        this.threads = Threads.pool("launcher", config.threads());
        this.writer = writer;
        this.journal = journal;
        this.masters = masters;
        this.nodes = nodes;
        this.fresh = fresh;
        this.papers = papers;
        hadoop.setInt("ipc.client.connect.max.retries", 0);
        hadoop.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
        hadoop.setInt("ipc.client.connect.timeout", CONNECT_TIMEOUT_MILLIS);
        hadoop.setInt(
                "ipc.client.connection.maxidletime", 0); // Each launch has a connection, and a thread, of its own.
        RPC.setProtocolEngine(hadoop, ContainerManagementProtocolPB.class, ProtobufRpcEngine2.class);
    }

    /** For the writer. The launch waits until its attempt is stored, and until the agent is able to check its tokens and to fetch its files. */
    public void launch(ContainerInfo master) {
        // A submission that is taken back and sent again has the same attempt id, but another session.
        Optional<MasterSession> session = masters.of(master.id().attempt());
        BooleanSupplier wanted = () ->
                session.isPresent() && session.equals(masters.of(master.id().attempt()));
        CompletableFuture<Void> confirmed = nodes.of(master.node().id())
                .map(node ->
                        fresh.includes(master.id().application()) ? node.hasTokens(fresh.version()) : node.confirmed())
                .orElseGet(() -> completedFuture(null))
                .completeOnTimeout(null, CONFIRMATION_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
        var unused = CompletableFuture.allOf(journal.storedAtLast(), confirmed)
                .thenRunAsync(() -> attempt(master, wanted, Threads.steadyMillis() + patience.toMillis()), threads);
    }

    private void attempt(ContainerInfo master, BooleanSupplier wanted, long giveUpMillis) {
        AttemptKey attempt = master.id().attempt();
        if (!wanted.getAsBoolean()) {
            return;
        }
        String failure;
        try {
            StartContainersResponseProto reply = start(master);
            if (reply.getFailedRequestsCount() == 0) {
                writer.tell(Lane.OWN, new Command.MasterLaunched(attempt));
                return;
            }
            failure = reply.getFailedRequests(0).getException().getMessage();
        } catch (ServiceException | IOException | RuntimeException e) {
            Throwable cause = e instanceof ServiceException && e.getCause() != null ? e.getCause() : e;
            if (mayPass(cause) && Threads.steadyMillis() < giveUpMillis) {
                CompletableFuture.delayedExecutor(RETRY.toMillis(), TimeUnit.MILLISECONDS, threads)
                        .execute(() -> attempt(master, wanted, giveUpMillis));
                return;
            }
            failure = String.valueOf(cause.getMessage()).lines().findFirst().orElse(cause.toString());
        }
        if (!threads.isShutdown()) {
            String diagnostics = "The master could not be started on %s: %s"
                    .formatted(master.node().id(), Limits.abridged(failure, Limits.CONTAINER_DIAGNOSTICS_CHARS));
            LOG.warn("{}: {}", attempt, diagnostics);
            writer.tell(Lane.OWN, new Command.MasterLaunchFailed(attempt, diagnostics));
        }
    }

    /** An agent that is restarting, or registering again. */
    private static boolean mayPass(Throwable failure) {
        return failure instanceof RemoteException remote
                ? remote.getClassName().equals(NMNotYetReadyException.class.getName())
                : failure instanceof IOException;
    }

    private StartContainersResponseProto start(ContainerInfo master) throws IOException, ServiceException {
        StartContainerRequestProto request = papers.request(master);
        NodeKey node = master.node().id();
        InetSocketAddress address = NetUtils.createSocketAddrForHost(node.host(), node.port());
        if (address.isUnresolved()) {
            throw new UnknownHostException("the manager cannot resolve " + node.host());
        }
        UserGroupInformation caller = papers.caller(master, address);
        ContainerManagementProtocolPB agent = RPC.getProxy(
                ContainerManagementProtocolPB.class,
                1,
                address,
                caller,
                hadoop,
                NetUtils.getDefaultSocketFactory(hadoop),
                CALL_TIMEOUT_MILLIS);
        try {
            return agent.startContainers(
                    null,
                    StartContainersRequestProto.newBuilder()
                            .addStartContainerRequest(request)
                            .build());
        } finally {
            RPC.stopProxy(agent);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
