package dev.heddle.cluster.model;

/** How the work itself went, in its master's opinion where it gave one. */
public enum Verdict {
    UNDEFINED,
    SUCCEEDED,
    FAILED,
    KILLED,
    ENDED
}
