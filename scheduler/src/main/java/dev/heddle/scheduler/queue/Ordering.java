package dev.heddle.scheduler.queue;

/** The order in which a queue serves its children or its applications. */
public enum Ordering {
    /** Applications by priority, then by age. Among queues it means {@link #FAIR}. */
    FIFO,
    /** Least memory first. */
    FAIR,
    /** Least dominant share first. */
    DRF
}
