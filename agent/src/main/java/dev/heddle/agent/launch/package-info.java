/** From what a master asked for to a working folder with a script in it. */
@NullMarked
package dev.heddle.agent.launch;

import org.jspecify.annotations.NullMarked;
