package dev.heddle.manager.clients;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.token.MasterTokens;
import dev.heddle.yarn.wire.ApplicationReports;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.QueueReports;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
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

/** The client calls that read applications, attempts and containers. Only those about containers reach the writer. */
public final class ApplicationQueries {
    /** A reply with more would pass the size that Hadoop's clients accept. */
    private static final int MAX_CONTAINERS = 100_000;

    private final Writer writer;
    private final Published published;
    private final Gatekeeper gatekeeper;
    private final MasterTokens masterTokens;
    private final ApplicationReports reports;

    public ApplicationQueries(
            Writer writer,
            Published published,
            Gatekeeper gatekeeper,
            MasterTokens masterTokens,
            ApplicationReports reports) {
        this.writer = writer;
        this.published = published;
        this.gatekeeper = gatekeeper;
        this.masterTokens = masterTokens;
        this.reports = reports;
    }

    void addTo(Endpoint endpoint) {
        endpoint.now(GetApplicationReportRequestProto.class, this::application)
                .now(GetApplicationsRequestProto.class, this::applications)
                .now(GetApplicationAttemptReportRequestProto.class, this::attempt)
                .now(GetApplicationAttemptsRequestProto.class, this::attempts)
                .later(GetContainerReportRequestProto.class, this::container)
                .later(GetContainersRequestProto.class, this::containers);
    }

    ApplicationReportProto.Builder report(ApplicationStatus status, Caller caller) {
        if (!Gatekeeper.mayView(caller, status, published)) {
            return reports.blank(status);
        }
        return reports.full(
                status,
                published
                        .queues()
                        .at(status.stored().queue())
                        .map(QueueReports::books)
                        .orElse(null),
                System.currentTimeMillis());
    }

    /** This is how the owner of an unmanaged master gets its token. */
    private GetApplicationReportResponseProto application(GetApplicationReportRequestProto request) {
        ApplicationStatus status = published.require(Ids.application(request.getApplicationId()));
        Caller caller = gatekeeper.caller();
        ApplicationReportProto.Builder report = report(status, caller);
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
    }

    private GetApplicationsResponseProto applications(GetApplicationsRequestProto request) {
        Caller caller = gatekeeper.caller();
        GetApplicationsResponseProto.Builder reply = GetApplicationsResponseProto.newBuilder();
        published
                .applications()
                .filter(ApplicationSearch.of(request, caller, published))
                .limit(request.hasLimit() ? Math.max(0, request.getLimit()) : Long.MAX_VALUE)
                .forEach(status -> reply.addApplications(report(status, caller)));
        return reply.build();
    }

    private GetApplicationAttemptReportResponseProto attempt(GetApplicationAttemptReportRequestProto request) {
        AttemptKey id = Ids.attempt(request.getApplicationAttemptId());
        ApplicationStatus status = viewable(id.application());
        return GetApplicationAttemptReportResponseProto.newBuilder()
                .setApplicationAttemptReport(reports.attempt(status, require(status, id)))
                .build();
    }

    private GetApplicationAttemptsResponseProto attempts(GetApplicationAttemptsRequestProto request) {
        ApplicationStatus status = viewable(Ids.application(request.getApplicationId()));
        return GetApplicationAttemptsResponseProto.newBuilder()
                .addAllApplicationAttempts(status.attempts().stream()
                        .map(attempt -> reports.attempt(status, attempt))
                        .toList())
                .build();
    }

    private CompletableFuture<GetContainerReportResponseProto> container(GetContainerReportRequestProto request) {
        ContainerKey id = Ids.container(request.getContainerId());
        String user = viewable(id.application()).stored().submission().user();
        return writer.submit(
                        Lane.USERS,
                        core -> core.cluster()
                                .container(id)
                                .map(live -> Containers.report(live.info(), user, reports.sizes()))
                                .or(() -> published.past().of(id.application()).stream()
                                        .filter(ended -> ended.info().id().equals(id))
                                        .findAny()
                                        .map(ended -> Containers.report(ended, user, reports.sizes())))
                                .orElseThrow(() -> new RefusedException(
                                        RefusedException.Code.UNKNOWN_CONTAINER, "No such container: " + id)))
                .thenApply(report -> GetContainerReportResponseProto.newBuilder()
                        .setContainerReport(report)
                        .build());
    }

    /** The live ones. Those that earlier attempts left behind belong to the latest. */
    private CompletableFuture<GetContainersResponseProto> containers(GetContainersRequestProto request) {
        AttemptKey id = Ids.attempt(request.getApplicationAttemptId());
        ApplicationStatus status = viewable(id.application());
        if (require(status, id).state().ended()) {
            return completedFuture(GetContainersResponseProto.getDefaultInstance());
        }
        String user = status.stored().submission().user();
        return writer.submit(Lane.USERS, core -> core.cluster().containers(id.application(), null, MAX_CONTAINERS))
                .thenApply(live -> GetContainersResponseProto.newBuilder()
                        .addAllContainers(live.stream()
                                .map(each -> Containers.report(each.info(), user, reports.sizes()))
                                .toList())
                        .build());
    }

    private ApplicationStatus viewable(ApplicationKey id) {
        ApplicationStatus status = published.require(id);
        Caller caller = gatekeeper.caller();
        if (!Gatekeeper.mayView(caller, status, published)) {
            throw new RefusedException(
                    RefusedException.Code.DENIED,
                    "User %s may not view %s. Ask its owner.".formatted(caller.user(), id));
        }
        return status;
    }

    private static AttemptRecord require(ApplicationStatus status, AttemptKey id) {
        return status.attempts().stream()
                .filter(attempt -> attempt.id().equals(id))
                .findAny()
                .orElseThrow(
                        () -> new RefusedException(RefusedException.Code.UNKNOWN_ATTEMPT, "No such attempt: " + id));
    }
}
