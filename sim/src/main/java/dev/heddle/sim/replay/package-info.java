/** A trace on the production core, under virtual time. */
package dev.heddle.sim.replay;
