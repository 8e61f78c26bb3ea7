package dev.heddle.manager.tokens;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Core;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Threads;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.Change;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.token.ClientSecret;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.collections4.Bag;
import org.apache.commons.collections4.bag.HashBag;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applications' tokens under Kerberos, from their submission until their logs are uploaded. Without Kerberos it holds
 * nothing, as in stock. Any thread may call it, and none waits here for another service.
 */
public final class JobTokens implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JobTokens.class);
    private static final int MAX_TOKENS = 1_000;

    /** Of one user's submissions that wait for issuers, in units of {@link #UNIT_BYTES} or part of one. */
    private static final int MAX_WAITING_UNITS = 1_024;

    private static final int UNIT_BYTES = 64 << 10;

    /** After a takeover, nodes that have logs to upload may not have registered yet. */
    private static final Duration REGISTERING = Duration.ofMinutes(1);

    private final TokenConfig config;
    private final Optional<String> algorithm;
    private final Writer writer;
    private final Published published;
    private final CallQueue calls;
    private final Issuers issuers;
    private final Leases leases;
    private final FreshTokens fresh = new FreshTokens();

    /** Exactly those that are stored. Only the writer changes it. */
    private final Map<ApplicationKey, Job> stored = new ConcurrentHashMap<>();

    /** Those whose submission has been acknowledged, each with the steady time before which uploads' reports prove nothing. */
    private final Map<Job, Long> accepted = new ConcurrentHashMap<>();

    private final Bag<String> waitingUnits = new HashBag<>();

    /**
     * Has no thread until it has work.
     *
     * @param algorithm signs clients' tokens for masters; absent without Kerberos
     */
    public JobTokens(
            TokenConfig config,
            Optional<String> algorithm,
            Configuration hadoop,
            Writer writer,
            Published published,
            DelegationTokens own) {
        this.config = config;
        this.algorithm = algorithm;
        this.writer = writer;
        this.published = published;
        this.calls = new CallQueue(config);
        this.issuers = new Issuers(config, hadoop, calls, own);
        this.leases = new Leases(config, issuers);
    }

    /** Takes up what an earlier manager held, before any call and any review. A failed renewal fails none of them. */
    public void recover(List<Change.JobTokens> records) {
        if (algorithm.isEmpty()) {
            records.forEach(record -> onWriter(core -> core.store(new Change.ReleaseJobTokens(record.application()))));
            return;
        }
        long registeredMillis = Threads.steadyMillis() + REGISTERING.toMillis();
        for (Change.JobTokens record : records.stream()
                .sorted(Comparator.comparing(Change.JobTokens::application))
                .toList()) {
            List<Leases.Lease> held =
                    KeptToken.among(Job.decode(bytes(record.submitted())), record.user(), record.settings()).stream()
                            .map(kept -> leases.hold(kept, record.cancelAtEnd()))
                            .toList();
            held.forEach(leases::resume);
            Job job = new Job(
                    record.application(),
                    record.user(),
                    new ClientSecret(algorithm.get(), bytes(record.clientSecret())),
                    held,
                    record.settings(),
                    record.cancelAtEnd());
            if (record.fresh().hasRemaining()) {
                job.replace(Job.decode(bytes(record.fresh())), leases);
            }
            stored.put(job.id, job);
            fresh.put(job.id, bytes(record.fresh()));
            accepted.put(job, registeredMillis);
        }
    }

    /**
     * Renews a submission's tokens, and then lets it go on.
     *
     * @param submit must run the step that it is given on the writer, in the batch that takes a new application in
     */
    public <T> CompletableFuture<T> admit(
            String user,
            ApplicationSubmissionContextProto context,
            Function<Consumer<Core>, CompletableFuture<T>> submit) {
        ApplicationKey id = Ids.application(context.getApplicationId());
        if (algorithm.isEmpty() || published.hasLaunch(id)) {
            return submit.apply(core -> {});
        }
        Map<String, String> settings =
                IssuerSettings.read(context.getAmContainerSpec().getTokensConf(), config.maxSettingsBytes());
        Credentials credentials = Job.decode(context.getAmContainerSpec().getTokens());
        Limits.atMost(MAX_TOKENS, credentials.numberOfTokens(), "tokens in a submission");
        List<KeptToken> tokens = KeptToken.among(credentials, user, settings);
        int units = tokens.isEmpty() && !config.fetchesFresh() ? 0 : 1 + context.getSerializedSize() / UNIT_BYTES;
        beginWaiting(user, units);
        boolean cancels = context.getCancelTokensWhenComplete() || config.alwaysCancels();
        Job job = new Job(
                id,
                user,
                ClientSecret.generate(algorithm.get()),
                tokens.stream().map(kept -> leases.hold(kept, cancels)).toList(),
                settings,
                cancels);
        return prepare(job)
                .whenComplete((prepared, failure) -> endWaiting(user, units))
                .thenCompose(prepared -> {
                    Change.JobTokens record = job.stored();
                    return submit.apply(core -> {
                        stored.put(id, job);
                        store(core, record);
                    });
                })
                .whenComplete((reply, failure) -> {
                    if (failure == null && job.equals(stored.get(id))) {
                        accepted.put(job, 0L);
                    } else {
                        var unused = job.release(leases, false);
                        if (job.equals(stored.get(id))) {
                            forget(job);
                        }
                    }
                });
    }

    /** One call at a time, so that a submission takes one place among those that wait, however many tokens it has. */
    private CompletableFuture<Void> prepare(Job job) {
        long deadline = Threads.steadyMillis() + config.patience().toMillis();
        CompletableFuture<Void> verified = completedFuture(null);
        for (Leases.Lease lease : job.submitted) {
            verified = verified.thenCompose(earlier -> leases.verify(lease, deadline));
        }
        return verified.thenCompose(all -> !config.fetchesFresh() || !job.beginsFetch(config.freshMargin())
                ? completedFuture(null)
                : issuers.fetch(job.user, OptionalLong.of(deadline)).handle((credentials, failure) -> {
                    if (failure != null) {
                        throw Refusals.unwrap(failure) instanceof RejectedExecutionException later
                                ? later
                                : new RefusedException(RefusedException.Code.CONFLICT, cannotFetch(job, failure));
                    }
                    job.replace(credentials, leases);
                    return null;
                }));
    }

    private synchronized void beginWaiting(String user, int units) {
        if (units > 0 && waitingUnits.getCount(user) + units > MAX_WAITING_UNITS) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "Too many submissions of %s wait for their tokens to be renewed: the limit is %d, or %d MiB. Check that the tokens' issuers are up, and try again."
                            .formatted(Problem.quote(user), MAX_WAITING_UNITS, (MAX_WAITING_UNITS * UNIT_BYTES) >> 20));
        }
        waitingUnits.add(user, units);
    }

    private synchronized void endWaiting(String user, int units) {
        waitingUnits.remove(user, units);
    }

    /** Absent without Kerberos. */
    public Optional<ClientSecret> clientSecret(ApplicationKey id) {
        return Optional.ofNullable(stored.get(id)).map(job -> job.clientSecret);
    }

    public FreshTokens fresh() {
        return fresh;
    }

    /** An agent has logs of the application that it has yet to upload. */
    public void keepAlive(ApplicationKey id) {
        Job job = stored.get(id);
        if (job != null) {
            job.neededMillis = Threads.steadyMillis();
        }
    }

    /** Its tokens then outlast it by all of the time that an upload may take. */
    public void noteBorrowing(ApplicationKey id) {
        Job job = stored.get(id);
        if (job != null) {
            job.borrows = true;
        }
    }

    /** A chore: lets go of the tokens that are no longer needed, and replaces those that are running out. */
    public void review() {
        long now = Threads.steadyMillis();
        accepted.forEach((job, trustedMillis) -> {
            if (!isNeeded(job, now >= trustedMillis, now)) {
                accepted.remove(job);
                var unused = job.release(leases, true).thenRun(() -> forget(job));
            } else if (config.fetchesFresh() && job.beginsFetch(config.freshMargin())) {
                fetch(job);
            }
        });
    }

    /** A master still uses its tokens after it has unregistered, so it is the attempt's end that counts. */
    private boolean isNeeded(Job job, boolean trustsReports, long now) {
        Optional<ApplicationStatus> status = published.application(job.id);
        if (status.filter(known -> !known.state().ended()
                        || known.attempts().stream()
                                .anyMatch(attempt -> !attempt.state().ended()))
                .isPresent()) {
            job.neededMillis = now;
            return true;
        }
        boolean uploaded = trustsReports
                && !job.borrows
                && status.flatMap(published.uploads()::of)
                        .filter(upload -> upload.status().equals("SUCCEEDED")
                                || upload.status().equals("FAILED"))
                        .isPresent();
        return !uploaded
                && config.uploadPatience()
                        .filter(patience -> now - job.neededMillis < patience.toMillis())
                        .isPresent();
    }

    private void fetch(Job job) {
        var unused = issuers.fetch(job.user, OptionalLong.empty())
                .thenAccept(credentials -> {
                    job.replace(credentials, leases);
                    Change.JobTokens record = job.stored();
                    onWriter(core -> {
                        if (job.equals(stored.get(job.id))) {
                            store(core, record);
                        }
                    });
                })
                .whenComplete((replaced, failure) -> {
                    if (failure != null && job.fetchFailed(config) == 1) {
                        LOG.warn("{}: {}", job.id, cannotFetch(job, failure));
                    }
                });
    }

    private String cannotFetch(Job job, Throwable failure) {
        return "Cannot fetch tokens for %s from %s: %s. Check that it is up, and that its hadoop.proxyuser keys allow the manager."
                .formatted(Problem.quote(job.user), issuers.defaultFileSystem(), issuers.explain(failure, List.of()));
    }

    private void store(Core core, Change.JobTokens record) {
        core.store(record);
        fresh.put(record.application(), bytes(record.fresh()));
    }

    private void forget(Job job) {
        onWriter(core -> {
            if (stored.remove(job.id, job)) {
                fresh.remove(job.id);
                core.store(new Change.ReleaseJobTokens(job.id));
            }
        });
    }

    private void onWriter(Consumer<Core> step) {
        var unused = writer.submit(Lane.OWN, core -> {
            step.accept(core);
            return step;
        });
    }

    private static ByteString bytes(ByteBuffer stored) {
        return ByteString.copyFrom(stored.duplicate());
    }

    @Override
    public void close() {
        leases.close();
        calls.close();
    }
}
