/** A command's dealings with whoever started it: options' values, the terminal, the log, signals and failure. */
package dev.heddle.cli.shell;
