package dev.heddle.sim.swarm;

import dev.heddle.sim.rpc.Loop;
import dev.heddle.sim.swarm.Violation.Rule;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The record of broken rules. */
final class Audit {
    /** News travels to masters and nodes on different connections, so what excuses a grant may come after it. */
    static final Duration BENEFIT_OF_DOUBT = Duration.ofSeconds(5);

    private final Loop loop;
    private final Map<Rule, Violation> violations = new EnumMap<>(Rule.class);
    private int doubts;

    Audit(Loop loop) {
        this.loop = loop;
    }

    void broken(Rule rule, String description) {
        violations.merge(
                rule,
                new Violation(rule, 1, description),
                (old, next) -> new Violation(rule, old.count() + 1, old.first()));
    }

    /** Puts off a verdict until the news that might excuse it has had time to come. */
    void doubt(Runnable verdict) {
        doubts++;
        loop.after(BENEFIT_OF_DOUBT, () -> {
            doubts--;
            verdict.run();
        });
    }

    boolean hasDoubts() {
        return doubts > 0;
    }

    List<Violation> violations() {
        return List.copyOf(violations.values());
    }
}
