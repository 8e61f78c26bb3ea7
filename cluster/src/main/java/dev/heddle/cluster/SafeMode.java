package dev.heddle.cluster;

import dev.heddle.cluster.model.Durable;
import dev.heddle.scheduler.reason.Reason;

/**
 * Holds back grants and preemption after a start, until enough nodes have said what they run. Before that the books
 * understate what every queue holds.
 */
final class SafeMode {
    private final NodeRoll nodes;
    private final ClusterConfig.SafeMode rules;
    private final Turn turn;

    /** Zero once it is over. */
    private int needed;

    private long endsAt;

    SafeMode(NodeRoll nodes, ClusterConfig.SafeMode rules, Turn turn) {
        this.nodes = nodes;
        this.rules = rules;
        this.turn = turn;
    }

    void begin(Durable.Census census, boolean workMayRun) {

        needed = workMayRun
                ? (int) Math.ceil(rules.nodeFraction() * census.nodes().size())
                : 0;
        endsAt = turn.steadyMillis() + rules.limit().value().toMillis();
    }

    boolean isOn() {
        if (needed > 0 && (nodes.inTouch() >= needed || turn.steadyMillis() >= endsAt)) {
            needed = 0;
        }
        return needed > 0;
    }

    Reason reason() {
        return new Reason.SafeMode(
                nodes.inTouch(),
                needed,
                (endsAt - turn.steadyMillis() + 999) / 1000,
                rules.limit().setting());
    }
}
