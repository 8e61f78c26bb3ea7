/** A trace on a cluster whose size a policy sets, and what that costs. */
package dev.heddle.sim.elastic;
