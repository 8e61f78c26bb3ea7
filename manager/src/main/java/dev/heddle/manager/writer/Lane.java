package dev.heddle.manager.writer;

/** Each kind of caller queues by itself, so that none can starve another. A batch serves the lanes in this order. */
public enum Lane {
    OPERATORS(1_000),
    NODES(100_000),
    MASTERS(100_000),
    USERS(10_000),

    /** The manager's own reports. What causes them is bounded already, and none may be lost. */
    OWN(Integer.MAX_VALUE);

    final int capacity;

    Lane(int capacity) {
        this.capacity = capacity;
    }
}
