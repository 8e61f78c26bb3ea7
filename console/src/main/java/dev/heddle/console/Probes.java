package dev.heddle.console;

import static dev.heddle.console.request.Doorman.cluster;
import static java.util.stream.Collectors.toMap;

import dev.heddle.api.ApiException;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.api.Vitals;
import dev.heddle.console.request.Doorman;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The routes for machines that watch the manager: health, readiness and Prometheus's metrics. */
final class Probes {
    /** No label names a user, an application, a node or a queue made on demand, so the series are bounded by this. */
    private static final int MAX_QUEUES = 1_000;

    private static final double BYTES_IN_A_MB = 1 << 20;

    void addTo(Javalin routes) {
        routes.get("/health", request -> request.result("ok\n"));
        routes.get("/ready", request -> {
            Optional<String> trouble = isRouter(request) ? Optional.empty() : trouble(request);
            request.status(trouble.isEmpty() ? 200 : 503).result(trouble.orElse("ready") + "\n");
        });
        // Hadoop's own route for load balancers, with its status for a standby.
        routes.get("/isActive", request -> {
            try {
                if (!isRouter(request)) {
                    cluster(request).queuesVersion();
                }
                request.result("active\n");
            } catch (ApiException inactive) {
                request.status(HttpStatus.METHOD_NOT_ALLOWED).result("not active\n");
            }
        });
        routes.get("/metrics", this::metrics);
    }

    /** Every router serves, whatever its clusters do. */
    private static boolean isRouter(Context request) {
        return Doorman.clusters(request).isPresent();
    }

    private Optional<String> trouble(Context request) {
        try {
            return Optional.ofNullable(cluster(request).vitals().storeTrouble());
        } catch (ApiException inactive) {
            return Optional.of(inactive.body().message());
        }
    }

    private void metrics(Context request) throws IOException {
        MetricSnapshots.Builder metrics = MetricSnapshots.builder();
        boolean active = true;
        try {
            Vitals vitals = cluster(request).vitals();
            addCluster(metrics, vitals);
            addCounts(metrics, vitals);
            addQueues(
                    metrics,
                    cluster(request)
                            .queues()
                            .flattened()
                            .filter(queue -> !queue.rules().madeOnDemand())
                            .limit(MAX_QUEUES)
                            .toList());
        } catch (ApiException inactive) {
            active = isRouter(request);
        }
        Doorman.clusters(request).ifPresent(many -> {
            Map<Labels, Integer> missing = new HashMap<>();
            many.names().forEach(name -> missing.put(Labels.of("cluster", name), 0));
            many.gaps().forEach(gap -> missing.put(Labels.of("cluster", gap.cluster()), 1));
            gauge(metrics, "member_missing", "1 for a cluster that these figures leave out", missing);
        });
        gauge(metrics, "active", "1 on the active manager, 0 on a standby", Map.of(Labels.EMPTY, active ? 1 : 0));
        gauge(
                metrics,
                "heap_used_bytes",
                "The manager's Java heap",
                Map.of(
                        Labels.EMPTY,
                        Runtime.getRuntime().totalMemory()
                                - Runtime.getRuntime().freeMemory()));
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrometheusTextFormatWriter.create().write(text, metrics.build());
        request.contentType(PrometheusTextFormatWriter.CONTENT_TYPE).result(text.toByteArray());
    }

    private static void addCluster(MetricSnapshots.Builder metrics, Vitals vitals) {
        Vitals.Sample now = vitals.now();
        Map<String, Size> amounts = new HashMap<>(Map.of(
                "capacity",
                now.capacity(),
                "waiting",
                now.waiting(),
                "granted",
                now.granted(),
                "stranded",
                now.stranded(),
                "reserved",
                vitals.reserved()));
        Optional.ofNullable(now.used()).ifPresent(used -> amounts.put("used", used));
        sizes(metrics, "cluster", labelled("kind", amounts));
        gauge(metrics, "nodes", "Nodes in each state", labelled("state", vitals.nodes()));
        gauge(
                metrics,
                "silent_nodes",
                "Nodes whose agent has missed several heartbeats, until they are lost",
                Map.of(Labels.EMPTY, vitals.silentNodes()));
        gauge(
                metrics,
                "queue_file_refused",
                "1 while the queue file is refused, and earlier queues are in force",
                Map.of(Labels.EMPTY, vitals.queueFileRefused() ? 1 : 0));
        gauge(
                metrics,
                "waiting_applications",
                "Applications that wait, for each reason",
                labelled("reason", vitals.waiting()));
        gauge(
                metrics,
                "store_working",
                "0 while submissions are refused because the store fails",
                Map.of(Labels.EMPTY, vitals.storeTrouble() == null ? 1 : 0));
        gauge(
                metrics,
                "history_working",
                "0 while history cannot be written",
                Map.of(Labels.EMPTY, vitals.historyWorks() ? 1 : 0));
        gauge(
                metrics,
                "history_backlog_bytes",
                "What waits on disk for history's database",
                Map.of(Labels.EMPTY, vitals.historyBacklogBytes()));
    }

    private static void addCounts(MetricSnapshots.Builder metrics, Vitals vitals) {
        Vitals.Counts counts = vitals.counts();
        counter(metrics, "applications_submitted", "Applications accepted", Map.of(Labels.EMPTY, counts.submitted()));
        counter(
                metrics,
                "applications_ended",
                "Applications that ended in each state",
                labelled(
                        "state",
                        Map.of("finished", counts.finished(), "failed", counts.failed(), "killed", counts.killed())));
        counter(
                metrics,
                "applications_unsuccessful",
                "Applications that failed, or whose master reported a failure",
                Map.of(Labels.EMPTY, counts.unsuccessful()));
        counter(
                metrics,
                "containers_ended",
                "Containers that ran and ended",
                Map.of(Labels.EMPTY, counts.containersEnded()));
        counter(
                metrics,
                "containers_preempted",
                "Containers that were preempted",
                Map.of(Labels.EMPTY, counts.preempted()));
        counter(
                metrics,
                "memory_kills",
                "Containers killed for their memory",
                Map.of(Labels.EMPTY, counts.memoryKills()));
        counter(
                metrics,
                "notices",
                "Notices for webhooks",
                labelled("outcome", Map.of("sent", counts.noticesSent(), "lost", counts.noticesLost())));
        counter(
                metrics,
                "writer_busy_seconds",
                "Time that the scheduling thread has worked",
                Map.of(Labels.EMPTY, vitals.writerBusySeconds()));
    }

    private static void addQueues(MetricSnapshots.Builder metrics, List<QueueView> queues) {
        Map<Labels, Size> amounts = new HashMap<>();
        Map<Labels, Integer> applications = new HashMap<>();
        Map<Labels, Integer> containers = new HashMap<>();
        for (QueueView queue : queues) {
            Labels named = Labels.of("queue", queue.path());
            Map.of(
                            "guarantee",
                            queue.guarantee(),
                            "maximum",
                            queue.maximum(),
                            "fair_share",
                            queue.fairShare(),
                            "granted",
                            queue.used(),
                            "reserved",
                            queue.reserved(),
                            "waiting",
                            queue.asked())
                    .forEach((kind, size) -> amounts.put(named.add("kind", kind), size));
            applications.put(named.add("state", "waiting"), queue.waitingApplications());
            applications.put(named.add("state", "running"), queue.runningApplications());
            containers.put(named, queue.containers());
        }
        sizes(metrics, "queue", amounts);
        gauge(metrics, "queue_applications", "Applications in a queue and beneath it", applications);
        gauge(metrics, "queue_containers", "Live containers in a queue and beneath it", containers);
    }

    private static void sizes(MetricSnapshots.Builder metrics, String whose, Map<Labels, Size> amounts) {
        Map<Labels, Double> memory = new HashMap<>();
        Map<Labels, Double> cores = new HashMap<>();
        Map<Labels, Long> others = new HashMap<>();
        amounts.forEach((labels, size) -> {
            memory.put(labels, size.memoryMb() * BYTES_IN_A_MB);
            cores.put(labels, size.cores());
            size.others().forEach((type, amount) -> others.put(labels.add("type", type), amount));
        });
        gauge(metrics, whose + "_memory_bytes", "Memory of each kind", memory);
        gauge(metrics, whose + "_cores", "Cores of each kind", cores);
        gauge(metrics, whose + "_resources", "The site's other resource types, each in its own unit", others);
    }

    private static <T> Map<Labels, T> labelled(String label, Map<?, T> values) {
        return values.entrySet().stream()
                .collect(toMap(
                        each -> Labels.of(label, each.getKey().toString().toLowerCase(Locale.ROOT)),
                        Map.Entry::getValue));
    }

    private static void gauge(
            MetricSnapshots.Builder metrics, String name, String help, Map<Labels, ? extends Number> points) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name("heddle_" + name).help(help);
        points.forEach((labels, value) -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build()));
        metrics.metricSnapshot(gauge.build());
    }

    private static void counter(
            MetricSnapshots.Builder metrics, String name, String help, Map<Labels, ? extends Number> points) {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name("heddle_" + name).help(help);
        points.forEach((labels, value) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build()));
        metrics.metricSnapshot(counter.build());
    }
}
