package dev.heddle.manager.tokens;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.manager.writer.Threads;
import dev.heddle.store.Change;
import dev.heddle.yarn.token.ClientSecret;
import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/** What the manager keeps for one application under Kerberos. Any thread may call it. */
final class Job {
    private static final String HDFS_KIND = "HDFS_DELEGATION_TOKEN";

    /** However soon fresh tokens seem to end, the file system is not asked more often than this. */
    private static final Duration AFTER_FETCH = Duration.ofSeconds(2);

    final ApplicationKey id;
    final String user;
    final ClientSecret clientSecret;
    final List<Leases.Lease> submitted;

    /** On the steady clock: when it last ran, or an agent last asked that its tokens be kept. */
    volatile long neededMillis = Threads.steadyMillis();

    /** Whether other clusters' nodes may have logs of its, of whose upload this manager hears nothing. */
    volatile boolean borrows;

    private final Map<String, String> settings;
    private final boolean cancelsAtEnd;
    private ByteString freshBytes = ByteString.EMPTY;
    private List<Leases.Lease> fresh = List.of();
    private boolean hasFetched;
    private long nextFetchMillis;
    private int failures;
    private boolean released;

    Job(
            ApplicationKey id,
            String user,
            ClientSecret clientSecret,
            List<Leases.Lease> submitted,
            Map<String, String> settings,
            boolean cancelsAtEnd) {
        this.id = id;
        this.user = user;
        this.clientSecret = clientSecret;
        this.submitted = submitted;
        this.settings = settings;
        // The application that had asked to keep a shared token may be gone when the next manager reads this.
        this.cancelsAtEnd = cancelsAtEnd && submitted.stream().allMatch(lease -> lease.cancelsAtEnd);
    }

    /** True once for each fetch that is due, which must end in {@link #replace} or {@link #fetchFailed}. */
    synchronized boolean beginsFetch(Duration margin) {
        long dueMillis = (hasFetched ? fresh : submitted)
                .stream()
                        .filter(lease -> lease.kept.isOfKind(HDFS_KIND))
                        .mapToLong(lease -> lease.replaceMillis(margin))
                        .min()
                        .orElse(hasFetched ? Long.MAX_VALUE : 0);
        if (released || System.currentTimeMillis() < dueMillis || Threads.steadyMillis() < nextFetchMillis) {
            return false;
        }
        nextFetchMillis = Long.MAX_VALUE;
        return true;
    }

    /** Returns how many have failed in a row. */
    synchronized int fetchFailed(TokenConfig config) {
        nextFetchMillis = Threads.steadyMillis() + config.pauseAfter(++failures).toMillis();
        return failures;
    }

    /** The tokens that these replace are left to expire, since agents may be using them. */
    synchronized void replace(Credentials credentials, Leases leases) {
        List<Leases.Lease> held = KeptToken.among(credentials, user, Map.of()).stream()
                .map(kept -> leases.hold(kept, true))
                .toList();
        held.forEach(leases::resume);
        (released ? held : fresh).forEach(lease -> {
            var unused = leases.release(lease, released);
        });
        fresh = held;
        freshBytes = encode(credentials);
        hasFetched = true;
        failures = 0;
        nextFetchMillis = Threads.steadyMillis() + AFTER_FETCH.toMillis();
    }

    /**
     * Completes when its tokens have been cancelled, as far as they are to be.
     *
     * @param ran false for a submission that was refused, whose tokens are still its user's to try again with
     */
    synchronized CompletableFuture<Void> release(Leases leases, boolean ran) {
        released = true;
        return CompletableFuture.allOf(Stream.concat(
                        submitted.stream().map(lease -> leases.release(lease, ran)),
                        fresh.stream().map(lease -> leases.release(lease, true)))
                .toArray(CompletableFuture<?>[]::new));
    }

    synchronized Change.JobTokens stored() {
        Credentials own = new Credentials();
        submitted.forEach(lease -> own.addToken(new Text(String.valueOf(own.numberOfTokens())), lease.kept.token()));
        return new Change.JobTokens(
                id,
                user,
                clientSecret.secret().asReadOnlyByteBuffer(),
                encode(own).asReadOnlyByteBuffer(),
                freshBytes.asReadOnlyByteBuffer(),
                settings,
                cancelsAtEnd);
    }

    static Credentials decode(ByteString bytes) {
        try {
            return Secrets.read(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException("these have been read before", e);
        }
    }

    private static ByteString encode(Credentials credentials) {
        try {
            return credentials.numberOfTokens() == 0 ? ByteString.EMPTY : Secrets.onWire(credentials);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
