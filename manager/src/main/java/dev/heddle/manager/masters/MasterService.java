package dev.heddle.manager.masters;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.tokens.JobTokens;
import dev.heddle.manager.writer.Core;
import dev.heddle.manager.writer.Journal;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.loan.Papers;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Port;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.token.AgentTokens;
import dev.heddle.yarn.token.MasterTokens;
import dev.heddle.yarn.wire.Asks;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import dev.heddle.yarn.wire.NodeReports;
import dev.heddle.yarn.wire.Placement;
import dev.heddle.yarn.wire.Resizes;
import dev.heddle.yarn.wire.Sizes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB;
import org.apache.hadoop.yarn.client.AMRMClientUtils;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.ApplicationMasterProtocol.ApplicationMasterProtocolService;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FinishApplicationMasterRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FinishApplicationMasterResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.NMTokenProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.RegisterApplicationMasterRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.RegisterApplicationMasterResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateContainerErrorProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateContainerRequestProto;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/** The protocol that masters speak. The attempt comes from the caller's token, never from the request. */
public final class MasterService {

    private final Writer writer;
    private final Journal journal;
    private final Published published;
    private final MasterSessions sessions;
    private final MasterTokens masterTokens;
    private final AgentTokens agentTokens;
    private final JobTokens jobTokens;
    private final SizeUpdates updates;
    private final Sizes sizes;

    public MasterService(
            Writer writer,
            Journal journal,
            Published published,
            MasterSessions sessions,
            MasterTokens masterTokens,
            AgentTokens agentTokens,
            JobTokens jobTokens,
            SizeUpdates updates,
            Sizes sizes) {
        this.updates = updates;
        this.writer = writer;
        this.journal = journal;
        this.published = published;
        this.sessions = sessions;
        this.masterTokens = masterTokens;
        this.agentTokens = agentTokens;
        this.jobTokens = jobTokens;
        this.sizes = sizes;
    }

    public Port.Protocol protocol(Endpoint.Guard guard) {
        return new Port.Protocol(
                ApplicationMasterProtocolPB.class,
                "security.applicationmaster.protocol.acl",
                new Endpoint(ApplicationMasterProtocolService.newReflectiveBlockingService(null), guard)
                        .later(RegisterApplicationMasterRequestProto.class, this::register)
                        .later(AllocateRequestProto.class, this::allocate)
                        .later(FinishApplicationMasterRequestProto.class, this::finish));
    }

    private CompletableFuture<RegisterApplicationMasterResponseProto> register(
            RegisterApplicationMasterRequestProto request) throws YarnException {
        AttemptKey attempt = MasterTokens.attemptOf(MasterTokens.presentedBy(Endpoint.caller()));
        MasterSession session =
                sessions.of(attempt).orElseThrow(() -> new InvalidApplicationMasterRequestException(ended(attempt)));
        Map<Set<String>, Placement> standing = Placement.standing(request.getPlacementConstraintsList());
        MasterAddress address = new MasterAddress(
                Limits.whole(request.getHost(), Limits.NAME_CHARS, "master's host"),
                request.getRpcPort(),
                url(request.getTrackingUrl()));
        return writer.submit(
                        Lane.MASTERS,
                        core -> core.ask(new Command.RegisterMaster(attempt, address), Effect.Registered.class))
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(inStockTerms(failure, attempt)))
                .thenApply(registered -> {
                    session.register(standing);
                    return welcome(registered, session);
                });
    }

    private RegisterApplicationMasterResponseProto welcome(Effect.Registered registered, MasterSession session) {
        AttemptKey attempt = registered.attempt();
        RegisterApplicationMasterResponseProto.Builder reply = RegisterApplicationMasterResponseProto.newBuilder()
                .setQueue(registered.queue())
                .setMaximumCapability(sizes.onWire(registered.largestContainer()))
                .addAllApplicationACLs(published
                        .launch(attempt.application())
                        .getAmContainerSpec()
                        .getApplicationACLsList())
                .addAllResourceTypes(sizes.typesOnWire())
                .addAllNmTokensFromPreviousAttempts(nodeTokens(attempt, session, registered.survivors()))
                .addSchedulerResourceTypes(SchedulerResourceTypes.MEMORY);
        jobTokens
                .clientSecret(attempt.application())
                .ifPresent(secret -> reply.setClientToAmTokenMasterKey(secret.keyOf(attempt)));
        registered
                .survivors()
                .forEach(container -> reply.addContainersFromPreviousAttempts(Containers.onWire(container, sizes)));
        registered.borrowed().stream()
                .map(Papers::of)
                .forEach(papers -> reply.addContainersFromPreviousAttempts(
                                papers.container().toBuilder().clearContainerToken())
                        .addNmTokensFromPreviousAttempts(papers.nodeToken()));
        return registered.memoryOnly()
                ? reply.build()
                : reply.addSchedulerResourceTypes(SchedulerResourceTypes.CPU).build();
    }

    private CompletableFuture<AllocateResponseProto> allocate(AllocateRequestProto request) throws YarnException {
        AMRMTokenIdentifier token = MasterTokens.presentedBy(Endpoint.caller());
        AttemptKey attempt = MasterTokens.attemptOf(token);
        MasterSession session =
                sessions.of(attempt).orElseThrow(() -> new ApplicationAttemptNotFoundException(ended(attempt)));
        return session.allocate(request.getResponseId(), () -> {
            Command allocate = Asks.allocate(attempt, request, session.standing(), sizes);
            Limits.atMost(Asks.MAX_ITEMS, request.getUpdateRequestsCount(), "container updates in one call");
            List<UpdateContainerErrorProto> errors = new ArrayList<>(0);
            return writer.submit(
                            Lane.MASTERS,
                            core -> {
                                List<Effect> effects = core.apply(allocate);
                                request.getUpdateRequestsList()
                                        .forEach(update ->
                                                resize(core, attempt, update).ifPresent(errors::add));
                                return effects;
                            },
                            (core, effects) -> core.ask(new Command.Collect(attempt), Effect.Delivery.class))
                    .thenApply(delivery -> {
                        AllocateResponseProto.Builder reply =
                                reply(delivery, session).addAllUpdateErrors(errors);
                        return masterTokens.isStale(token) ? reply.setAmRmToken(masterTokens.issue(attempt)) : reply;
                    });
        });
    }

    /** Each update succeeds or fails alone. */
    private Optional<UpdateContainerErrorProto> resize(
            Core core, AttemptKey attempt, UpdateContainerRequestProto update) {
        try {
            core.apply(Resizes.read(attempt, update, sizes));
            return Optional.empty();
        } catch (RefusedException refusal) {
            int version = core.cluster()
                    .container(Ids.container(update.getContainerId()))
                    .map(container -> container.info().version())
                    .orElse(-1);
            return Optional.of(Resizes.error(update, refusal, version));
        }
    }

    private AllocateResponseProto.Builder reply(Effect.Delivery delivery, MasterSession session) {
        AttemptKey attempt = delivery.attempt();
        AllocateResponseProto.Builder reply = AllocateResponseProto.newBuilder()
                .setLimit(sizes.onWire(delivery.headroom()))
                .setNumClusterNodes(delivery.nodes())
                .setApplicationPriority(Containers.priority(delivery.priority()));
        if (!delivery.granted().isEmpty()) {
            String user = userOf(attempt);
            ApplicationSubmissionContextProto launch = published.launch(attempt.application());
            long now = System.currentTimeMillis();
            reply.addAllNmTokens(nodeTokens(attempt, session, delivery.granted()));
            delivery.granted()
                    .forEach(container ->
                            reply.addAllocatedContainers(agentTokens.grant(container, user, launch, sizes, now)));
        }
        if (!delivery.survivors().isEmpty()) {
            reply.addAllNmTokens(nodeTokens(attempt, session, delivery.survivors()));
            delivery.survivors()
                    .forEach(container -> reply.addContainersFromPreviousAttempts(Containers.onWire(container, sizes)));
        }
        if (!delivery.borrowed().isEmpty()) {
            passOn(delivery.borrowed(), reply);
        }
        for (Effect.Resized resized : delivery.resized()) {
            reply.addAllNmTokens(nodeTokens(attempt, session, List.of(resized.container())));
            reply.addUpdatedContainers(Resizes.done(updates.signed(resized.container()), resized.larger()));
        }
        delivery.ended().forEach(exit -> reply.addCompletedContainerStatuses(Containers.onWire(exit)));
        delivery.changedNodes().forEach(node -> reply.addUpdatedNodes(NodeReports.change(node, sizes)));
        return delivery.toBePreempted().isEmpty()
                ? reply
                : reply.setPreempt(Containers.preemption(delivery.toBePreempted(), sizes));
    }

    /** A node's token goes with every reply that names the node: the home cannot tell when the lender's keys change. */
    private static void passOn(List<Lent> borrowed, AllocateResponseProto.Builder reply) {
        Map<NodeKey, NMTokenProto> nodeTokens = new LinkedHashMap<>();
        for (Lent lent : borrowed) {
            Papers papers = Papers.of(lent);
            nodeTokens.put(lent.info().node().id(), papers.nodeToken());
            if (lent.running()) {
                reply.addContainersFromPreviousAttempts(papers.container());
            } else {
                reply.addAllocatedContainers(papers.container());
            }
        }
        reply.addAllNmTokens(nodeTokens.values());
    }

    private List<NMTokenProto> nodeTokens(AttemptKey attempt, MasterSession session, List<ContainerInfo> containers) {
        String user = userOf(attempt);
        List<NMTokenProto> tokens = new ArrayList<>();
        for (NodeKey node :
                session.introduce(containers, agentTokens.nodeKey().current().id())) {
            tokens.add(agentTokens.forNode(attempt, user, node));
        }
        return tokens;
    }

    private String userOf(AttemptKey attempt) {
        return published.require(attempt.application()).user();
    }

    /** The master polls until it hears that it is unregistered, so a store that is failing only delays it. */
    private CompletableFuture<FinishApplicationMasterResponseProto> finish(FinishApplicationMasterRequestProto request)
            throws YarnException {
        AttemptKey attempt = MasterTokens.attemptOf(MasterTokens.presentedBy(Endpoint.caller()));
        Command finish = new Command.FinishMaster(
                attempt,
                Verdict.valueOf(request.getFinalApplicationStatus().name().substring("APP_".length())),
                Limits.abridged(request.getDiagnostics(), Limits.APPLICATION_DIAGNOSTICS_CHARS),
                url(request.getTrackingUrl()));
        return writer.submit(Lane.MASTERS, core -> core.apply(finish))
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(inStockTerms(failure, attempt)))
                .thenCompose(effects -> journal.stored()
                        .handle((stored, failure) -> FinishApplicationMasterResponseProto.newBuilder()
                                .setIsUnregistered(failure == null)
                                .build()));
    }

    private static String url(String given) {
        return Limits.whole(given, Limits.URL_CHARS, "tracking URL");
    }

    /** Outside allocate, an unknown attempt has another class. Federation's clients look for the words. */
    private static Throwable inStockTerms(Throwable failure, AttemptKey attempt) {
        if (!(Refusals.unwrap(failure) instanceof RefusedException refusal)) {
            return failure;
        }
        return switch (refusal.code()) {
            case UNKNOWN_APPLICATION, UNKNOWN_ATTEMPT -> new InvalidApplicationMasterRequestException(ended(attempt));
            case MASTER_ALREADY_REGISTERED ->
                new InvalidApplicationMasterRequestException(
                        AMRMClientUtils.APP_ALREADY_REGISTERED_MESSAGE + attempt.application());
            default -> refusal;
        };
    }

    private static String ended(AttemptKey attempt) {
        return "%s has ended. Its master should exit.".formatted(attempt);
    }
}
