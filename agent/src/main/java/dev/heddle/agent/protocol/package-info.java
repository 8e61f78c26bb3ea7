/** YARN's wire protocol: the calls that the agent serves and makes, and their tokens. */
@NullMarked
package dev.heddle.agent.protocol;

import org.jspecify.annotations.NullMarked;
