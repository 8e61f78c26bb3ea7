package dev.heddle.router.members;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.routing.Candidate;
import dev.heddle.cluster.routing.Wish;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.config.NamedCluster;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Managers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNewApplicationRequestProto;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cluster behind the router. It has threads of its own, so one that is slow holds up no other. Any thread may call it. */
public final class Member {
    /** Longer than a manager may take to renew a submission's tokens. */
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    /** A silence that is shorter may be a restart or a failover. */
    private static final Duration BRIEF_SILENCE = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(Member.class);
    private static final Duration OFFER_LIFE = Duration.ofSeconds(10);
    private static final int THREADS = 32;
    private static final int USERS_REMEMBERED = 10_000;

    private record Caller(UserGroupInformation user, Managers.Line<ApplicationClientProtocolPB> line) {}

    private final Settings settings;
    private final Managers managers;
    private final Duration deadline;
    private final Crew clients;
    private final Crew masters;
    private final Crew surveyor;
    private final Managers.Line<ApplicationClientProtocolPB> own;
    private final Map<String, Caller> callers = Collections.synchronizedMap(new LRUMap<>(USERS_REMEMBERED, 16));
    private volatile NamedCluster cluster;
    private volatile Survey survey = Survey.NONE;
    private volatile ResourceProto largestContainer = ResourceProto.getDefaultInstance();

    // The lock guards the rest.
    private CompletableFuture<?> surveying = completedFuture(null);
    private CompletableFuture<ResourceProto> offer = new CompletableFuture<>();
    private Instant offerExpires = Instant.MIN;
    private Resources sent = Resources.NONE;
    private @Nullable Instant silentSince;

    Member(NamedCluster cluster, Duration deadline) {
        this.cluster = cluster;
        this.settings = cluster.settings();
        this.managers = new Managers(settings);
        this.deadline = deadline;
        this.clients = new Crew(cluster.name() + "-clients", THREADS);
        this.masters = new Crew(cluster.name() + "-masters", THREADS);
        this.surveyor = new Crew(cluster.name() + "-surveyor", 1);
        this.own = managers.asClient(Members.self(), deadline);
    }

    public String name() {
        return cluster.name();
    }

    public NamedCluster cluster() {
        return cluster;
    }

    void describe(NamedCluster now) {
        cluster = now;
    }

    /** Those of its folder. */
    public Settings settings() {
        return settings;
    }

    public Managers managers() {
        return managers;
    }

    /** The latest, however old. */
    public Survey survey() {
        return survey;
    }

    /** Fails with what the member threw, or with {@link Absent}. */
    public <R> CompletableFuture<R> call(String user, Managers.Call<ApplicationClientProtocolPB, R> call) {
        return run(clients, () -> caller(user).line().call(call));
    }

    /** The same in a protocol of Heddle's own. */
    public <P, R> CompletableFuture<R> call(Class<P> protocol, String user, Managers.Call<P, R> call) {
        return run(
                clients,
                () -> managers.asClient(protocol, caller(user).user(), PATIENCE).call(call));
    }

    /** The same for a master. */
    public <R> CompletableFuture<R> call(
            Managers.Line<ApplicationMasterProtocolPB> line, Managers.Call<ApplicationMasterProtocolPB, R> call) {
        return run(masters, () -> line.call(call));
    }

    /** Fails with {@link Absent} once the router's deadline has passed. */
    public <R> CompletableFuture<R> promptly(CompletableFuture<R> call) {
        return call.orTimeout(deadline.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        failure instanceof TimeoutException
                                ? absent("no answer within %d ms".formatted(deadline.toMillis()))
                                : failure));
    }

    private <R> CompletableFuture<R> run(Crew crew, Callable<R> call) {
        return crew.run(() -> {
            try {
                return call.call();
            } catch (Managers.Silence silence) {
                throw absent(String.valueOf(silence.getMessage()));
            }
        });
    }

    private Caller caller(String name) throws IOException {
        Caller caller = callers.get(name);
        if (caller == null) {
            UserGroupInformation user = Managers.actingFor(name);
            caller = new Caller(user, managers.asClient(user, PATIENCE));
            callers.put(name, caller);
        }
        return caller;
    }

    private synchronized Absent absent(String why) {
        return new Absent(name(), why, silentSince == null || Instant.now().isBefore(silentSince.plus(BRIEF_SILENCE)));
    }

    /** Whether its latest survey failed. */
    public synchronized boolean isSilent() {
        return silentSince != null;
    }

    /** The largest container that it allows. YARN tells that only with a new id, so the answer is kept for a while. */
    public synchronized CompletableFuture<ResourceProto> offer() {
        if (Instant.now().isAfter(offerExpires) || offer.isCompletedExceptionally()) {
            offerExpires = Instant.now().plus(OFFER_LIFE);
            offer = run(
                    clients,
                    () -> own.call(manager -> {
                        largestContainer = manager.getNewApplication(
                                        null, GetNewApplicationRequestProto.getDefaultInstance())
                                .getMaximumCapability();
                        return largestContainer;
                    }));
        }
        return offer.copy();
    }

    public synchronized Candidate candidate(Wish wish) {
        Survey seen = survey;
        ResourceProto largest = largestContainer;
        boolean fits = !largest.hasMemory()
                || wish.master().fitsIn(Resources.ofMibAndCores(largest.getMemory(), largest.getVirtualCores()));
        return new Candidate(
                name(),
                cluster.dataCentre(),
                cluster.draining(),
                seen.hasQueue(wish.queue()),
                fits && seen.hasLabel(wish.label()),
                seen.room(wish.queue(), wish.label()).after(sent));
    }

    /** Counts an application that is on its way there, until a survey has seen it. */
    public synchronized void expect(Resources master) {
        sent = sent.plus(master);
    }

    /** Starts a survey, unless one is under way. It never fails. */
    synchronized CompletableFuture<?> resurvey() {
        if (surveying.isDone()) {
            Resources counted = sent;
            surveying = surveyor.run(() -> new Survey(own.call(manager -> manager.getQueueInfo(null, Survey.ALL_QUEUES))
                            .getQueueInfo()))
                    .handle((seen, failure) -> surveyed(seen, failure, counted));
        }
        return surveying;
    }

    private synchronized Member surveyed(@Nullable Survey seen, @Nullable Throwable failure, Resources counted) {
        if (seen != null) {
            if (silentSince != null) {
                LOG.info("Cluster {} answers again", name());
            }
            survey = seen;
            sent = sent.less(counted);
            silentSince = null;
        } else if (silentSince == null) {
            LOG.warn("Cluster {} does not answer: {}", name(), failure == null ? "" : failure.getMessage());
            silentSince = Instant.now();
        }
        return this;
    }
}
