package dev.heddle.cluster.routing;

/**
 * The one cluster to which an application is ever submitted.
 *
 * @param user its owner
 * @param reason why it went there, as the end of a sentence
 */
public record Home(String cluster, String user, String reason) {}
