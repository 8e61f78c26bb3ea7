/** The agent's HTTP routes. All of them only read, except the one that opens a shell. */
@NullMarked
package dev.heddle.agent.web;

import org.jspecify.annotations.NullMarked;
