/**
 * Compiles {@code capacity-scheduler.xml} and {@code fair-scheduler.xml} to the scheduler's one queue model.
 *
 * <p>What stock YARN refuses is an error, and what it accepts is at worst a warning. A reader that meets a bad value
 * records it and carries on with the default, so that one pass finds every problem. Each reader lives for one
 * compilation, on the thread that asked for it.
 */
package dev.heddle.yarn.queues;
