package dev.heddle.cluster.model;

public enum NodeState {
    RUNNING,
    UNHEALTHY,
    /** Out for a while, because launches fail on it. What runs there goes on. */
    QUARANTINED,
    DRAINING,
    DECOMMISSIONED,
    LOST,
    SHUTDOWN;

    /** Whether its agent is no longer in touch. */
    public boolean gone() {
        return this == DECOMMISSIONED || this == LOST || this == SHUTDOWN;
    }
}
