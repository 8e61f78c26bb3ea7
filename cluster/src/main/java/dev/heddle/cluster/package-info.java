/**
 * The manager's core. {@link dev.heddle.cluster.Cluster} takes a command and the time, and returns effects; it has no
 * thread, clock or I/O, so the same commands always give the same effects.
 */
package dev.heddle.cluster;
