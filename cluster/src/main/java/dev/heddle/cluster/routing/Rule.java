package dev.heddle.cluster.routing;

import java.util.Set;

/**
 * Holds some applications to some clusters. An application matches if it is in each of the first three sets that is not empty.
 *
 * @param queues each with those beneath it, with or without {@code root.}
 * @param clusters with those in the {@code dataCentres}, where it may go
 */
public record Rule(
        String name,
        Set<String> users,
        Set<String> queues,
        Set<String> labels,
        Set<String> clusters,
        Set<String> dataCentres) {
    boolean matches(Wish wish) {
        String queue = path(wish.queue().isEmpty() ? "default" : wish.queue());
        return (users.isEmpty() || users.contains(wish.user()))
                && (labels.isEmpty() || labels.contains(wish.label()))
                && (queues.isEmpty() || queues.stream().map(Rule::path).anyMatch(queue::startsWith));
    }

    boolean allows(Candidate candidate) {
        return clusters.contains(candidate.name()) || dataCentres.contains(candidate.dataCentre());
    }

    private static String path(String queue) {
        return (queue + ".").startsWith("root.") ? queue + "." : "root." + queue + ".";
    }
}
