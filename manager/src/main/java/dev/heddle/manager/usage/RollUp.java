package dev.heddle.manager.usage;

import dev.heddle.api.Size;
import dev.heddle.api.Usage;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.usage.UsageReport;
import dev.heddle.yarn.usage.Use;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Adds up the latest readings, for one request. What was granted comes from the books, so it is known for every container. */
final class RollUp {
    private static final Comparator<Map.Entry<String, Sum>> LARGEST_FIRST =
            Comparator.<Map.Entry<String, Sum>>comparingLong(
                            entry -> -entry.getValue().asked.memoryMib())
                    .thenComparing(Map.Entry::getKey);

    private final Map<ApplicationKey, Sum> applications = new HashMap<>();
    private final Map<String, Sum> nodes = new HashMap<>();
    private final Map<String, Sum> containers = new HashMap<>();
    private final Published published;
    private final Function<Resources, Size> view;

    private static final class Sum {
        String name = "";
        int containers;
        int measured;
        Resources asked = Resources.NONE;
        Resources spared = Resources.NONE;
        Use use = Use.NOT_MEASURED;

        void read(UsageReport.Reading reading, Resources charge) {
            measured += reading.use().memoryMib() == Use.UNKNOWN ? 0 : 1;
            spared = spared.plus(reading.granted().less(charge));
            use = use.plus(reading.use());
        }

        void add(Sum part) {
            containers += part.containers;
            measured += part.measured;
            asked = asked.plus(part.asked);
            spared = spared.plus(part.spared);
            use = use.plus(part.use);
        }
    }

    RollUp(Published published, Function<Resources, Size> view) {
        this.published = published;
        this.view = view;
    }

    /** With an application, only its containers count, and each gets a row. */
    Usage of(
            Readings readings,
            @Nullable ApplicationKey only,
            int limit,
            Predicate<ApplicationStatus> showsApplication,
            Predicate<String> showsUser) {
        readings.fresh()
                .forEach(report -> report.readings().stream()
                        .filter(reading -> reading.stage() == UsageReport.Stage.RUNNING
                                && (only == null
                                        || reading.container().application().equals(only)))
                        .forEach(reading -> read(report.node(), reading, only != null)));
        Sum cluster = new Sum();
        Map<String, Sum> queues = new HashMap<>();
        Map<String, Sum> users = new HashMap<>();
        Map<String, Sum> byApplication = new HashMap<>();
        published
                .applications()
                .filter(status ->
                        status.containers() > 0 && (only == null || status.id().equals(only)))
                .forEach(status -> {
                    Sum sum = applications.getOrDefault(status.id(), new Sum());
                    sum.name = status.stored().submission().name();
                    sum.containers = status.containers() - status.borrowed();
                    sum.asked = status.granted();
                    if (showsApplication.test(status)) {
                        byApplication.put(status.id().toString(), sum);
                    }
                    cluster.add(sum);
                    users.computeIfAbsent(status.user(), user -> new Sum()).add(sum);
                    for (String path = status.stored().queue();
                            path.contains(".");
                            path = path.substring(0, path.lastIndexOf('.'))) {
                        queues.computeIfAbsent(path, queue -> new Sum()).add(sum);
                    }
                });
        users.keySet().removeIf(showsUser.negate());
        if (only == null) {
            published.liveNodes().forEach(node -> {
                Sum sum = nodes.computeIfAbsent(node.address().id().toString(), id -> new Sum());
                sum.containers = node.containers();
                sum.asked = node.granted();
            });
        }
        return new Usage(
                row("cluster", cluster),
                rows(queues, limit),
                rows(users, limit),
                rows(byApplication, limit),
                rows(nodes, limit),
                rows(containers, limit));
    }

    private void read(NodeKey node, UsageReport.Reading reading, boolean withRow) {
        published.application(reading.container().application()).ifPresent(application -> {
            Sum one = new Sum();
            one.containers = 1;
            one.asked = reading.granted();
            one.read(reading, UsageService.charge(application, reading));
            applications.computeIfAbsent(application.id(), id -> new Sum()).add(one);
            nodes.computeIfAbsent(node.toString(), id -> new Sum()).add(one);
            if (withRow) {
                containers.put(reading.container().toString(), one);
            }
        });
    }

    private List<Usage.Row> rows(Map<String, Sum> sums, int limit) {
        return sums.entrySet().stream()
                .sorted(LARGEST_FIRST)
                .limit(limit)
                .map(entry -> row(entry.getKey(), entry.getValue()))
                .toList();
    }

    private Usage.Row row(String id, Sum sum) {
        Use use = sum.use;
        return new Usage.Row(
                id,
                sum.name,
                sum.containers,
                Math.min(sum.measured, sum.containers),
                view.apply(sum.asked),
                view.apply(sum.asked.less(sum.spared)),
                new Usage.Used(
                        known(use.memoryMib()),
                        use.milliCores() == Use.UNKNOWN ? null : (double) use.milliCores() / Resources.WHOLE,
                        known(use.diskRead()),
                        known(use.diskWrite()),
                        known(use.networkIn()),
                        known(use.networkOut())));
    }

    private static @Nullable Long known(long figure) {
        return figure == Use.UNKNOWN ? null : figure;
    }
}
