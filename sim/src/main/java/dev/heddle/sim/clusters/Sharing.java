package dev.heddle.sim.clusters;

import java.util.Locale;

/** How a site's clusters share its jobs. */
public enum Sharing {
    /** Each job runs wholly on the cluster that was drawn for it. */
    FIXED,
    /** Each runs wholly where the router would send it. */
    ROUTING,
    /** Its master stays on the cluster that was drawn, which borrows from all the others. */
    BORROWING,
    /** All the nodes are one cluster. */
    POOLED;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
