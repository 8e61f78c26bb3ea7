/** Running the machine's own commands. */
@NullMarked
package dev.heddle.agent.tools;

import org.jspecify.annotations.NullMarked;
