package dev.heddle.cluster.simulation;

/** Faults that can be planted in the manager or the router, to show that the simulation would find them. */
enum Bug {
    NONE(1),
    ACKNOWLEDGES_BEFORE_STORING(1),
    LAUNCHES_BEFORE_STORING(1),
    REUSES_ITS_EPOCH(1),
    DROPS_THE_CONTAINERS_THAT_A_NODE_REPORTS(1),
    SERVES_A_REPEATED_CALL_AGAIN(1),
    ROUTES_A_RETRY_AFRESH(3),
    USES_ANOTHER_CLUSTERS_EPOCHS(3),
    NEVER_CLOSES_A_STAND_IN(3),
    IGNORES_AUDITS(3);

    /** How many it takes to show. */
    final int clusters;

    Bug(int clusters) {
        this.clusters = clusters;
    }
}
