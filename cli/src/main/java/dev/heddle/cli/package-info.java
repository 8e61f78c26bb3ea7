/** The {@code heddle} command: its entry point, and a class for each subcommand outside {@code fleet} and {@code sim}. */
package dev.heddle.cli;
