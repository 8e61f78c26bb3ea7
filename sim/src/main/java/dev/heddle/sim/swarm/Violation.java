package dev.heddle.sim.swarm;

/**
 * A rule that the manager broke.
 *
 * @param first the first time, in words
 */
public record Violation(Rule rule, long count, String first) {
    public enum Rule {
        NODE_OVER_CAPACITY,
        REPEATED_ID,
        /** More containers than were asked for, or one that answers no ask of this master's. */
        BEYOND_ASK,
        SMALLER_THAN_ASKED,
        WRONG_PARTITION,
        /** A token that a node would refuse, or a container that came without a token for its node. */
        INVALID_TOKEN
    }
}
