/** The agent's read-only HTTP routes. */
@NullMarked
package dev.heddle.agent.web;

import org.jspecify.annotations.NullMarked;
