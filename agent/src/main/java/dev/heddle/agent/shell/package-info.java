/** Shells in running containers: the check of their tickets, their terminals, and their lives. */
@NullMarked
package dev.heddle.agent.shell;

import org.jspecify.annotations.NullMarked;
