package dev.heddle.fleet.group;

import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The manager's drain of the agents on a host, as the manager listed its nodes at one moment. */
final class AgentDrain {
    /** For a departure with no deadline. The site's own default would end long work. */
    private static final Duration FOREVER = Duration.ofDays(365);

    private static final Set<NodeView.State> ENDED =
            EnumSet.of(NodeView.State.DECOMMISSIONED, NodeView.State.LOST, NodeView.State.SHUTDOWN);
    private static final long SLACK_MILLIS = 10_000;

    private final Operations manager;
    private final List<NodeView> nodes;

    AgentDrain(Operations manager) {
        this.manager = manager;
        this.nodes = Page.collect(manager::nodes);
    }

    /** Starts the drain, or brings its deadline forward, and says whether it is over. */
    boolean advance(Host host, @Nullable Long deadlineMillis, Instant now) {
        List<NodeView> own = at(host.address());
        if (own.isEmpty()) {
            // A manager that has just started lists no node, though the agent may hold containers.
            return host.news()
                    .filter(report ->
                            report.running() != null && report.sickness().isEmpty())
                    .isEmpty();
        }
        List<NodeView> live =
                own.stream().filter(node -> !ENDED.contains(node.state())).toList();
        for (NodeView node : live) {
            Long set = node.drainDeadlineMillis();
            if (node.state() != NodeView.State.DRAINING
                    || (deadlineMillis != null && (set == null || set > deadlineMillis + SLACK_MILLIS))) {
                manager.drain(
                        node.id(),
                        deadlineMillis == null
                                ? FOREVER
                                : Duration.ofMillis(Math.max(1000, deadlineMillis - now.toEpochMilli())));
            }
        }
        return live.isEmpty();
    }

    /** Whether an agent there has left already, so that there is nothing to call back. */
    boolean hasLeft(String address) {
        return !at(address).isEmpty() && at(address).stream().allMatch(node -> ENDED.contains(node.state()));
    }

    /** Also after a machine has gone, since a stored drain would shut out the next one with its address. */
    void cancel(String address) {
        at(address).forEach(node -> manager.cancelDrain(node.id()));
    }

    private List<NodeView> at(String address) {
        return nodes.stream()
                .filter(node -> node.host().equalsIgnoreCase(address))
                .toList();
    }
}
