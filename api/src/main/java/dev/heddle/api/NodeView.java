package dev.heddle.api;

/**
 * One node.
 *
 * @param id {@code host:port}
 * @param health the agent's report; empty when all is well
 * @param version the agent's
 */
public record NodeView(
        String id,
        String httpAddress,
        String rack,
        State state,
        String health,
        String version,
        long lastContactAtMillis,
        int containers,
        Size capacity,
        Size used) {

    /** Whether a node takes work, and if not, why. The names are YARN's. */
    public enum State {
        RUNNING,
        UNHEALTHY,
        DECOMMISSIONING,
        DECOMMISSIONED,
        LOST,
        SHUTDOWN
    }
}
