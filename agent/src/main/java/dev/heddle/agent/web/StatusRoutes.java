package dev.heddle.agent.web;

import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.health.NodeHealth;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** The node, its applications and its containers, under the names of YARN's REST fields. */
final class StatusRoutes {
    record NodeJson(
            String id,
            String nodeHostName,
            boolean nodeHealthy,
            String healthReport,
            long lastNodeUpdateTime,
            long totalPmemAllocatedContainersMB,
            int totalVCoresAllocatedContainers,
            long nmStartupTime,
            String hadoopVersion) {}

    record ApplicationJson(String id, String state, String user, List<String> containerids) {}

    record ContainerJson(
            String id,
            String state,
            int exitCode,
            String diagnostics,
            String user,
            long totalMemoryNeededMB,
            int totalVCoresNeeded,
            String executionType,
            String containerLogsLink,
            String nodeId) {}

    private final NodeView node;

    StatusRoutes(NodeView node) {
        this.node = node;
    }

    void info(Context request) {
        NodeHealth.Verdict health = node.health().verdict();
        request.json(Map.of(
                "nodeInfo",
                new NodeJson(
                        node.address().id().toString(),
                        node.address().id().getHost(),
                        health.isHealthy(),
                        health.report(),
                        health.checkedAt().toEpochMilli(),
                        node.memoryMb().getAsLong(),
                        node.cores(),
                        node.startedAt().toEpochMilli(),
                        VersionInfo.getVersion())));
    }

    void applications(Context request) {
        List<ApplicationJson> all = node.supervisor().applications().entrySet().stream()
                .map(application -> json(application.getKey(), application.getValue()))
                .toList();
        request.json(Map.of("apps", Map.of("app", all)));
    }

    void application(Context request) {
        ApplicationId id =
                Routes.parsed(request.pathParam("application"), "an application id", ApplicationId::fromString);
        Account owner = node.supervisor().applications().get(id);
        if (owner == null) {
            throw new NotFoundResponse(id + " is not on this node.");
        }
        request.json(Map.of("app", json(id, owner)));
    }

    void containers(Context request) {
        List<ContainerJson> all =
                node.supervisor().containers().stream().map(this::json).toList();
        request.json(Map.of("containers", Map.of("container", all)));
    }

    void container(Context request) {
        ContainerId id = containerId(request);
        ContainerView container =
                node.supervisor().container(id).orElseThrow(() -> new NotFoundResponse(id + " is not on this node."));
        request.json(Map.of("container", json(container)));
    }

    static ContainerId containerId(Context request) {
        return Routes.parsed(request.pathParam("container"), "a container id", ContainerId::fromString);
    }

    private ApplicationJson json(ApplicationId id, Account owner) {
        List<String> containers = node.supervisor().containers().stream()
                .map(ContainerView::grant)
                .filter(grant -> grant.application().equals(id))
                .map(grant -> grant.id().toString())
                .toList();
        return new ApplicationJson(id.toString(), "RUNNING", owner.name(), containers);
    }

    private ContainerJson json(ContainerView container) {
        Grant grant = container.grant();
        Ending ending = container.ending().orElse(new Ending(ContainerExitStatus.INVALID, ""));
        return new ContainerJson(
                grant.id().toString(),
                switch (container.state()) {
                    case LOCALIZING -> "LOCALIZING";
                    case LAUNCHING -> "SCHEDULED";
                    case RUNNING -> "RUNNING";
                    case ABORTING, STOPPING -> "KILLING";
                    case ENDED, RETIRED -> "DONE";
                },
                ending.status(),
                ending.diagnostics(),
                grant.user().name(),
                grant.token().getResource().getMemorySize(),
                grant.token().getResource().getVirtualCores(),
                String.valueOf(grant.token().getExecutionType()),
                "http://%s:%d%s"
                        .formatted(
                                node.address().id().getHost(),
                                node.address().httpPort(),
                                LogRoutes.pagePath(grant.id(), grant.user())),
                node.address().id().toString());
    }
}
