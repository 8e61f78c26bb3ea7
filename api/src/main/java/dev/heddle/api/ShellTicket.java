package dev.heddle.api;

/**
 * The manager's leave to open one shell in one container, soon.
 *
 * @param agent the {@code host:port} of the agent's HTTP server
 */
public record ShellTicket(String agent, String secret) {
    @Override
    public String toString() {
        return "a ticket for " + agent;
    }
}
