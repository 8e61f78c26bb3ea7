package dev.heddle.agent.web;

import java.util.List;

/** Every route of the HTTP port, and what a caller needs for it. Nothing is served that is not here. */
public enum Route {
    HEALTH(Need.NOTHING, "/health"),
    READY(Need.NOTHING, "/ready"),
    METRICS(Need.NOTHING, "/metrics"),
    SHELL(Need.TICKET, "/shell"),
    /** Hadoop's client sends OPTIONS to every address first, to learn whether it must sign in. */
    OPTIONS(Need.SIGN_IN, "/*"),
    INFO(Need.SIGN_IN, "/ws/v1/node", "/ws/v1/node/info"),
    SERVICES(Need.SIGN_IN, "/ws/v1/node/auxiliaryservices"),
    APPLICATIONS(Need.SIGN_IN, "/ws/v1/node/apps"),
    CONTAINERS(Need.SIGN_IN, "/ws/v1/node/containers"),
    NODE_PAGE(Need.SIGN_IN, "/", "/node", "/node/node", "/node/allApplications", "/node/allContainers"),
    APPLICATION(Need.VIEW, "/ws/v1/node/apps/{application}"),
    APPLICATION_PAGE(Need.VIEW, "/node/application/{application}"),
    CONTAINER(Need.VIEW, "/ws/v1/node/containers/{container}"),
    CONTAINER_PAGE(Need.VIEW, "/node/container/{container}"),
    LOGS(Need.VIEW, "/ws/v1/node/containers/{container}/logs"),
    LOGS_PAGE(Need.VIEW, "/node/containerlogs/{container}", "/node/containerlogs/{container}/{user}"),
    FRAMED_LOG(
            Need.VIEW,
            "/ws/v1/node/containers/{container}/logs/{file}",
            "/ws/v1/node/containerlogs/{container}/{file}"),
    PLAIN_LOG(Need.VIEW, "/node/containerlogs/{container}/{user}/{file}");

    /** What a caller must have. */
    public enum Need {
        NOTHING,
        /** The manager's ticket for a shell, which is redeemed once the socket is open. */
        TICKET,
        /** To have signed in, where the site asks for that. A list holds only what its caller may view. */
        SIGN_IN,
        /** The right to view the application that the path names. */
        VIEW
    }

    private final Need need;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> paths;

    Route(Need need, String... paths) {
        this.need = need;
        this.paths = List.of(paths);
    }

    public Need need() {
        return need;
    }

    public List<String> paths() {
        return paths;
    }

    boolean readsLog() {
        return this == FRAMED_LOG || this == PLAIN_LOG;
    }

    /** Links to logs outlive the node's copy, so a browser that follows one is sent on to the manager's page. */
    boolean leadsToConsole() {
        return this == LOGS_PAGE || this == PLAIN_LOG;
    }
}
