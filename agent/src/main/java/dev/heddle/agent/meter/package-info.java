/** Measures containers, and decides which must end for the node's memory. */
@NullMarked
package dev.heddle.agent.meter;

import org.jspecify.annotations.NullMarked;
