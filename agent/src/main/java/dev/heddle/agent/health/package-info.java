/** Whether this node should take work. */
@NullMarked
package dev.heddle.agent.health;

import org.jspecify.annotations.NullMarked;
