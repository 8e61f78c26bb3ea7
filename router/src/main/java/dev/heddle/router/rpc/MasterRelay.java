package dev.heddle.router.rpc;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.router.homes.Routing;
import dev.heddle.router.members.Absent;
import dev.heddle.router.members.Answers;
import dev.heddle.router.members.Member;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Managers;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.token.MasterPasswordProtocol;
import dev.heddle.yarn.token.MasterTokens;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.ipc.RpcNoSuchProtocolException;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.ApplicationMasterProtocol.ApplicationMasterProtocolService;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FinishApplicationMasterRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FinishApplicationMasterResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.RegisterApplicationMasterRequestProto;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/**
 * Serves masters that dial the router, because its address is in their submitter's files. It learns a token's password from the
 * application's home, checks the master with it, and then calls the home with the master's own token. So the home goes on checking
 * every call, and the router stores nothing.
 */
public final class MasterRelay extends SecretManager<AMRMTokenIdentifier> {
    /** Each has a connection to its home, with two threads. */
    private static final int MAX_MASTERS = 5_000;

    /** As long as YARN waits for a master that is silent. */
    private static final Duration IDLE = Duration.ofMinutes(10);

    /** The way to a master's home, with its newest token. */
    private record Session(
            Member home, TokenProto token, Managers.Line<ApplicationMasterProtocolPB> line, Instant used) {
        static Session to(Member home, AttemptKey attempt, TokenProto token) {
            return new Session(home, token, home.managers().asMaster(attempt, token, Member.PATIENCE), Instant.now());
        }
    }

    private final Routing routing;
    private final Duration deadline;

    /** By the token with which a master connected. The lock guards it. */
    private final LRUMap<ByteString, Session> sessions = new LRUMap<>(MAX_MASTERS + 1, 16);

    public MasterRelay(Routing routing, Duration deadline) {
        this.routing = routing;
        this.deadline = deadline;
    }

    public Port.Protocol protocol() {
        return new Port.Protocol(
                ApplicationMasterProtocolPB.class,
                "security.applicationmaster.protocol.acl",
                new Endpoint(ApplicationMasterProtocolService.newReflectiveBlockingService(null), Endpoint.Guard.OPEN)
                        .later(
                                RegisterApplicationMasterRequestProto.class,
                                request -> forward(presented(), home -> home.registerApplicationMaster(null, request)))
                        .later(AllocateRequestProto.class, this::allocate)
                        .later(FinishApplicationMasterRequestProto.class, this::finish));
    }

    private static AMRMTokenIdentifier presented() throws YarnException {
        return MasterTokens.presentedBy(Endpoint.caller());
    }

    /** When the home's key rolls, the master's connection here stays open with the old token, and the router's must go on with the new. */
    private CompletableFuture<AllocateResponseProto> allocate(AllocateRequestProto request) throws YarnException {
        AMRMTokenIdentifier token = presented();
        return forward(token, home -> home.allocate(null, request)).thenApply(reply -> {
            if (reply.hasAmRmToken()) {
                replace(token, reply.getAmRmToken());
            }
            return reply;
        });
    }

    private CompletableFuture<FinishApplicationMasterResponseProto> finish(FinishApplicationMasterRequestProto request)
            throws YarnException {
        AMRMTokenIdentifier token = presented();
        return forward(token, home -> home.finishApplicationMaster(null, request))
                .thenApply(reply -> {
                    if (reply.getIsUnregistered()) {
                        forget(token);
                    }
                    return reply;
                });
    }

    private <A> CompletableFuture<A> forward(
            AMRMTokenIdentifier token, Managers.Call<ApplicationMasterProtocolPB, A> call) {
        return Retries.always(routing.homeOf(MasterTokens.attemptOf(token).application())
                .thenCompose(place -> session(token, place.member())
                        .map(CompletableFuture::completedFuture)
                        .orElseGet(() -> fetch(token, place).thenApply(whole -> begin(token, place.member(), whole)))
                        .thenCompose(session -> session.home().call(session.line(), call))));
    }

    private synchronized Optional<Session> session(AMRMTokenIdentifier token, Member home) {
        Optional<Session> session = Optional.ofNullable(sessions.get(keyOf(token)))
                .map(known -> known.home().equals(home)
                        ? new Session(home, known.token(), known.line(), Instant.now())
                        : Session.to(home, MasterTokens.attemptOf(token), known.token()));
        session.ifPresent(fresh -> sessions.put(keyOf(token), fresh));
        return session;
    }

    private synchronized Session begin(AMRMTokenIdentifier token, Member home, TokenProto whole) {
        while (!sessions.isEmpty()
                && requireNonNull(sessions.get(sessions.firstKey(), false))
                        .used()
                        .plus(IDLE)
                        .isBefore(Instant.now())) {
            sessions.remove(sessions.firstKey());
        }
        if (sessions.size() >= MAX_MASTERS) {
            throw new RejectedExecutionException(
                    "This router serves %d masters, which is the limit. Add a router.".formatted(MAX_MASTERS));
        }
        Session session = Session.to(home, MasterTokens.attemptOf(token), whole);
        sessions.put(keyOf(token), session);
        return session;
    }

    private synchronized void replace(AMRMTokenIdentifier token, TokenProto newer) {
        sessions.computeIfPresent(
                keyOf(token), (key, session) -> Session.to(session.home(), MasterTokens.attemptOf(token), newer));
    }

    private synchronized void forget(AMRMTokenIdentifier token) {
        sessions.remove(keyOf(token));
    }

    private static ByteString keyOf(AMRMTokenIdentifier token) {
        return ByteString.copyFrom(token.getBytes());
    }

    private static CompletableFuture<TokenProto> fetch(AMRMTokenIdentifier token, Routing.Place place) {
        AttemptKey attempt = MasterTokens.attemptOf(token);
        BytesValue request = BytesValue.of(
                ByteString.copyFromUtf8(attempt.application() + " " + attempt.number() + " " + token.getKeyId()));
        return place.member()
                .call(MasterPasswordProtocol.class, place.home().user(), home -> home.password(null, request))
                .thenApply(password -> TokenProto.newBuilder()
                        .setIdentifier(keyOf(token))
                        .setPassword(password.getValue())
                        .setKind(AMRMTokenIdentifier.KIND_NAME.toString())
                        .setService("")
                        .build());
    }

    /** This waits on one of the threads that read all connections, so a member that is known to be silent is not asked. */
    @Override
    public byte[] retriableRetrievePassword(AMRMTokenIdentifier token) throws IOException {
        try {
            return Retries.always(routing.homeOf(MasterTokens.attemptOf(token).application())
                            .thenCompose(place -> place.member().isSilent()
                                    ? CompletableFuture.failedFuture(new Absent(
                                            "Cluster %s does not answer."
                                                    .formatted(place.member().name()),
                                            true))
                                    : fetch(token, place)))
                    .orTimeout(deadline.toMillis(), TimeUnit.MILLISECONDS)
                    .join()
                    .getPassword()
                    .toByteArray();
        } catch (CompletionException e) {
            Throwable failure = Refusals.unwrap(e);
            String said = Answers.firstLineOf(failure);
            if (failure instanceof RetriableException
                    || failure instanceof TimeoutException
                    || failure instanceof RejectedExecutionException) {
                throw new RetriableException("The master's token cannot be checked yet. "
                        + (failure instanceof TimeoutException ? "Its cluster is slow." : said));
            }
            throw new InvalidToken(
                    failure instanceof RpcNoSuchProtocolException
                            ? "The application's cluster is stock YARN, whose masters the router cannot check. Turn on AMRMProxy there, or submit with that cluster's yarn.resourcemanager.scheduler.address."
                            : said);
        }
    }

    @Override
    public byte[] retrievePassword(AMRMTokenIdentifier token) {
        throw new UnsupportedOperationException("Hadoop's server calls retriableRetrievePassword");
    }

    @Override
    protected byte[] createPassword(AMRMTokenIdentifier token) {
        throw new UnsupportedOperationException("only a manager makes masters' tokens");
    }

    @Override
    public AMRMTokenIdentifier createIdentifier() {
        return new AMRMTokenIdentifier();
    }
}
