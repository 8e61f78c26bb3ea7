/** The lifecycles of this node's containers and applications. */
@NullMarked
package dev.heddle.agent.container;

import org.jspecify.annotations.NullMarked;
