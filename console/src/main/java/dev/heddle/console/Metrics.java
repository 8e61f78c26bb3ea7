package dev.heddle.console;

import static dev.heddle.console.request.Doorman.cluster;
import static java.util.stream.Collectors.toMap;

import dev.heddle.api.ApiException;
import dev.heddle.api.ManyClusters;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.api.Vitals;
import dev.heddle.console.request.Doorman;
import io.javalin.http.Context;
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

/** A cluster's figures in Prometheus's text format. An instance gathers those of one scrape. */
final class Metrics {
    /** No label names a user, an application, a node or a queue made on demand, so the series are bounded by this. */
    private static final int MAX_QUEUES = 1_000;

    private static final double BYTES_IN_A_MB = 1 << 20;

    private final MetricSnapshots.Builder snapshots = MetricSnapshots.builder();

    private Metrics() {}

    static void serve(Context request) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrometheusTextFormatWriter.create().write(text, new Metrics().gather(request));
        request.contentType(PrometheusTextFormatWriter.CONTENT_TYPE).result(text.toByteArray());
    }

    private MetricSnapshots gather(Context request) {
        boolean active = true;
        try {
            Vitals vitals = cluster(request).vitals();
            addCluster(vitals);
            addCounts(vitals);
            addQueues(cluster(request)
                    .queues()
                    .flattened()
                    .filter(queue -> !queue.rules().madeOnDemand())
                    .limit(MAX_QUEUES)
                    .toList());
        } catch (ApiException inactive) {
            // Every router serves, whatever its clusters do.
            active = Doorman.clusters(request).isPresent();
        }
        Doorman.clusters(request).ifPresent(this::addMembers);
        gauge("active", "1 on the active manager, 0 on a standby", active ? 1 : 0);
        Runtime heap = Runtime.getRuntime();
        gauge("heap_used_bytes", "The manager's Java heap", heap.totalMemory() - heap.freeMemory());
        return snapshots.build();
    }

    /** After the figures, so that the gaps are complete. */
    private void addMembers(ManyClusters many) {
        Map<Labels, Integer> missing = new HashMap<>();
        many.names().forEach(name -> missing.put(Labels.of("cluster", name), 0));
        many.gaps().forEach(gap -> missing.put(Labels.of("cluster", gap.cluster()), 1));
        gauge("member_missing", "1 for a cluster that these figures leave out", missing);
    }

    private void addCluster(Vitals vitals) {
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
        sizes("cluster", labelled("kind", amounts));
        gauge("nodes", "Nodes in each state", labelled("state", vitals.nodes()));
        gauge(
                "silent_nodes",
                "Nodes whose agent has missed several heartbeats, until they are lost",
                vitals.silentNodes());
        gauge(
                "queue_file_refused",
                "1 while the queue file is refused, and earlier queues are in force",
                vitals.queueFileRefused() ? 1 : 0);
        gauge("waiting_applications", "Applications that wait, for each reason", labelled("reason", vitals.waiting()));
        gauge(
                "store_working",
                "0 while submissions are refused because the store fails",
                vitals.storeTrouble() == null ? 1 : 0);
        gauge("history_working", "0 while history cannot be written", vitals.historyWorks() ? 1 : 0);
        gauge("history_backlog_bytes", "What waits on disk for history's database", vitals.historyBacklogBytes());
    }

    private void addCounts(Vitals vitals) {
        Vitals.Counts counts = vitals.counts();
        counter("applications_submitted", "Applications accepted", counts.submitted());
        counter(
                "applications_ended",
                "Applications that ended in each state",
                labelled(
                        "state",
                        Map.of("finished", counts.finished(), "failed", counts.failed(), "killed", counts.killed())));
        counter(
                "applications_unsuccessful",
                "Applications that failed, or whose master reported a failure",
                counts.unsuccessful());
        counter("containers_ended", "Containers that ran and ended", counts.containersEnded());
        counter("containers_preempted", "Containers that were preempted", counts.preempted());
        counter("memory_kills", "Containers killed for their memory", counts.memoryKills());
        counter(
                "notices",
                "Notices for webhooks",
                labelled("outcome", Map.of("sent", counts.noticesSent(), "lost", counts.noticesLost())));
        counter("writer_busy_seconds", "Time that the scheduling thread has worked", vitals.writerBusySeconds());
    }

    private void addQueues(List<QueueView> queues) {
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
        sizes("queue", amounts);
        gauge("queue_applications", "Applications in a queue and beneath it", applications);
        gauge("queue_containers", "Live containers in a queue and beneath it", containers);
    }

    private void sizes(String whose, Map<Labels, Size> amounts) {
        Map<Labels, Double> memory = new HashMap<>();
        Map<Labels, Double> cores = new HashMap<>();
        Map<Labels, Long> others = new HashMap<>();
        amounts.forEach((labels, size) -> {
            memory.put(labels, size.memoryMb() * BYTES_IN_A_MB);
            cores.put(labels, size.cores());
            size.others().forEach((type, amount) -> others.put(labels.add("type", type), amount));
        });
        gauge(whose + "_memory_bytes", "Memory of each kind", memory);
        gauge(whose + "_cores", "Cores of each kind", cores);
        gauge(whose + "_resources", "The site's other resource types, each in its own unit", others);
    }

    private static <T> Map<Labels, T> labelled(String label, Map<?, T> values) {
        return values.entrySet().stream()
                .collect(toMap(
                        each -> Labels.of(label, each.getKey().toString().toLowerCase(Locale.ROOT)),
                        Map.Entry::getValue));
    }

    private void gauge(String name, String help, Number value) {
        gauge(name, help, Map.of(Labels.EMPTY, value));
    }

    private void gauge(String name, String help, Map<Labels, ? extends Number> points) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name("heddle_" + name).help(help);
        points.forEach((labels, value) -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build()));
        snapshots.metricSnapshot(gauge.build());
    }

    private void counter(String name, String help, Number value) {
        counter(name, help, Map.of(Labels.EMPTY, value));
    }

    private void counter(String name, String help, Map<Labels, ? extends Number> points) {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name("heddle_" + name).help(help);
        points.forEach((labels, value) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build()));
        snapshots.metricSnapshot(counter.build());
    }
}
