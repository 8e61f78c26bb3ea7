/** {@code heddle fleet}: its subcommands, and the view of the fleet that the manager's console shows. */
package dev.heddle.cli.fleet;
