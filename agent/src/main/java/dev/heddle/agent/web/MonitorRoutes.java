package dev.heddle.agent.web;

import dev.heddle.agent.container.ContainerState;
import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Grant;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.meter.Meter;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a supervisor and Prometheus ask. No label names a user, an application or a container. */
record MonitorRoutes(NodeView node) {
    private static final String PREFIX = "heddle_agent_";

    /** An unhealthy node is not mended by a restart of its agent, so that is for {@link #ready} to say. */
    static void health(Context request) {
        request.contentType("text/plain; charset=utf-8").result("ok\n");
    }

    void ready(Context request) {
        NodeHealth.Verdict health = node.health().verdict();
        String problem = !node.isRegistered().getAsBoolean()
                ? "The agent is not registered with a manager."
                : health.isHealthy() ? "" : "The node is unhealthy: " + health.report();
        request.status(problem.isEmpty() ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
                .contentType("text/plain; charset=utf-8")
                .result(problem.isEmpty() ? "ok\n" : problem + "\n");
    }

    void metrics(Context request) throws IOException {
        Supervisor supervisor = node.supervisor();
        List<ContainerView> live = supervisor.containers().stream()
                .filter(container -> !container.state().isOver())
                .toList();
        List<Grant> grants = live.stream().map(ContainerView::grant).toList();
        Meter.Load used = node.meter().loads().containers();
        MetricSnapshots metrics = MetricSnapshots.of(
                gauge(
                        "start_time_seconds",
                        "When the agent started.",
                        node.startedAt().getEpochSecond()),
                gauge(
                        "registered",
                        "1 once a manager has accepted it.",
                        node.isRegistered().getAsBoolean() ? 1 : 0),
                gauge(
                        "healthy",
                        "1 while the node should take work.",
                        node.health().verdict().isHealthy() ? 1 : 0),
                gauge(
                        "applications",
                        "Applications with data on the node.",
                        supervisor.applications().size()),
                containers(live),
                counter("containers_launched", "Containers launched or adopted.", supervisor.launches()),
                counter("containers_ended", "Containers that have ended.", supervisor.ends()),
                gauge(
                        "memory_offered_bytes",
                        "Memory for containers.",
                        node.offer().memoryMb().getAsLong() << 20),
                gauge(
                        "memory_granted_bytes",
                        "Memory of live containers, as granted.",
                        grants.stream().mapToLong(Grant::memoryBytes).sum()),
                gauge("memory_used_bytes", "Memory that containers use.", used.residentBytes()),
                gauge("cores_offered", "Cores for containers.", node.offer().cores()),
                gauge(
                        "cores_granted",
                        "Cores of live containers, as granted.",
                        grants.stream().mapToLong(Grant::cores).sum()),
                gauge("cores_used", "Cores that containers use.", used.cores()),
                gauge("shells", "Shells that are open.", node.shells().count()));
        request.contentType(PrometheusTextFormatWriter.CONTENT_TYPE);
        PrometheusTextFormatWriter.create().write(request.outputStream(), metrics);
    }

    private static MetricSnapshot containers(List<ContainerView> live) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name(PREFIX + "containers").help("Live containers.");
        Stream.of(ContainerState.values())
                .filter(state -> !state.isOver())
                .forEach(state -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(Labels.of("state", state.name().toLowerCase(Locale.ROOT)))
                        .value((double) live.stream()
                                .filter(container -> container.state() == state)
                                .count())
                        .build()));
        return gauge.build();
    }

    private static MetricSnapshot gauge(String name, String help, Number value) {
        return GaugeSnapshot.builder()
                .name(PREFIX + name)
                .help(help)
                .dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .value(value.doubleValue())
                        .build())
                .build();
    }

    private static MetricSnapshot counter(String name, String help, long value) {
        return CounterSnapshot.builder()
                .name(PREFIX + name)
                .help(help)
                .dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                        .value((double) value)
                        .build())
                .build();
    }
}
