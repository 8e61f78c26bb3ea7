package dev.heddle.manager.nodes;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.wire.Ids;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes nodes out and lets them back in. Handler threads call it.
 *
 * <p>A drain that the host files cause is kept under the host, and an operator's under {@code host:port}. So reading the
 * files again cancels only the drains that they began.
 */
public final class Drains {
    /** The deadline of a drain that has none. */
    public static final long NEVER = Long.MAX_VALUE;

    private final Writer writer;
    private final Published published;
    /** Those that the last manager was in touch with. */
    private final Set<NodeKey> expected;

    private volatile HostLists lists;

    public Drains(HostLists lists, Durable.Census census, Writer writer, Published published) {
        this.expected = census.nodes().stream().map(NodeAddress::id).collect(Collectors.toSet());
        this.lists = lists;
        this.writer = writer;
        this.published = published;
    }

    /** Whether a host may register. One that the files keep out may do so while it drains, as it must after a failover. */
    boolean admit(String host) {
        Long deadline = deadlineAt(published.nodeSettings(), host);
        return (deadline != null && deadline > System.currentTimeMillis()) || lists.admit(host);
    }

    /** When the node must leave, if it is to. */
    public static @Nullable Long deadlineOf(NodeSettings settings, NodeKey node) {
        Long own = deadlineAt(settings, node.toString());
        return own != null ? own : deadlineAt(settings, node.host());
    }

    /** The nodes of which nothing is known but an operator's drain. They are listed so that it can be cancelled. */
    public NavigableMap<String, NodeStatus> absentNodes() {
        NavigableMap<String, NodeStatus> absent = new TreeMap<>();
        published.nodeSettings().overrides().forEach((key, override) -> {
            Long deadline = override.drainDeadlineMillis();
            if (deadline != null
                    && Overrides.namesPort(key)
                    && !published.nodes().containsKey(key)) {
                NodeKey id = Ids.node(Overrides.onWire(key));
                absent.put(
                        key,
                        NodeStatus.bare(
                                new NodeAddress(id, 0, ""),
                                expected.contains(id) && deadline > System.currentTimeMillis()
                                        ? NodeState.DRAINING
                                        : NodeState.DECOMMISSIONED,
                                "It has not reported to this manager.",
                                Resources.NONE,
                                0));
            }
        });
        return absent;
    }

    /**
     * Begins a drain, or gives it a new deadline.
     *
     * @param timeout null for the site's; negative for none
     */
    public CompletableFuture<?> drain(NodeKey node, @Nullable Duration timeout) {
        Long deadline = after(timeout == null ? lists.drainTimeout() : timeout);
        return writer.submitDurably(
                Lane.OPERATORS, core -> core.apply(setDeadlines(Map.of(node.toString(), Optional.of(deadline)))));
    }

    public CompletableFuture<?> cancel(NodeKey node) {
        if (!lists.admit(node.host())) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT,
                    "The include or exclude file keeps %s out. Change the file, and run yarn rmadmin -refreshNodes."
                            .formatted(node.host()));
        }
        return writer.submitDurably(
                Lane.OPERATORS,
                core -> core.apply(
                        setDeadlines(Map.of(node.toString(), Optional.empty(), node.host(), Optional.empty()))));
    }

    /** Puts new files in force, and takes out at once the nodes that they keep out. */
    public CompletableFuture<?> replaceLists(HostLists next) {
        List<NodeKey> leaving = keptOutBy(next);
        Map<String, Optional<Long>> deadlines = cancelledBy(next);
        leaving.forEach(node -> deadlines.put(node.host(), Optional.empty()));
        return writer.submitDurably(Lane.OPERATORS, core -> {
            core.apply(setDeadlines(deadlines));
            lists = next;
            leaving.stream().filter(this::isLive).forEach(node -> core.apply(new Command.Decommission(node)));
            return leaving;
        });
    }

    /**
     * Puts new files in force, and drains the nodes that they keep out.
     *
     * @param timeout for hosts that the file gives none; null for the site's, negative for none
     */
    public CompletableFuture<?> replaceListsGracefully(HostLists next, @Nullable Duration timeout) {
        Map<String, Optional<Long>> deadlines = cancelledBy(next);
        for (NodeKey node : keptOutBy(next)) {
            deadlines.put(
                    node.host(),
                    Optional.of(after(
                            next.timeoutOf(node.host()).orElse(timeout == null ? next.drainTimeout() : timeout))));
        }
        return writer.submitDurably(Lane.OPERATORS, core -> {
            core.apply(setDeadlines(deadlines));
            lists = next;
            return deadlines;
        });
    }

    private boolean isLive(NodeKey node) {
        NodeStatus status = published.nodes().get(node.toString());
        return status != null && !status.state().gone();
    }

    /** Just after a start, a node that has yet to report may be as busy as any. */
    private List<NodeKey> keptOutBy(HostLists next) {
        return Stream.concat(
                        published.liveNodes().map(node -> node.address().id()),
                        expected.stream().filter(node -> !published.nodes().containsKey(node.toString())))
                .filter(node -> !next.admit(node.host()))
                .toList();
    }

    private Map<String, Optional<Long>> cancelledBy(HostLists next) {
        Map<String, Optional<Long>> deadlines = new HashMap<>();
        published.nodeSettings().overrides().forEach((key, override) -> {
            if (override.drainDeadlineMillis() != null && !Overrides.namesPort(key) && next.admit(key)) {
                deadlines.put(key, Optional.empty());
            }
        });
        return deadlines;
    }

    private static Command setDeadlines(Map<String, Optional<Long>> deadlines) {
        return Overrides.change(deadlines, (override, deadline) -> override.withDrainDeadline(deadline.orElse(null)));
    }

    private static @Nullable Long deadlineAt(NodeSettings settings, String key) {
        return settings.overrides().getOrDefault(key, NodeOverride.NONE).drainDeadlineMillis();
    }

    private static long after(Duration timeout) {
        return timeout.isNegative() || timeout.toDays() > 36_500
                ? NEVER
                : System.currentTimeMillis() + timeout.toMillis();
    }
}
