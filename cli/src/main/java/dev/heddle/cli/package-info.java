/** The {@code heddle} command: one class for each of its subcommands. */
package dev.heddle.cli;
