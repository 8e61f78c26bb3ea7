/** Localised resources, shared between containers and bounded in size. */
@NullMarked
package dev.heddle.agent.cache;

import org.jspecify.annotations.NullMarked;
