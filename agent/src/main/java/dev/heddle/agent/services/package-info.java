/** Auxiliary services, such as MapReduce's shuffle. */
@NullMarked
package dev.heddle.agent.services;

import org.jspecify.annotations.NullMarked;
