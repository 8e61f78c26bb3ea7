/** What the agent keeps in its data folder, so that the next agent can carry on. */
@NullMarked
package dev.heddle.agent.state;

import org.jspecify.annotations.NullMarked;
