package dev.heddle.cluster.model;

public enum AttemptState {
    /** Its master waits for a place. */
    SCHEDULED,
    /** Its master has a container, which is being started. */
    ALLOCATED,
    /** Its master has yet to register with this manager. An unmanaged attempt starts here, and a recovered one returns here. */
    LAUNCHED,
    RUNNING,
    /** Its master has unregistered, and its container has yet to exit. */
    FINISHING,
    FINISHED,
    FAILED,
    KILLED;

    public boolean ended() {
        return this == FINISHED || this == FAILED || this == KILLED;
    }
}
