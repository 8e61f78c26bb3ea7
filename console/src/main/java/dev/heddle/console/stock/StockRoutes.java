package dev.heddle.console.stock;

import static dev.heddle.console.request.Doorman.cluster;

import dev.heddle.api.ApiException;
import dev.heddle.api.ClusterView;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.api.Vitals;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** All of the routes, and those about the cluster as a whole. */
public final class StockRoutes {
    static final String ROOT = "/ws/v1/cluster";

    public void addTo(Javalin routes) {
        // Hadoop's client asks this first, to learn how to sign in, and gives up on any answer but 200.
        routes.options("/ws/*", request -> request.header("Allow", "GET, OPTIONS"));
        routes.get(ROOT, request -> info(request).send(request, "clusterInfo"));
        routes.get(ROOT + "/info", request -> info(request).send(request, "clusterInfo"));
        routes.get(ROOT + "/metrics", request -> metrics(request).send(request, "clusterMetrics"));
        routes.get(
                ROOT + "/scheduler",
                request -> Doc.of(
                                "schedulerInfo",
                                QueueShapes.of(cluster(request)).scheduler())
                        .send(request, "scheduler"));
        new ApplicationRoutes().addTo(routes);
        new SubmissionRoutes().addTo(routes);
        new NodeRoutes().addTo(routes);
        new LabelRoutes().addTo(routes);
        new SchedulerSettings().addTo(routes);
    }

    /** Load balancers and failover scripts read {@code haState}, so a standby answers this itself. */
    private Doc info(Context request) {
        try {
            ClusterView view = cluster(request).cluster();
            Vitals.Software software = cluster(request).software();
            return Doc.of("id", view.id())
                    .with("startedOn", view.startedAtMillis())
                    .with("state", "STARTED")
                    .with("haState", "ACTIVE")
                    .with("resourceManagerVersion", view.version())
                    .with("resourceManagerBuildVersion", "Heddle " + view.version())
                    .with("hadoopVersion", software.hadoopVersion())
                    .with("hadoopBuildVersion", software.hadoopBuild())
                    .with("hadoopVersionBuiltOn", software.hadoopBuiltOn());
        } catch (ApiException e) {
            if (e.code() != ApiException.Code.STANDBY) {
                throw e;
            }
            return Doc.of("state", "STARTED").with("haState", "STANDBY");
        }
    }

    private Doc metrics(Context request) {
        Vitals vitals = cluster(request).vitals();
        QueueView root = cluster(request).queues();
        Amounts amounts = Amounts.forRequest(request);
        Size total = vitals.now().capacity();
        Size granted = vitals.now().granted();
        Size available = total.less(granted);
        Map<NodeRoutes.State, Integer> nodes = new EnumMap<>(NodeRoutes.State.class);
        vitals.nodes().forEach((state, count) -> nodes.merge(NodeRoutes.State.of(state), count, Integer::sum));
        Doc metrics = Doc.of("appsSubmitted", vitals.counts().submitted())
                .with("appsCompleted", vitals.counts().finished())
                .with("appsPending", root.waitingApplications())
                .with("appsRunning", root.runningApplications())
                .with("appsFailed", vitals.counts().failed())
                .with("appsKilled", vitals.counts().killed());
        Map<String, Size> sizes = new TreeMap<>(Map.of(
                "reserved",
                vitals.reserved(),
                "available",
                available,
                "allocated",
                granted,
                "pending",
                vitals.now().waiting(),
                "total",
                total));
        Optional.ofNullable(vitals.now().used()).ifPresent(used -> {
            sizes.put("utilized", used);
            metrics.with("utilizedMBPercent", (int) Amounts.percent(used, total))
                    .with("utilizedVirtualCoresPercent", (int) Amounts.percent(used.cores(), total.cores()));
        });
        sizes.forEach((name, size) ->
                metrics.with(name + "MB", size.memoryMb()).with(name + "VirtualCores", Amounts.cores(size)));
        for (NodeRoutes.State state : EnumSet.complementOf(EnumSet.of(NodeRoutes.State.NEW))) {
            metrics.with(
                    state == NodeRoutes.State.RUNNING
                            ? "activeNodes"
                            : state.name().toLowerCase(Locale.ROOT) + "Nodes",
                    nodes.getOrDefault(state, 0));
        }
        return metrics.with(
                        "totalNodes",
                        nodes.values().stream().mapToInt(Integer::intValue).sum())
                .with("containersAllocated", root.containers())
                .with("containersReserved", root.reservations())
                .with("containersPending", root.waitingContainers())
                .with("totalUsedResourcesAcrossPartition", amounts.of(granted))
                .with("totalClusterResourcesAcrossPartition", amounts.of(total))
                .with("totalReservedResourcesAcrossPartition", amounts.of(vitals.reserved()))
                .with("totalAllocatedContainersAcrossPartition", root.containers())
                .with("crossPartitionMetricsAvailable", true);
    }

    public static void refuse(Context request, ApiException refusal) {
        String javaClass = switch (refusal.code()) {
            case BAD_REQUEST -> "org.apache.hadoop.yarn.webapp.BadRequestException";
            case NOT_FOUND -> "org.apache.hadoop.yarn.webapp.NotFoundException";
            case CONFLICT -> "org.apache.hadoop.yarn.webapp.ConflictException";
            case UNAUTHORIZED, FORBIDDEN -> "org.apache.hadoop.yarn.webapp.ForbiddenException";
            case TOO_MANY, INTERNAL, UNSUPPORTED, UNAVAILABLE, STANDBY ->
                "org.apache.hadoop.yarn.exceptions.YarnException";
        };
        Doc.of("exception", javaClass.substring(javaClass.lastIndexOf('.') + 1))
                .with("message", refusal.body().message())
                .with("javaClassName", javaClass)
                .send(request, "RemoteException");
    }
}
