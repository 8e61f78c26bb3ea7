package dev.heddle.agent.container;

/** Where a container is in the {@link ContainerLifecycle}. */
public enum ContainerState {
    LOCALIZING,
    LAUNCHING,
    /** Told to stop in the middle of its launch. */
    ABORTING,
    RUNNING,
    STOPPING,
    ENDED,
    /** The manager knows of its end. It is remembered for late calls, and so that its token is not used again. */
    RETIRED;

    public boolean isOver() {
        return this == ENDED || this == RETIRED;
    }
}
