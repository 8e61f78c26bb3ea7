package dev.heddle.cluster.model;

public enum ContainerState {
    /** Waiting in its master's outbox. */
    GRANTED,
    /** Its master has it; no agent has reported it. */
    DELIVERED,
    RUNNING,
    ENDED
}
