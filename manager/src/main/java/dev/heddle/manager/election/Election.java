package dev.heddle.manager.election;

import dev.heddle.manager.writer.Threads;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.store.Store;
import dev.heddle.store.StoreException;
import dev.heddle.store.ZooKeeperStore;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.zookeeper.Ensemble;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.utils.CloseableUtils;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This manager's part in choosing the active one, through ZooKeeper. One thread of its own makes every change of role, so
 * a manager is never on its way up and down at once. It stays active through an outage that is shorter than its session.
 */
public final class Election implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Election.class);
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
    private static final Duration RETRY = Duration.ofMillis(500);

    /**
     * The site's settings.
     *
     * @param id which of the managers this one is, if the site says
     * @param root the ZooKeeper node beneath which this cluster's election and state are kept
     * @param automatic false if only an operator makes a manager active
     */
    public record Config(
            List<String> ids, Setting<Optional<String>> id, Ensemble ensemble, String root, boolean automatic) {
        private static final String PAIR = "yarn.resourcemanager.ha.";

        /** Nothing for a manager that is alone. */
        public static Optional<Config> read(Settings site) {
            if (!site.flag(PAIR + "enabled", false).value()) {
                return Optional.empty();
            }
            Setting<List<String>> ids = site.list(PAIR + "rm-ids");
            if (Set.copyOf(ids.value()).size() < 2 || !ids.value().stream().allMatch(id -> id.matches(Ensemble.NAME))) {
                throw ids.invalid("a standby needs at least two managers. List their ids, such as rm1,rm2.");
            }
            Setting<Optional<String>> id = site.optionalText(PAIR + "id");
            if (!id.value().map(ids.value()::contains).orElse(true)) {
                throw id.invalid("no such manager. Use one of " + ids.keyAndValue() + ".");
            }
            return Optional.of(new Config(
                    ids.value(),
                    id,
                    Ensemble.read(site, "a pair of managers"),
                    root(site),
                    site.flag(PAIR + "automatic-failover.enabled", true).value()));
        }

        private static String root(Settings site) {
            String parent = Ensemble.parent(site);
            Setting<String> cluster = site.text("yarn.resourcemanager.cluster-id", "");
            if (!cluster.value().matches(Ensemble.NAME)) {
                throw cluster.invalid(
                        "a pair needs a name for its cluster, which no other in this ZooKeeper has. Use letters, digits and _.-");
            }
            return parent + "/" + cluster.value();
        }
    }

    /** What winning and losing mean. Called on the election's thread. */
    public interface Office {
        /** Becomes active on the store, or throws and stays as it was. */
        void take(Store store);

        /** Does nothing on standby. */
        void leave();

        /** This manager cannot go on. */
        void fail(Throwable fault);
    }

    private final Config config;
    private final String id;
    private final ResourceTypes types;
    private final Office office;
    private final CuratorFramework zooKeeper;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(Threads.named("election"));

    /** Null while this manager does not stand. */
    private @Nullable LeaderLatch candidacy;

    private volatile CompletableFuture<Void> won = new CompletableFuture<>();

    /** Connects to nothing yet. */
    public Election(Config config, String id, ResourceTypes types, Office office) {
        this.config = config;
        this.id = id;
        this.types = types;
        this.office = office;
        this.zooKeeper = config.ensemble().client(CONNECT_TIMEOUT_MILLIS, RETRY);
    }

    public void start() {
        zooKeeper
                .getConnectionStateListenable()
                .addListener((client, state) ->
                        LOG.info("ZooKeeper at {}: {}", config.ensemble().servers(), state));
        zooKeeper.start();
        if (config.automatic()) {
            thread.execute(this::stand);
        }
    }

    boolean isAutomatic() {
        return config.automatic();
    }

    boolean isActive() {
        return won.isDone();
    }

    /** Stands, and completes when this manager is active. If that takes longer than two sessions, it fails. */
    CompletableFuture<Void> becomeActive() {
        return CompletableFuture.runAsync(this::stand, thread)
                .thenCompose(standing -> won.copy())
                .orTimeout(2 * config.ensemble().session().toMillis(), TimeUnit.MILLISECONDS)
                .whenCompleteAsync(
                        (active, failure) -> {
                            if (failure != null && !config.automatic()) {
                                withdraw();
                            }
                        },
                        thread);
    }

    /** With automatic failover it stands again at once, behind the others. */
    CompletableFuture<Void> becomeStandby() {
        return CompletableFuture.runAsync(
                () -> {
                    withdraw();
                    if (config.automatic()) {
                        stand();
                    }
                },
                thread);
    }

    private void stand() {
        if (candidacy != null) {
            return;
        }
        LeaderLatch latch = new LeaderLatch(zooKeeper, config.root() + "/election", id);
        latch.addListener(
                new LeaderLatchListener() {
                    @Override
                    public void isLeader() {
                        win(latch);
                    }

                    @Override
                    public void notLeader() {
                        if (latch == candidacy) {
                            stepDown();
                        }
                    }
                },
                thread);
        candidacy = latch;
        try {
            latch.start();
        } catch (Exception e) {
            office.fail(e);
        }
    }

    private void win(LeaderLatch latch) {
        String fence = latch.getOurPath();
        if (latch != candidacy || !latch.hasLeadership() || fence == null) {
            return;
        }
        try {
            protect();
            office.take(new ZooKeeperStore(zooKeeper, config.root() + "/state", fence, types));
            won.complete(null);
            watch(latch, fence);
        } catch (StoreException.Unreachable e) {
            LOG.warn("Could not take over, and will try again. {}", e.getMessage());
            withdraw();
            var unused = thread.schedule(this::stand, RETRY.toMillis(), TimeUnit.MILLISECONDS);
        } catch (RuntimeException | Error fault) {
            office.fail(fault);
        }
    }

    /** Curator's leader does not watch its own node, and would stay active beside the next if that were deleted. */
    private void watch(LeaderLatch latch, String fence) {
        Runnable standAgain = () -> {
            if (latch == candidacy && fence.equals(latch.getOurPath())) {
                LOG.warn("This manager's election node, {}, has been deleted", fence);
                withdraw();
                stand();
            }
        };
        try {
            zooKeeper
                    .getData()
                    .usingWatcher((Watcher) event -> {
                        if (event.getType() == Watcher.Event.EventType.NodeDeleted) {
                            later(standAgain);
                        }
                    })
                    .inBackground((client, event) -> {
                        if (event.getResultCode() == KeeperException.Code.NONODE.intValue()) {
                            later(standAgain);
                        }
                    })
                    .forPath(fence);
        } catch (Exception e) {
            office.fail(e);
        }
    }

    private void later(Runnable step) {
        try {
            thread.execute(step);
        } catch (RejectedExecutionException stopping) {
            // The node goes with the session.
        }
    }

    private void stepDown() {
        if (won.isDone()) {
            won = new CompletableFuture<>();
        }
        office.leave();
    }

    /** The ports close before the election node goes, so the next manager never overlaps this one. */
    private void withdraw() {
        stepDown();
        LeaderLatch latch = candidacy;
        candidacy = null;
        CloseableUtils.closeQuietly(latch);
    }

    /** Ending the session hands over at once. That is not waited for long: ZooKeeper may be down. */
    @Override
    public void close() {
        thread.shutdownNow();
        Thread closer = Threads.named("election-end").newThread(zooKeeper::close);
        closer.start();
        Threads.awaitEnd(closer);
    }

    private void protect() {
        try {
            config.ensemble().protect(zooKeeper, config.root());
        } catch (IOException e) {
            throw new StoreException.Unreachable(String.valueOf(e.getMessage()), e);
        }
    }
}
