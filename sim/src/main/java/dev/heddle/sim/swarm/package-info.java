/** Fake nodes and masters that load a real manager, Heddle's or stock's, and check what it gives them. */
package dev.heddle.sim.swarm;
