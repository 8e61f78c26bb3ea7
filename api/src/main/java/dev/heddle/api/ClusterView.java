package dev.heddle.api;

/**
 * The cluster's totals.
 *
 * @param id the number that application ids carry after {@code application_}
 * @param nodes how many nodes take work now
 * @param capacity the sum over those nodes
 */
public record ClusterView(
        long id,
        String version,
        long startedAtMillis,
        int nodes,
        Size capacity,
        Size used,
        int waitingApplications,
        int runningApplications) {}
