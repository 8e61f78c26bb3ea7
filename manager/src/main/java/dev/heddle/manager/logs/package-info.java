/** Reads, follows and searches all of an application's logs, for the console and for the command line. */
@NullMarked
package dev.heddle.manager.logs;

import org.jspecify.annotations.NullMarked;
