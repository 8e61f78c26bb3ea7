/** Asking the machine itself: running its commands, and reading its kernel's files. */
@NullMarked
package dev.heddle.agent.tools;

import org.jspecify.annotations.NullMarked;
