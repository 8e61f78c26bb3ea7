package dev.heddle.manager.clients;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.model.Submission;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.access.Identity;
import dev.heddle.manager.history.Lookup;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.origin.Origins;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.tokens.JobTokens;
import dev.heddle.manager.usage.Sizer;
import dev.heddle.manager.writer.Core;
import dev.heddle.manager.writer.Journal;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.Change;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.wire.ApplicationReports;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import dev.heddle.yarn.wire.Sizes;
import dev.heddle.yarn.wire.Submissions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationUpdateTimeoutMapProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FailApplicationAttemptRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FailApplicationAttemptResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNewApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNewApplicationResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.KillApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.KillApplicationResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.MoveApplicationAcrossQueuesRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.MoveApplicationAcrossQueuesResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SignalContainerRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SignalContainerResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SubmitApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SubmitApplicationResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationPriorityRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationPriorityResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationTimeoutsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.UpdateApplicationTimeoutsResponseProto;

/** The client calls that make or change an application. A change is acknowledged once it is stored. */
public final class ApplicationChanges {
    private final Lookup lookup;
    private final Writer writer;
    private final Journal journal;
    private final Published published;
    private final Gatekeeper gatekeeper;
    private final NodeSessions nodes;
    private final Sizer sizer;
    private final JobTokens tokens;
    private final Submissions.TagRules tagRules;
    private final UserLimits limits;
    private final Sizes sizes;
    private final long clusterTimestamp;
    private final AtomicInteger lastNumber = new AtomicInteger();

    public ApplicationChanges(
            Lookup lookup,
            Journal journal,
            Gatekeeper gatekeeper,
            NodeSessions nodes,
            Sizer sizer,
            JobTokens tokens,
            Submissions.TagRules tagRules,
            UserLimits limits,
            Sizes sizes,
            long clusterTimestamp) {
        this.lookup = lookup;
        this.writer = lookup.writer();
        this.journal = journal;
        this.published = lookup.published();
        this.gatekeeper = gatekeeper;
        this.nodes = nodes;
        this.sizer = sizer;
        this.tokens = tokens;
        this.tagRules = tagRules;
        this.limits = limits;
        this.sizes = sizes;
        this.clusterTimestamp = clusterTimestamp;
    }

    void addTo(Endpoint endpoint) {
        endpoint.now(GetNewApplicationRequestProto.class, request -> newApplication())
                .later(
                        SubmitApplicationRequestProto.class,
                        request -> submit(
                                Identity.ofCall(),
                                Gatekeeper.user(),
                                request.getApplicationSubmissionContext(),
                                Origins.Call.current()))
                .later(KillApplicationRequestProto.class, this::kill)
                .later(FailApplicationAttemptRequestProto.class, this::failAttempt)
                .later(MoveApplicationAcrossQueuesRequestProto.class, this::move)
                .later(UpdateApplicationPriorityRequestProto.class, this::setPriority)
                .later(UpdateApplicationTimeoutsRequestProto.class, this::setDeadline)
                .later(SignalContainerRequestProto.class, this::signal);
    }

    public ApplicationKey newId() {
        return new ApplicationKey(clusterTimestamp, lastNumber.incrementAndGet());
    }

    private GetNewApplicationResponseProto newApplication() {
        return GetNewApplicationResponseProto.newBuilder()
                .setApplicationId(Ids.onWire(newId()))
                .setMaximumCapability(sizes.onWire(published.largestContainer()))
                .build();
    }

    /** History is asked only about an id that is not fresh, and about a parent that memory has forgotten. */
    public CompletableFuture<SubmitApplicationResponseProto> submit(
            Identity submitter, String user, ApplicationSubmissionContextProto context, Origins.Call call) {
        Submission submission = Submissions.read(context, user, tagRules, sizes);
        ApplicationSubmissionContextProto launch = Submissions.launchPart(context);
        Caller caller = gatekeeper.callerWithGroups(user);
        return requireUnused(submission.id())
                .thenCombine(
                        new Origins(lookup).of(submission, launch.getAmContainerSpec(), call),
                        (id, origin) -> new Command.Submit(caller, submission.from(origin)))
                .thenCompose(submit -> tokens.admit(user, context, keepTokens -> submit(submit, launch, keepTokens)))
                .thenApply(reply -> {
                    published
                            .application(submission.id())
                            .filter(status ->
                                    status.state().ended() && status.attempts().isEmpty())
                            .ifPresent(status -> gatekeeper.rejected(
                                    submitter, status.id(), status.stored().diagnostics()));
                    return reply;
                });
    }

    private CompletableFuture<ApplicationKey> requireUnused(ApplicationKey id) {
        return lookup.isSpent(id).thenApply(spent -> {
            if (spent) {
                throw new RefusedException(
                        RefusedException.Code.CONFLICT, id + " has run already, and has ended. Ask for a new id.");
            }
            return id;
        });
    }

    /** A submission that cannot be stored is taken back. No master has started by then: a launch waits for the store too. */
    private CompletableFuture<SubmitApplicationResponseProto> submit(
            Command.Submit submit, ApplicationSubmissionContextProto launch, Consumer<Core> keepTokens) {
        journal.requireSound();
        Optional<Command.Estimate> estimate =
                published.hasLaunch(submit.submission().id())
                        ? Optional.empty()
                        : sizer.admit(submit.submission(), System.currentTimeMillis());
        return writer.submit(Lane.USERS, core -> enter(core, submit, estimate, launch, keepTokens))
                .thenCompose(isNew -> journal.stored().handle((stored, failure) -> {
                    if (failure == null) {
                        return SubmitApplicationResponseProto.getDefaultInstance();
                    }
                    if (isNew) {
                        writer.tell(
                                Lane.OWN,
                                new Command.Withdraw(submit.submission().id()));
                    }
                    throw journal.refusal();
                }));
    }

    /** Returns false for a client that repeats itself. */
    private boolean enter(
            Core core,
            Command.Submit submit,
            Optional<Command.Estimate> estimate,
            ApplicationSubmissionContextProto launch,
            Consumer<Core> keepTokens) {
        ApplicationKey id = submit.submission().id();
        if (published.hasLaunch(id)) {
            published
                    .application(id)
                    .ifPresent(known -> StandIn.requireNot(known.stored().submission()));
            return false;
        }
        published.footprints().admit(id, submit.submission().user(), launch.getSerializedSize(), limits);
        try {
            core.apply(submit);
        } catch (RefusedException e) {
            published.footprints().remove(id);
            throw e;
        }
        estimate.ifPresent(core::apply);
        published.put(id, launch);

        core.store(new Change.Launch(id, launch.toByteString().asReadOnlyByteBuffer()));
        keepTokens.accept(core);
        return true;
    }

    /** A kill frees the cluster even while the store is failing. The client polls until it hears that it is complete. */
    private CompletableFuture<KillApplicationResponseProto> kill(KillApplicationRequestProto request) {
        Caller caller = gatekeeper.caller();
        ApplicationKey id = Ids.application(request.getApplicationId());
        String diagnostics = "Application %s was killed by user %s. %s"
                .formatted(id, caller.user(), Limits.abridged(request.getDiagnostics(), Limits.NAME_CHARS))
                .strip();
        return writer.submit(Lane.OPERATORS, core -> core.apply(new Command.Kill(caller, id, diagnostics)))
                .thenCompose(effects -> journal.stored()
                        .handle((stored, failure) -> KillApplicationResponseProto.newBuilder()
                                .setIsKillCompleted(failure == null)
                                .build()));
    }

    private CompletableFuture<FailApplicationAttemptResponseProto> failAttempt(
            FailApplicationAttemptRequestProto request) {
        return change(new Command.FailAttempt(gatekeeper.caller(), Ids.attempt(request.getApplicationAttemptId())))
                .thenApply(effects -> FailApplicationAttemptResponseProto.getDefaultInstance());
    }

    private CompletableFuture<MoveApplicationAcrossQueuesResponseProto> move(
            MoveApplicationAcrossQueuesRequestProto request) {
        String queue = Limits.whole(request.getTargetQueue().strip(), Limits.NAME_CHARS, "queue name");
        return change(new Command.Move(gatekeeper.caller(), Ids.application(request.getApplicationId()), queue))
                .thenApply(effects -> MoveApplicationAcrossQueuesResponseProto.getDefaultInstance());
    }

    private CompletableFuture<UpdateApplicationPriorityResponseProto> setPriority(
            UpdateApplicationPriorityRequestProto request) {
        ApplicationKey id = Ids.application(request.getApplicationId());
        return change(new Command.SetPriority(
                        gatekeeper.caller(),
                        id,
                        request.getApplicationPriority().getPriority()))
                .thenApply(effects -> UpdateApplicationPriorityResponseProto.newBuilder()
                        .setApplicationPriority(Containers.priority(
                                published.require(id).stored().priority()))
                        .build());
    }

    private CompletableFuture<UpdateApplicationTimeoutsResponseProto> setDeadline(
            UpdateApplicationTimeoutsRequestProto request) throws YarnException {
        if (request.getApplicationTimeoutsCount() != 1) {
            throw new YarnException("Give exactly one timeout: the end of the application's lifetime.");
        }
        ApplicationKey id = Ids.application(request.getApplicationId());
        ApplicationUpdateTimeoutMapProto timeout = request.getApplicationTimeouts(0);
        return change(new Command.SetDeadline(
                        gatekeeper.caller(), id, ApplicationReports.deadline(timeout.getExpireTime())))
                .thenApply(effects -> {
                    long granted = published.require(id).stored().deadlineMillis();
                    // The yarn command compares the texts, and takes any difference for the queue's limit.
                    return UpdateApplicationTimeoutsResponseProto.newBuilder()
                            .addApplicationTimeouts(
                                    granted == ApplicationReports.deadline(timeout.getExpireTime())
                                            ? timeout
                                            : timeout.toBuilder()
                                                    .setExpireTime(ApplicationReports.deadlineOnWire(granted))
                                                    .build())
                            .build();
                });
    }

    private CompletableFuture<List<Effect>> change(Command command) {
        return writer.submitDurably(Lane.USERS, core -> core.apply(command));
    }

    private CompletableFuture<SignalContainerResponseProto> signal(SignalContainerRequestProto request) {
        Caller caller = gatekeeper.caller();
        ContainerKey id = Ids.container(request.getContainerId());
        return writer.submit(Lane.USERS, core -> {
            if (!core.cluster().mayModify(caller, id.application())) {
                throw new RefusedException(
                        RefusedException.Code.DENIED,
                        "User %s may not signal the containers of %s. Ask its owner."
                                .formatted(caller.user(), id.application()));
            }
            core.cluster()
                    .ownContainer(id)
                    .flatMap(container -> nodes.of(container.info().node().id()))
                    .orElseThrow(() -> new RefusedException(
                            RefusedException.Code.UNKNOWN_CONTAINER, id + " is unknown, or has ended."))
                    .signal(request);
            return SignalContainerResponseProto.getDefaultInstance();
        });
    }
}
