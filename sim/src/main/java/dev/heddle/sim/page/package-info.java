/** The pieces of the simulators' reports as HTML, with no script and nothing to load. */
package dev.heddle.sim.page;
