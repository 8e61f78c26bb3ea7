package dev.heddle.console;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/** The part of {@code /ws/v1/cluster} that the stock {@code yarn} command reads, under stock's field names. */
final class StockRoutes {
    private final Operations operations;

    StockRoutes(Operations operations) {
        this.operations = operations;
    }

    void addTo(Javalin routes) {
        // Hadoop's client asks this first, to learn how to sign in, and gives up on any answer but 200.
        routes.options("/ws/*", request -> request.header("Allow", "GET, OPTIONS"));
        get(routes, "", "clusterInfo", request -> info());
        get(routes, "/info", "clusterInfo", request -> info());
        get(routes, "/nodes", "nodes", request -> Map.of("node", nodes(request)));
        get(routes, "/nodes/{id}", "node", request -> Node.of(operations.node(request.pathParam("id"))));
        get(routes, "/apps/{id}/appattempts", "appAttempts", request -> Map.of("appAttempt", attempts(request)));
    }

    private static void get(Javalin routes, String path, String wrapper, Function<Context, Object> view) {
        routes.get("/ws/v1/cluster" + path, request -> ApiRoutes.reply(request, Map.of(wrapper, view.apply(request))));
    }

    /** Load balancers and failover scripts read {@code haState}, so a standby answers this itself. */
    private Object info() {
        try {
            return ClusterInfo.of(operations.cluster());
        } catch (ApiException e) {
            if (e.code() != ApiException.Code.STANDBY) {
                throw e;
            }
            return Map.of("state", "STARTED", "haState", "STANDBY");
        }
    }

    private List<Node> nodes(Context request) {
        Set<NodeState> states = ApiRoutes.choices(request, "states", NodeState.class);
        return Page.collect(operations::nodes).stream()
                .map(Node::of)
                .filter(node -> states.isEmpty() || states.contains(node.state()))
                .toList();
    }

    private List<Attempt> attempts(Context request) {
        ApplicationDetail detail = operations.application(request.pathParam("id"));
        return detail.attempts().stream()
                .map(attempt -> Attempt.of(attempt, detail.application().user()))
                .toList();
    }

    static Map<String, Object> remoteException(ApiException refusal) {
        String javaClass = switch (refusal.code()) {
            case BAD_REQUEST -> "org.apache.hadoop.yarn.webapp.BadRequestException";
            case NOT_FOUND -> "org.apache.hadoop.yarn.webapp.NotFoundException";
            case UNAUTHORIZED, FORBIDDEN -> "org.apache.hadoop.yarn.webapp.ForbiddenException";
            case INTERNAL, UNAVAILABLE, STANDBY -> "org.apache.hadoop.yarn.exceptions.YarnException";
        };
        String name = javaClass.substring(javaClass.lastIndexOf('.') + 1);
        return Map.of("RemoteException", new RemoteFailure(name, refusal.body().message(), javaClass));
    }

    record RemoteFailure(String exception, String message, String javaClassName) {}

    record ClusterInfo(long id, long startedOn, String state, String haState, String resourceManagerVersion) {
        static ClusterInfo of(ClusterView cluster) {
            return new ClusterInfo(cluster.id(), cluster.startedAtMillis(), "STARTED", "ACTIVE", cluster.version());
        }
    }

    /** Stock's states. Callers may filter by all of them, though no node here is ever NEW or REBOOTED. */
    enum NodeState {
        NEW,
        RUNNING,
        UNHEALTHY,
        DECOMMISSIONING,
        DECOMMISSIONED,
        LOST,
        REBOOTED,
        SHUTDOWN;

        static NodeState of(NodeView.State state) {
            return switch (state) {
                case RUNNING -> RUNNING;
                case UNHEALTHY, QUARANTINED -> UNHEALTHY;
                case DRAINING -> DECOMMISSIONING;
                case DECOMMISSIONED -> DECOMMISSIONED;
                case LOST -> LOST;
                case SHUTDOWN -> SHUTDOWN;
            };
        }
    }

    record Node(
            String id,
            String rack,
            NodeState state,
            String nodeHostName,
            String nodeHTTPAddress,
            long lastHealthUpdate,
            String version,
            String healthReport,
            int numContainers,
            long usedMemoryMB,
            long availMemoryMB,
            long usedVirtualCores,
            long availableVirtualCores) {

        static Node of(NodeView node) {
            long usedCores = (long) Math.ceil(node.used().cores());
            return new Node(
                    node.id(),
                    node.rack(),
                    NodeState.of(node.state()),
                    node.host(),
                    node.httpAddress(),
                    node.lastContactAtMillis(),
                    node.version(),
                    node.note(),
                    node.containers(),
                    node.used().memoryMb(),
                    node.capacity().memoryMb() - node.used().memoryMb(),
                    usedCores,
                    (long) node.capacity().cores() - usedCores);
        }
    }

    record Attempt(
            int id,
            String appAttemptId,
            AttemptView.State appAttemptState,
            long startTime,
            long finishedTime,
            String containerId,
            String nodeId,
            String nodeHttpAddress,
            String logsLink) {

        /** {@code yarn logs -am} fails on a missing field, so an attempt with no master has empty ones. */
        static Attempt of(AttemptView attempt, String user) {
            AttemptView.Master master =
                    Objects.requireNonNullElse(attempt.master(), new AttemptView.Master("", "", ""));
            return new Attempt(
                    attempt.number(),
                    attempt.id(),
                    attempt.state(),
                    attempt.startedAtMillis(),
                    Objects.requireNonNullElse(attempt.endedAtMillis(), 0L),
                    master.container(),
                    master.node(),
                    master.nodeHttpAddress(),
                    attempt.master() == null ? "" : Pages.logsLink(master.nodeHttpAddress(), master.container(), user));
        }
    }
}
