package dev.heddle.manager.access;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.security.Allowance;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.token.MasterTokens;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** The guards that bring each RPC port's calls before the {@link Gatekeeper}, and hold each user to a rate. */
public final class RpcGate {
    /** Well below what the writer lets wait for all users together. */
    private static final int MAX_CALLS_AT_ONCE = 2_000;

    /** Throws if the token with which a connection was made has ended since. */
    public interface TokenCheck {
        void requireCurrent(UserGroupInformation caller) throws InvalidToken;
    }

    private final Gatekeeper gatekeeper;
    private final Allowance clients;
    private final Allowance masters;

    public RpcGate(Gatekeeper gatekeeper, UserLimits limits) {
        this.gatekeeper = gatekeeper;
        this.clients = new Allowance("calls", limits.calls(), MAX_CALLS_AT_ONCE, System::nanoTime);
        this.masters = new Allowance("masters' calls", limits.masterCalls(), Integer.MAX_VALUE, System::nanoTime);
    }

    public Endpoint.Guard clients(TokenCheck tokens) {
        return (request, handler) -> client(tokens, Calls.of(request, Action.READ), request, handler);
    }

    /** For a protocol of Heddle's own on the clients' port, whose one call takes an id. */
    public Endpoint.Guard clients(TokenCheck tokens, Action action) {
        Calls.Row row = new Calls.Row(
                action, request -> ((BytesValue) request).getValue().toStringUtf8());
        return (request, handler) -> client(tokens, row, request, handler);
    }

    public Endpoint.Guard administrators() {
        return (request, handler) -> admit(Identity.ofCall(), Calls.of(request, Action.INSPECT), request, handler);
    }

    /** A heartbeat that is allowed leaves no trace, and is the commonest call of all, so it goes straight through. */
    public Endpoint.Guard nodes(NodePrincipal principal) {
        return (request, handler) -> {
            boolean isNode = principal.admits(Endpoint.caller());
            Calls.Row row = Calls.of(request, Action.REPORT);
            if (isNode && !row.action().isRecorded) {
                return handler.answer(request);
            }
            return admit(
                    Identity.ofCall(),
                    row,
                    request,
                    isNode
                            ? handler
                            : refused -> {
                                throw principal.refusal(Endpoint.caller());
                            });
        };
    }

    /** A master's token is all of its right, and is for its own attempt alone. What is left to check is its owner's rate. */
    public Endpoint.Guard masters(Function<ApplicationKey, Optional<String>> ownerOf) {
        return (request, handler) -> {
            ApplicationKey application = MasterTokens.attemptOf(MasterTokens.presentedBy(Endpoint.caller()))
                    .application();
            String whose = "User " + ownerOf.apply(application).orElse("");
            masters.begin(whose);
            masters.end(whose);
            return handler.answer(request);
        };
    }

    private CompletableFuture<? extends Message> client(
            TokenCheck tokens,
            Calls.Row row,
            Message request,
            Endpoint.Handler<Message, CompletableFuture<? extends Message>> handler)
            throws YarnException, IOException {
        Identity caller = Identity.ofCall();
        String whose = caller.account();
        clients.begin(whose);
        try {
            return admit(caller, row, request, admitted -> {
                        tokens.requireCurrent(Endpoint.caller());
                        return handler.answer(admitted);
                    })
                    .whenComplete((answer, failure) -> clients.end(whose));
        } catch (YarnException | IOException | RuntimeException e) {
            clients.end(whose);
            throw e;
        }
    }

    private CompletableFuture<? extends Message> admit(
            Identity caller,
            Calls.Row row,
            Message request,
            Endpoint.Handler<Message, CompletableFuture<? extends Message>> handler)
            throws YarnException, IOException {
        return gatekeeper.<Message, YarnException>admit(
                caller,
                row.action(),
                () -> row.subject().apply(request),
                () -> handler.answer(request).thenApply(answer -> answer));
    }
}
