package dev.heddle.cluster.model;

public enum ApplicationState {
    /** No master is registered. */
    ACCEPTED,
    RUNNING,
    /** Its master has unregistered, whatever its verdict, and may still be running. */
    FINISHED,
    FAILED,
    KILLED;

    public boolean ended() {
        return this != ACCEPTED && this != RUNNING;
    }
}
