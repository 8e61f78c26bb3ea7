/** Measures containers, and decides which must die for their memory. */
@NullMarked
package dev.heddle.agent.memory;

import org.jspecify.annotations.NullMarked;
