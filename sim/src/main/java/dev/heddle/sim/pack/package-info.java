/** The GPU packing test of Weng et al., "Beware of Fragmentation" (USENIX ATC 2023). */
package dev.heddle.sim.pack;
