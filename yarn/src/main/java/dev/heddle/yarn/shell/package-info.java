/** What manager, agent and client agree on about a shell in a container: the ticket, how to get it, and how a shell ends. */
@NullMarked
package dev.heddle.yarn.shell;

import org.jspecify.annotations.NullMarked;
