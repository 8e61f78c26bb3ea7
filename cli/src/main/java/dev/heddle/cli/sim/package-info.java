/** {@code heddle sim}: its subcommands, and the options that they share. */
package dev.heddle.cli.sim;
