/** Reads workloads, and the other tables that simulations start from. */
package dev.heddle.sim.trace;
