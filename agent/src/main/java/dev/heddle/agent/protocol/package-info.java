/** YARN's wire protocol: the calls that the agent serves and makes, their tokens, and the capacity that it registers. */
@NullMarked
package dev.heddle.agent.protocol;

import org.jspecify.annotations.NullMarked;
