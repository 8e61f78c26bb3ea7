/**
 * The one queue model to which both of YARN's queue files compile. It is plain values, with inheritance and defaults
 * already resolved.
 */
package dev.heddle.scheduler.queue;
