/** Starting, adopting, measuring and killing the processes of a container. */
@NullMarked
package dev.heddle.agent.process;

import org.jspecify.annotations.NullMarked;
