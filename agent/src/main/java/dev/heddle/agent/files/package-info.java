/** Everything that reads or writes a user's files on this node. */
@NullMarked
package dev.heddle.agent.files;

import org.jspecify.annotations.NullMarked;
