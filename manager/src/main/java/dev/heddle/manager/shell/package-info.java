/** Decides who may open a shell in a container, issues the tickets and records each request. */
@NullMarked
package dev.heddle.manager.shell;

import org.jspecify.annotations.NullMarked;
