package dev.heddle.agent.web;

import static java.util.stream.Collectors.joining;

import dev.heddle.agent.container.ContainerState;
import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.meter.MemoryPolicy;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The node, its applications and its containers, under the names of YARN's REST fields. */
final class StatusRoutes {
    /** Stock's. Here an application is running for as long as it is on the node. */
    private static final List<String> APPLICATION_STATES = List.of(
            "NEW", "INITING", "RUNNING", "FINISHING_CONTAINERS_WAIT", "APPLICATION_RESOURCES_CLEANINGUP", "FINISHED");

    private static final String RUNNING = "RUNNING";

    record NodeJson(
            String healthReport,
            long totalPmemAllocatedContainersMB,
            int totalVCoresAllocatedContainers,
            boolean vmemCheckEnabled,
            boolean pmemCheckEnabled,
            long lastNodeUpdateTime,
            String resourceTypes,
            boolean nodeHealthy,
            String nodeManagerVersion,
            String nodeManagerBuildVersion,
            String nodeManagerVersionBuiltOn,
            String hadoopVersion,
            String hadoopBuildVersion,
            String hadoopVersionBuiltOn,
            String id,
            String nodeHostName,
            long nmStartupTime) {}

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
            String nodeId,
            List<String> containerLogFiles) {}

    private final NodeView node;

    private final Guard guard;

    StatusRoutes(NodeView node, Guard guard) {
        this.node = node;
        this.guard = guard;
    }

    void info(Context request) {
        NodeHealth.Verdict health = node.health().verdict();
        Replies.send(
                request,
                "nodeInfo",
                new NodeJson(
                        health.report(),
                        node.offer().memoryMb().getAsLong(),
                        node.offer().cores(),
                        false,
                        node.offer().memoryPolicy() != MemoryPolicy.NEVER,
                        health.checkedAt().toEpochMilli(),
                        ResourceUtils.getResourcesTypeInfo().stream()
                                .map(String::valueOf)
                                .collect(joining(", ")),
                        health.isHealthy(),
                        YarnVersionInfo.getVersion(),
                        YarnVersionInfo.getBuildVersion(),
                        YarnVersionInfo.getDate(),
                        VersionInfo.getVersion(),
                        VersionInfo.getBuildVersion(),
                        VersionInfo.getDate(),
                        node.address().id().toString(),
                        node.address().id().getHost(),
                        node.startedAt().toEpochMilli()));
    }

    void applications(Context request) {
        String state = Objects.requireNonNullElse(request.queryParam("state"), "");
        String user = request.queryParam("user");
        if (!state.isEmpty() && !APPLICATION_STATES.contains(state)) {
            throw new BadRequestResponse(
                    "The state '%s' is not one of %s.".formatted(state, String.join(", ", APPLICATION_STATES)));
        }
        if ("".equals(user)) {
            throw new BadRequestResponse("The user is empty. Name one, or leave the filter out.");
        }
        List<ContainerView> containers = node.supervisor().containers();
        List<ApplicationJson> matching = node.supervisor().applications().entrySet().stream()
                .filter(application -> guard.mayView(request, application.getKey(), application.getValue()))
                .map(application -> json(application.getKey(), application.getValue(), containers))
                .filter(application -> state.isEmpty() || state.equals(application.state()))
                .filter(application -> user == null || user.equals(application.user()))
                .toList();
        Replies.send(request, "apps", Map.of("app", matching));
    }

    void application(Context request) {
        ApplicationId id = Parameters.applicationId(request);
        Replies.send(request, "app", json(id, ownerOf(id), node.supervisor().containers()));
    }

    void containers(Context request) throws IOException {
        List<ContainerJson> all = new ArrayList<>();
        for (ContainerView container : containersFor(request)) {
            all.add(json(container));
        }
        Replies.send(request, "containers", Map.of("container", all));
    }

    void container(Context request) throws IOException {
        Replies.send(request, "container", json(containerIn(request)));
    }

    /** As stock answers unless its services come from a manifest, which Heddle does not read. */
    static void services(Context request) {
        Replies.refuse(
                new BadRequestResponse(
                        "Auxiliary services are named by yarn.nodemanager.aux-services, not by a manifest."),
                request);
    }

    /** Those that the caller may view. */
    List<ContainerView> containersFor(Context request) {
        return node.supervisor().containers().stream()
                .filter(container -> guard.mayView(
                        request,
                        container.grant().application(),
                        container.grant().user()))
                .toList();
    }

    Account ownerOf(ApplicationId id) {
        return Optional.ofNullable(node.supervisor().applications().get(id))
                .orElseThrow(() -> new NotFoundResponse(id + " is not on this node."));
    }

    ContainerView containerIn(Context request) {
        ContainerId id = Parameters.containerId(request);
        return node.supervisor().container(id).orElseThrow(() -> new NotFoundResponse(id + " is not on this node."));
    }

    static String stateOf(ContainerState state) {
        return switch (state) {
            case LOCALIZING -> "LOCALIZING";
            case LAUNCHING -> "SCHEDULED";
            case RUNNING -> RUNNING;
            case ABORTING, STOPPING -> "KILLING";
            case ENDED, RETIRED -> "DONE";
        };
    }

    private static ApplicationJson json(ApplicationId id, Account owner, List<ContainerView> all) {
        List<String> containers = all.stream()
                .map(ContainerView::grant)
                .filter(grant -> grant.application().equals(id))
                .map(grant -> grant.id().toString())
                .toList();
        return new ApplicationJson(id.toString(), RUNNING, owner.name(), containers);
    }

    private ContainerJson json(ContainerView container) throws IOException {
        Grant grant = container.grant();
        Ending ending = container.reportedEnding();
        return new ContainerJson(
                grant.id().toString(),
                stateOf(container.state()),
                ending.status(),
                ending.diagnostics(),
                grant.user().name(),
                grant.token().getResource().getMemorySize(),
                grant.cores(),
                String.valueOf(grant.token().getExecutionType()),
                "%s://%s:%d%s"
                        .formatted(
                                node.access().scheme(),
                                node.address().id().getHost(),
                                node.address().httpPort(),
                                LogRoutes.pagePath(grant.id(), grant.user())),
                node.address().id().toString(),
                node.logs().of(grant.user(), grant.id()).stream()
                        .map(UserFiles.Entry::name)
                        .toList());
    }
}
