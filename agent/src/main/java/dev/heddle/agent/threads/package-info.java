/** Threads that exist only while they have work. */
@NullMarked
package dev.heddle.agent.threads;

import org.jspecify.annotations.NullMarked;
