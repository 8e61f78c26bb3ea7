package dev.heddle.manager.clients;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.ContainerStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.history.Lookup;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.tokens.JobTokens;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.Position;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.token.MasterTokens;
import dev.heddle.yarn.wire.ApplicationReports;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.QueueReports;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.LogAggregationStatusProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.ApplicationsRequestScopeProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptReportResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationAttemptsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationReportResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationsResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainerReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainerReportResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainersRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetContainersResponseProto;

/** The client calls that read applications, attempts and containers. Those that memory has forgotten come from history. */
public final class ApplicationQueries {
    /** A reply with more would pass the size that Hadoop's clients accept. */
    private static final int MAX_CONTAINERS = 100_000;

    private final Lookup lookup;
    private final Published published;
    private final Gatekeeper gatekeeper;
    private final MasterTokens masterTokens;
    private final JobTokens jobTokens;
    private final ApplicationReports reports;

    public ApplicationQueries(
            Lookup lookup,
            Gatekeeper gatekeeper,
            MasterTokens masterTokens,
            JobTokens jobTokens,
            ApplicationReports reports) {
        this.lookup = lookup;
        this.published = lookup.published();
        this.gatekeeper = gatekeeper;
        this.masterTokens = masterTokens;
        this.jobTokens = jobTokens;
        this.reports = reports;
    }

    void addTo(Endpoint endpoint) {
        endpoint.later(GetApplicationReportRequestProto.class, this::application)
                .later(GetApplicationsRequestProto.class, this::applications)
                .later(GetApplicationAttemptReportRequestProto.class, this::attempt)
                .later(GetApplicationAttemptsRequestProto.class, this::attempts)
                .later(GetContainerReportRequestProto.class, this::container)
                .later(GetContainersRequestProto.class, this::containers);
    }

    ApplicationReportProto.Builder report(Entry.Application application, Caller caller) {
        ApplicationStatus status = application.status();
        if (!Gatekeeper.mayView(caller, application, published.queues())) {
            return reports.blank(status);
        }
        ApplicationReportProto.Builder report = reports.full(
                status,
                published
                        .queues()
                        .at(status.stored().queue())
                        .map(QueueReports::books)
                        .orElse(null),
                System.currentTimeMillis());
        published
                .uploads()
                .of(status)
                .ifPresent(upload ->
                        report.setLogAggregationStatus(LogAggregationStatusProto.valueOf("LOG_" + upload.status())));
        ApplicationReports.latest(status)
                .filter(attempt -> !attempt.state().ended())
                .flatMap(attempt ->
                        jobTokens.clientSecret(status.id()).map(secret -> secret.issue(attempt.id(), caller.user())))
                .ifPresent(report::setClientToAmToken);
        return report;
    }

    /** This is how the owner of an unmanaged master gets its token. */
    private CompletableFuture<GetApplicationReportResponseProto> application(GetApplicationReportRequestProto request) {
        Caller caller = gatekeeper.caller();
        return lookup.application(Ids.application(request.getApplicationId())).thenApply(application -> {
            ApplicationStatus status = application.status();
            ApplicationReportProto.Builder report = report(application, caller);
            Submission submission = status.stored().submission();
            if (submission.unmanaged()
                    && submission.user().equals(caller.user())
                    && !status.state().ended()) {
                ApplicationReports.latest(status)
                        .ifPresent(attempt -> report.setAmRmToken(masterTokens.issue(attempt.id())));
            }
            return GetApplicationReportResponseProto.newBuilder()
                    .setApplicationReport(report)
                    .build();
        });
    }

    private CompletableFuture<GetApplicationsResponseProto> applications(GetApplicationsRequestProto request) {
        Caller caller = gatekeeper.caller();
        ApplicationsRequestScopeProto scope = request.getScope() == ApplicationsRequestScopeProto.ALL
                        && gatekeeper.config().hidesApplications()
                ? ApplicationsRequestScopeProto.VIEWABLE
                : request.getScope();
        Predicate<Entry.Application> inScope = application -> switch (scope) {
            case ALL -> true;
            case VIEWABLE -> Gatekeeper.mayView(caller, application, published.queues());
            case OWN -> caller.user().equals(application.status().user());
        };
        long limit = request.hasLimit() ? Math.max(0, request.getLimit()) : Long.MAX_VALUE;
        return lookup.applications(
                        ApplicationSearch.of(request, caller, lookup),
                        Position.TOP,
                        scope == ApplicationsRequestScopeProto.ALL ? limit : Long.MAX_VALUE)
                .thenApply(found -> {
                    GetApplicationsResponseProto.Builder reply = GetApplicationsResponseProto.newBuilder();
                    found.items().stream()
                            .filter(inScope)
                            .limit(limit)
                            .forEach(application -> reply.addApplications(report(application, caller)));
                    return reply.build();
                });
    }

    private CompletableFuture<GetApplicationAttemptReportResponseProto> attempt(
            GetApplicationAttemptReportRequestProto request) {
        AttemptKey id = Ids.attempt(request.getApplicationAttemptId());
        return viewable(id.application())
                .thenApply(status -> GetApplicationAttemptReportResponseProto.newBuilder()
                        .setApplicationAttemptReport(reports.attempt(status, require(status, id)))
                        .build());
    }

    private CompletableFuture<GetApplicationAttemptsResponseProto> attempts(
            GetApplicationAttemptsRequestProto request) {
        return viewable(Ids.application(request.getApplicationId()))
                .thenApply(status -> GetApplicationAttemptsResponseProto.newBuilder()
                        .addAllApplicationAttempts(status.attempts().stream()
                                .map(attempt -> reports.attempt(status, attempt))
                                .toList())
                        .build());
    }

    private CompletableFuture<GetContainerReportResponseProto> container(GetContainerReportRequestProto request) {
        ContainerKey id = Ids.container(request.getContainerId());
        return viewable(id.application())
                .thenCompose(status -> lookup.live(id)
                        .thenCompose(live -> live.isPresent()
                                ? completedFuture(report(live.get(), status))
                                : lookup.ended(status)
                                        .thenApply(ended -> report(
                                                ended.find(id)
                                                        .orElseThrow(() -> new RefusedException(
                                                                RefusedException.Code.UNKNOWN_CONTAINER,
                                                                "No such container: " + id)),
                                                status))))
                .thenApply(report -> GetContainerReportResponseProto.newBuilder()
                        .setContainerReport(report)
                        .build());
    }

    /** Of a live attempt, the live ones, with those that earlier attempts left behind. Of an ended one, those that it ran. */
    private CompletableFuture<GetContainersResponseProto> containers(GetContainersRequestProto request) {
        AttemptKey id = Ids.attempt(request.getApplicationAttemptId());
        return viewable(id.application())
                .thenCompose(status -> require(status, id).state().ended()
                        ? lookup.ended(status)
                                .thenApply(ended -> ended.after(new ContainerKey(id, 0), MAX_CONTAINERS).stream()
                                        .filter(each ->
                                                each.info().id().attempt().equals(id))
                                        .map(each -> report(each, status))
                                        .toList())
                        : lookup.live(id.application(), null, MAX_CONTAINERS)
                                .thenApply(live -> live.stream()
                                        .map(each -> report(each, status))
                                        .toList()))
                .thenApply(all -> GetContainersResponseProto.newBuilder()
                        .addAllContainers(all)
                        .build());
    }

    private ContainerReportProto report(ContainerStatus live, ApplicationStatus application) {
        return Containers.report(live.info(), application.user(), reports.sizes(), scheme());
    }

    private ContainerReportProto report(EndedContainer ended, ApplicationStatus application) {
        return Containers.report(ended, application.user(), reports.sizes(), scheme());
    }

    private CompletableFuture<ApplicationStatus> viewable(ApplicationKey id) {
        Caller caller = gatekeeper.caller();
        return lookup.application(id)
                .thenApply(application -> Gatekeeper.viewable(caller, application, published.queues()));
    }

    private static AttemptRecord require(ApplicationStatus status, AttemptKey id) {
        return status.attempts().stream()
                .filter(attempt -> attempt.id().equals(id))
                .findAny()
                .orElseThrow(
                        () -> new RefusedException(RefusedException.Code.UNKNOWN_ATTEMPT, "No such attempt: " + id));
    }

    /** Every web address of a cluster has the same. */
    private String scheme() {
        return URI.create(reports.proxy()).getScheme();
    }
}
