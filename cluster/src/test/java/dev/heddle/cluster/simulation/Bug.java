package dev.heddle.cluster.simulation;

/** Faults that can be planted in the manager, to show that the simulation would find them. */
enum Bug {
    NONE,
    ACKNOWLEDGES_BEFORE_STORING,
    LAUNCHES_BEFORE_STORING,
    REUSES_ITS_EPOCH,
    DROPS_THE_CONTAINERS_THAT_A_NODE_REPORTS,
    SERVES_A_REPEATED_CALL_AGAIN
}
