package dev.heddle.agent.web;

import static java.util.stream.Collectors.joining;
import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.health.NodeHealth;
import io.javalin.http.Context;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** The one page behind stock's addresses for a node, an application on it and a container. The console has the rest. */
record NodePage(NodeView node, StatusRoutes status) {
    void all(Context request) {
        show(request, "Node " + node.address().id(), status.containersFor(request));
    }

    void application(Context request) {
        ApplicationId id = Parameters.applicationId(request);
        show(
                request,
                "%s of %s on %s"
                        .formatted(id, status.ownerOf(id).name(), node.address().id()),
                node.supervisor().containers().stream()
                        .filter(container -> container.grant().application().equals(id))
                        .toList());
    }

    void container(Context request) {
        ContainerView container = status.containerIn(request);
        show(request, container.grant().id() + " on " + node.address().id(), List.of(container));
    }

    private void show(Context request, String title, List<ContainerView> containers) {
        NodeHealth.Verdict health = node.health().verdict();
        String page = """
                <!DOCTYPE html>
                <html lang="en">
                <meta charset="utf-8">
                <meta name="color-scheme" content="light dark">
                <title>%s</title>
                <h1>%<s</h1>
                <p><a href="/node">This node</a> offers %d MB and %d cores, and is %s. %s
                <table>
                <tr><th>Container<th>Application<th>User<th>State<th>MB<th>Cores<th>Exit status<th>Diagnostics<th>Logs
                %s</table>
                """.formatted(
                        escapeHtml4(title),
                        node.offer().memoryMb().getAsLong(),
                        node.offer().cores(),
                        health.isHealthy() ? "healthy" : "unhealthy",
                        escapeHtml4(health.report()),
                        containers.stream().map(NodePage::row).collect(joining()));
        request.contentType("text/html; charset=utf-8").result(page);
    }

    private static String row(ContainerView container) {
        Grant grant = container.grant();
        return """
                <tr><td><a href="/node/container/%s">%<s</a><td><a href="/node/application/%s">%<s</a>
                <td>%s<td>%s<td>%d<td>%d<td>%s<td><pre>%s</pre><td><a href="%s">logs</a>
                """.formatted(
                        grant.id(),
                        grant.application(),
                        escapeHtml4(grant.user().name()),
                        StatusRoutes.stateOf(container.state()),
                        grant.memoryBytes() >> 20,
                        grant.cores(),
                        container
                                .ending()
                                .map(ending -> Integer.toString(ending.status()))
                                .orElse(""),
                        escapeHtml4(container.ending().map(Ending::diagnostics).orElse("")),
                        LogRoutes.pagePath(grant.id(), grant.user()));
    }
}
