package dev.heddle.manager.usage;

import dev.heddle.cluster.id.NodeKey;
import dev.heddle.manager.nodes.NodeSession;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.writer.Threads;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.usage.UsageReport;
import dev.heddle.yarn.usage.Use;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Each agent's latest report. Any thread may call it, and none of it reaches the writer. */
public final class Readings {
    /** An agent that runs containers reports every few seconds. What is older than this is no longer known. */
    private static final Duration STALE = Duration.ofMinutes(1);

    private final NodeSessions sessions;
    private final Map<NodeKey, Latest> latest = new ConcurrentHashMap<>();

    private record Latest(NodeSession session, UsageReport report, long atMillis) {}

    public Readings(NodeSessions sessions) {
        this.sessions = sessions;
    }

    void put(NodeSession session, UsageReport report) {
        latest.put(report.node(), new Latest(session, report, Threads.steadyMillis()));
    }

    /** Heddle's agent reports as soon as it has registered, and a stock NodeManager never does. */
    public boolean hasReported(NodeKey node) {
        Latest last = latest.get(node);
        return last != null && sessions.of(node).filter(last.session()::equals).isPresent();
    }

    Stream<UsageReport> fresh() {
        return fresh(latest.values().stream());
    }

    /** The memory and cores that all measured containers use. */
    public Optional<Resources> total() {
        return sum(fresh());
    }

    public Optional<Resources> on(NodeKey node) {
        return sum(fresh(Stream.ofNullable(latest.get(node))));
    }

    private static Stream<UsageReport> fresh(Stream<Latest> reports) {
        long oldest = Threads.steadyMillis() - STALE.toMillis();
        return reports.filter(each -> each.atMillis() > oldest).map(Latest::report);
    }

    private static Optional<Resources> sum(Stream<UsageReport> reports) {
        return reports.flatMap(report -> report.readings().stream())
                .filter(reading -> reading.stage() == UsageReport.Stage.RUNNING
                        && reading.use().memoryMib() != Use.UNKNOWN)
                .map(reading -> Resources.of(
                        reading.use().memoryMib(), Math.max(0, reading.use().milliCores())))
                .reduce(Resources::plus);
    }

    /**
     * Forgets the nodes that have left, and says whether every node that has stayed for a while reports. A stock
     * NodeManager does not, and would not make room when its containers outgrew their charges.
     */
    boolean coverEveryNode() {
        latest.values()
                .removeIf(each -> sessions.of(each.report().node())
                        .filter(each.session()::equals)
                        .isEmpty());
        return latest.size() == sessions.count() || sessions.settled().allMatch(latest::containsKey);
    }
}
