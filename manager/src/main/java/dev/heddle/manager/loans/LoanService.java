package dev.heddle.manager.loans;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.loan.LoanRequest.Order;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.manager.access.Action;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.access.Identity;
import dev.heddle.manager.logs.PassDesk;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Core;
import dev.heddle.manager.writer.Journal;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.Change;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.loan.LoanAnswer;
import dev.heddle.yarn.loan.LoanCall;
import dev.heddle.yarn.loan.LoanProtocol;
import dev.heddle.yarn.loan.Papers;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.OneCall;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.token.AgentTokens;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.Sizes;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.security.authorize.ProxyUsers;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;

/** The lender's side of {@link LoanProtocol}. A home may do here only what it could do as a client in its users' names. */
public record LoanService(
        Writer writer,
        Journal journal,
        Published published,
        Gatekeeper gatekeeper,
        AgentTokens tokens,
        PassDesk passes,
        UserLimits limits,
        EpochRange epochs,
        Sizes sizes) {

    public Port.Protocol protocol(Endpoint.Guard guard) {
        return new Port.Protocol(
                LoanProtocol.class,
                "security.applicationclient.protocol.acl",
                new Endpoint(new OneCall("Loan", "borrow"), guard).later(BytesValue.class, this::lend));
    }

    /** Nothing is lent before its stand-in is stored, or the next manager would stop it. */
    private CompletableFuture<BytesValue> lend(BytesValue bytes) throws IOException {
        LoanCall call = read(bytes);
        if (call.request().rollCall()) {
            requireMayList(Identity.ofCall());
        }
        Map<ApplicationKey, Supplier<Caller>> admissions = new HashMap<>();
        Map<ApplicationKey, String> users = new HashMap<>();
        for (Order order : call.request().orders()) {
            admissions.put(
                    order.attempt().application(), admission(call.request().home(), order));
            users.put(order.attempt().application(), order.user());
        }
        journal.requireSound();
        return writer.submit(Lane.MASTERS, core -> lend(core, call, admissions))
                .thenCompose(reply -> journal.stored().handle((stored, failure) -> {
                    if (failure != null) {
                        throw journal.refusal();
                    }
                    return new LoanAnswer(reply, passesFor(call.request(), reply))
                            .encode((container, isNew) -> sign(
                                    container,
                                    requireNonNull(users.get(container.id().application())),
                                    isNew));
                }));
    }

    /** A roll call names other users' applications. */
    private void requireMayList(Identity home) {
        if (gatekeeper.config().hidesApplications() && !gatekeeper.isAdministrator(home)) {
            throw Gatekeeper.denied(
                    "%s may not list other users' applications here, as a home must. Add it to %s in the lender's files."
                            .formatted(Problem.quote(home.user()), Gatekeeper.ADMINISTRATORS));
        }
    }

    /** A stand-in's first order is an audit, and so is one every few seconds, which keeps its pass fresh. */
    private Map<ApplicationKey, String> passesFor(LoanRequest request, LoanReply reply) {
        Set<ApplicationKey> open = open(reply);
        return request.orders().stream()
                .filter(Order::audit)
                .map(order -> order.attempt().application())
                .filter(open::contains)
                .collect(Collectors.toMap(id -> id, id -> passes.issueToHome(id, request.home())));
    }

    private static Set<ApplicationKey> open(LoanReply reply) {
        return reply.statements().stream()
                .filter(statement -> statement.standing() == LoanReply.Standing.OPEN)
                .map(LoanReply.Statement::application)
                .collect(Collectors.toSet());
    }

    private static LoanCall read(BytesValue bytes) {
        try {
            return LoanCall.decode(bytes);
        } catch (IOException e) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT, "This is no call of a borrowing manager's: " + e.getMessage());
        }
    }

    /** Decided here, because looking up groups may block. The answer or the refusal is given on the writer. */
    private Supplier<Caller> admission(String home, Order order) throws IOException {
        try {
            Caller caller = order.opening() == null
                    ? vouchFor(order.user())
                    : gatekeeper
                            .<Caller, RuntimeException>admit(
                                    Identity.ofCall(),
                                    Action.SUBMIT,
                                    () -> "a stand-in for %s of %s in cluster %s"
                                            .formatted(order.attempt().application(), order.user(), home),
                                    () -> completedFuture(vouchFor(order.user())))
                            .join();
            return () -> caller;
        } catch (RefusedException denial) {
            return () -> {
                throw denial;
            };
        }
    }

    /** Without Kerberos a caller could as well claim to be the user. */
    private Caller vouchFor(String user) {
        UserGroupInformation home = Endpoint.caller();
        if (UserGroupInformation.isSecurityEnabled()) {
            try {
                if (home.getAuthenticationMethod() != UserGroupInformation.AuthenticationMethod.KERBEROS) {
                    throw new AuthorizationException("it has no ticket of its own");
                }
                ProxyUsers.authorize(UserGroupInformation.createProxyUser(user, home), Server.getRemoteAddress());
            } catch (AuthorizationException e) {
                throw Gatekeeper.denied(
                        "%s may not borrow for user %s (%s). Allow it under hadoop.proxyuser.%s in the lender's files."
                                .formatted(
                                        Problem.quote(home.getUserName()),
                                        Problem.quote(user),
                                        e.getMessage(),
                                        home.getShortUserName()));
            }
        }
        return gatekeeper.callerWithGroups(user);
    }

    private LoanReply lend(Core core, LoanCall call, Map<ApplicationKey, Supplier<Caller>> admissions) {
        Map<ApplicationKey, ApplicationSubmissionContextProto> opening = new HashMap<>();
        Command lend = new Command.Lend(call.request(), epochs, order -> {
            ApplicationKey id = order.attempt().application();
            Caller caller = requireNonNull(admissions.get(id)).get();
            ApplicationSubmissionContextProto launch = call.launches().get(id);
            if (launch != null && !published.hasLaunch(id)) {
                // At once, or one call could open any number of stand-ins past the user's limits.
                published.footprints().admit(id, order.user(), launch.getSerializedSize(), limits);
                opening.put(id, launch);
            }
            return caller;
        });
        LoanReply reply = core.ask(lend, Effect.AnswerHome.class).reply();
        Set<ApplicationKey> open = open(reply);
        opening.forEach((id, launch) -> {
            if (open.contains(id)) {
                published.put(id, launch);
                core.store(new Change.Launch(id, launch.toByteString().asReadOnlyByteBuffer()));
            } else {
                published.footprints().remove(id);
            }
        });
        return reply;
    }

    private ByteString sign(ContainerInfo container, String user, boolean isNew) {
        return new Papers(
                        isNew
                                ? tokens.grant(
                                        container,
                                        user,
                                        published.launch(container.id().application()),
                                        sizes,
                                        System.currentTimeMillis())
                                : Containers.onWire(container, sizes).build(),
                        tokens.forNode(
                                container.id().attempt(), user, container.node().id()))
                .encode();
    }
}
