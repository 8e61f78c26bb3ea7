/** The client's side of a shell in a container: its ticket, its connection, and the user's own terminal. */
@NullMarked
package dev.heddle.cli.attach;

import org.jspecify.annotations.NullMarked;
